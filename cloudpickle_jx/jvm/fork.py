"""Notices a JVM that was inherited through fork. It has no threads, and hangs at its first collection."""

from __future__ import annotations

import os
import sys
from pathlib import Path

MESSAGE = (
    "this process was forked from one whose JVM was running, and a JVM does not survive fork. "
    "Start workers with the 'spawn' or 'forkserver' method"
)


def is_running() -> bool:
    """Whether this process has a JVM, forked or not."""
    native = sys.modules.get("_jpype")
    return native is not None and bool(native.isStarted())


def is_forked() -> bool:
    return _forked


def is_usable() -> bool:
    return is_running() and not _forked


def _lacks_its_threads() -> bool:
    """For a fork that happened before this module was imported. Only Linux can tell."""
    names = []
    for task in Path("/proc/self/task").glob("*/comm"):
        try:
            names.append(task.read_bytes())
        except OSError:
            continue  # The thread has just ended.
    return bool(names) and not any(name.startswith((b"VM Thread", b"Signal Dispatch")) for name in names)


def _after_fork() -> None:
    global _forked
    _forked = is_running()


_forked = is_running() and _lacks_its_threads()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
