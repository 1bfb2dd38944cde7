"""Keeps a runtime's handlers of hardware faults in place.

HotSpot uses SIGSEGV for null checks and safepoints. Once a library replaces that handler, an
ordinary NullPointerException kills the process.
"""

from __future__ import annotations

import ctypes
import os
import signal
from typing import Any, Callable

_NAMES = ("SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL")
#: More than any platform's struct sigaction, which is only stored and handed back.
_ACTION_SIZE = 512


def keeping_handlers(call: Callable[[], Any]) -> Any:
    """Makes a call that may replace them, and puts them back."""
    if os.name != "posix":
        return call()
    sigaction = ctypes.CDLL(None).sigaction
    saved = {int(getattr(signal, name)): ctypes.create_string_buffer(_ACTION_SIZE) for name in _NAMES}
    for number, action in saved.items():
        sigaction(number, None, action)
    try:
        return call()
    finally:
        for number, action in saved.items():
            sigaction(number, action, None)
