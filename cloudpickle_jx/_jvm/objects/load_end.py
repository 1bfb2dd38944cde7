"""Runs an action as the current `load()` ends, where the stream cannot do so with a call of ours.

Another library's pickler gives us no last word, nor does a load that fails, and unpicklers have no hook.
So the frame that called `load()` is traced up to its next instruction, as a debugger would stop it.
"""

from __future__ import annotations

import pickle
import sys
import threading
from types import FrameType
from typing import Any, Callable

_PYTHON_LOAD = pickle._Unpickler.load.__code__


class _ThisThread(threading.local):
    def __init__(self) -> None:
        #: By the frame that waits for a load. Loads nest, as inside a `__setstate__`.
        self.actions: dict[FrameType, set[Callable[[bool], Any]]] = {}


_thread = _ThisThread()


def after_load(called: FrameType, action: Callable[[bool], Any]) -> None:
    """`action` is told whether the load succeeded. `called` is a frame that the unpickler called.

    A debugger's or coverage's tracing is left alone.
    """
    caller = called.f_back
    if caller is not None and caller.f_back is not None and caller.f_back.f_code is _PYTHON_LOAD:
        caller = caller.f_back.f_back
    if caller is None or sys.gettrace() not in (None, _trace_nothing):
        return
    _thread.actions.setdefault(caller, set()).add(action)
    caller.f_trace, caller.f_trace_opcodes = _on_resuming, True
    sys.settrace(_trace_nothing)


def _trace_nothing(frame: FrameType, event: str, argument: Any) -> None:
    """Python calls a frame's own trace function only while the thread has one too."""


def _on_resuming(frame: FrameType, event: str, argument: Any) -> None:
    actions = _thread.actions.pop(frame, ())
    frame.f_trace, frame.f_trace_opcodes = None, False
    if not _thread.actions:
        sys.settrace(None)
    for action in actions:
        action(event != "exception")
