"""Keeps the JVM's signal handlers in place.

HotSpot uses SIGSEGV for null checks and safepoints. Once a library replaces that handler, an
ordinary NullPointerException kills the process.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
from collections.abc import Iterator

from . import fork

_NAMES = ("SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL")
#: More than any platform's struct sigaction, which is only stored and handed back.
_ACTION_SIZE = 512


@contextlib.contextmanager
def handlers_kept() -> Iterator[None]:
    if os.name != "posix" or not fork.is_running():
        yield
        return
    sigaction = ctypes.CDLL(None).sigaction
    saved = {int(getattr(signal, name)): ctypes.create_string_buffer(_ACTION_SIZE) for name in _NAMES}
    for number, action in saved.items():
        sigaction(number, None, action)
    try:
        yield
    finally:
        for number, action in saved.items():
            sigaction(number, action, None)
