"""Objects of the standard library that pickle refuses or changes, and that fork copies as they are."""

from __future__ import annotations

import _thread
import contextvars
import ctypes
import gc
import pickle
import sys
import threading
import weakref
from typing import Any

from cloudpickle_jx._core.standins import Reducer, Reduction, call

_UNSET: Any = object()
#: The targets of weak references. What holds them in the parent may not have been sent.
_kept: list[Any] = []


def reducer_for(cls: type) -> Reducer | None:
    if issubclass(cls, threading.local):
        return _reduce_thread_local
    if issubclass(cls, ctypes.CDLL):
        return _refuse_library
    if (argparse := sys.modules.get("argparse")) and issubclass(cls, argparse.Action):
        return _reduce_action
    if (cls.__module__, cls.__name__) == ("_csv", "writer"):
        return _reduce_csv_writer
    return _BY_EXACT_TYPE.get(cls)


def _refuse_library(library: ctypes.CDLL) -> Reduction:
    raise pickle.PicklingError("it holds addresses in this process")


def _reduce_lock(lock: Any) -> Reduction:
    """It arrives free: no thread that holds it now exists in the worker."""
    return _thread.allocate_lock, ()


def _reduce_reentrant_lock(lock: Any) -> Reduction:
    return threading.RLock, ()


def _reduce_thread_local(local: threading.local) -> Reduction:
    return _make_thread_local, (type(local),), dict(vars(local)), None, None, _update


def _make_thread_local(cls: Any) -> Any:
    return threading.local.__new__(cls)


def _update(obj: Any, attributes: dict[str, Any]) -> None:
    vars(obj).update(attributes)


def _reduce_context_variable(variable: contextvars.ContextVar[Any]) -> Reduction:
    try:
        default = {"default": contextvars.Context().run(variable.get)}
    except LookupError:
        default = {}
    value = contextvars.copy_context().get(variable, _UNSET)
    values = [] if value is _UNSET else [value]
    return _make_context_variable, (variable.name, default), values, None, None, _set_context_variable


def _make_context_variable(name: str, default: dict[str, Any]) -> Any:
    return contextvars.ContextVar(name, **default)


def _set_context_variable(variable: contextvars.ContextVar[Any], values: list[Any]) -> None:
    for value in values:
        variable.set(value)


def _reduce_action(action: Any) -> Reduction:
    """argparse knows SUPPRESS by its identity, which a pickled string loses."""
    argparse = sys.modules["argparse"]
    suppress = call(getattr, argparse, "SUPPRESS")
    state = {name: suppress if value is argparse.SUPPRESS else value for name, value in vars(action).items()}
    return object.__new__, (type(action),), state


def _reduce_csv_writer(writer: Any) -> Reduction:
    write = next(each for each in gc.get_referents(writer) if getattr(each, "__name__", "") == "write")
    names = "delimiter doublequote escapechar lineterminator quotechar quoting skipinitialspace strict"
    return _make_csv_writer, (write.__self__, {name: getattr(writer.dialect, name) for name in names.split()})


def _make_csv_writer(file: Any, dialect: dict[str, Any]) -> Any:
    import csv

    return csv.writer(file, **dialect)


def reduce_with_targets(weak: Any) -> Reduction:
    """For a weak reference or dictionary whose targets are not in the same dump."""
    if type(weak) is weakref.ref:
        return _make_reference, (weak(), weak.__callback__)
    if type(weak) is weakref.WeakMethod:
        return _make_method_reference, (weak(),)
    return type(weak), (), list(weak.items()), None, None, _fill_weak_dictionary


def _make_reference(target: Any, callback: Any) -> Any:
    _kept.append(target)
    return weakref.ref(target, callback)


def _make_method_reference(method: Any) -> Any:
    _kept.append(method)
    return weakref.WeakMethod(method)


def _fill_weak_dictionary(mapping: Any, entries: list[tuple[Any, Any]]) -> None:
    _kept.append(entries)
    mapping.update(entries)


WEAK = (weakref.ref, weakref.WeakMethod, weakref.WeakKeyDictionary, weakref.WeakValueDictionary)
_BY_EXACT_TYPE: dict[type, Reducer] = {
    _thread.LockType: _reduce_lock,
    type(threading.RLock()): _reduce_reentrant_lock,
    contextvars.ContextVar: _reduce_context_variable,
}
