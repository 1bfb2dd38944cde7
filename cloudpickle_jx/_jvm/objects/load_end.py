"""Runs an action as the current `load()` ends, where the stream cannot do so with a call of ours.

A Java hash table whose keys call into Python can be put in order only once those Python objects are
complete. Our own streams end with a call that does so. Another library's pickler writes no such call, a load
that fails never reaches it, and unpicklers have no hook for their end.

So the frame that called `load()` is traced up to its next instruction, as a debugger would stop it. Without
that, the action would wait until the unpickler is dropped: the caller of one that is kept, to read a second
dump, would meanwhile hold a table that cannot find its own keys. Loads with no such work are not traced.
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
