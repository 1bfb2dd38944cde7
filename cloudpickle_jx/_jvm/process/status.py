"""Whether this process has a JVM, and whether it came through fork.

A forked JVM has none of its threads, and hangs at its first garbage collection.
"""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading

from cloudpickle_jx._jvm import internals

FORKED = (
    "this process was forked from one whose JVM was running, and a JVM does not survive fork. "
    "Start workers with the 'spawn' or 'forkserver' method"
)
_THREADS = "/proc/self/task"

_forked = False
_forking = threading.local()


def is_running() -> bool:
    """Whether this process has a JVM, forked or not."""
    # Another thread may be half way through importing JPype.
    is_started = getattr(sys.modules.get("jpype"), "isJVMStarted", None)
    return is_started is not None and bool(is_started())


def is_forked() -> bool:
    return _forked


def is_usable() -> bool:
    return is_running() and not _forked


def _lacks_its_threads() -> bool:
    """For a fork that happened before this module was imported. Only Linux can tell."""
    if sys.platform != "linux" or not os.path.isdir(_THREADS):
        return False
    for thread in os.listdir(_THREADS):
        try:
            with open(f"{_THREADS}/{thread}/comm", "rb") as name:
                if name.read().startswith((b"VM Thread", b"Signal Dispatch")):
                    return False
        except OSError:
            continue  # The thread has just ended.
    return True


def hold_still() -> None:
    """Until `_note_fork` has run, a collection could hang the child, and a SIGTERM would be lost."""
    if is_usable():
        _forking.before = gc.isenabled(), signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        gc.disable()


def _go_on() -> None:
    if before := vars(_forking).pop("before", None):
        was_collecting, mask = before
        if was_collecting:
            gc.enable()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _note_fork() -> None:
    global _forked
    _forked = is_running()
    if _forked:
        # JPype follows some of Python's collections with one of Java's, which would hang even pure Python.
        gc.callbacks[:] = [
            each for each in gc.callbacks if getattr(each, "__module__", "") != internals.NATIVE_MODULE
        ]
        # Collecting an inherited wrapper calls into the JVM, where a thread that is gone may hold a lock.
        gc.freeze()
        # The JVM's handler passes SIGTERM to one of those threads, so a pool could never end this child.
        handler = signal.getsignal(signal.SIGTERM)
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


if is_running() and _lacks_its_threads():
    _note_fork()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
    os.register_at_fork(before=hold_still, after_in_parent=_go_on, after_in_child=_go_on)
