"""Objects that pickle refuses or cannot load, and that fork copies as they are."""

from __future__ import annotations

import _thread
import contextvars
import ctypes
import operator
import pickle
import threading
import weakref
from types import BuiltinFunctionType, WrapperDescriptorType
from typing import Any

from cloudpickle_jx._core.standins import Reducer, Reduction, build_then, call

_HOOKS = {
    "__reduce_ex__",
    "__reduce__",
    "__getstate__",
    "__setstate__",
    "__getnewargs__",
    "__getnewargs_ex__",
}
_LAYOUT = ("_fields_", "_pack_", "_anonymous_", "_align_", "_layout_", "__module__")
WEAK = (weakref.ref, weakref.WeakMethod, weakref.WeakKeyDictionary, weakref.WeakValueDictionary)
#: The targets of weak references. What holds them in the parent may not have been sent.
_targets: list[Any] = []


def reducer_for(cls: type) -> Reducer | None:
    # A lock arrives free: no thread that holds it now exists in the worker.
    if cls is _thread.LockType:
        return lambda lock: (_thread.allocate_lock, ())
    if cls is _thread.RLock:  # type: ignore[attr-defined]
        return lambda lock: (threading.RLock, ())
    if cls is contextvars.ContextVar:
        return _reduce_context_variable
    if issubclass(cls, threading.local):
        return lambda local: (_make_local, (cls,), dict(vars(local)), None, None, update_attributes)
    return _refuse_library if issubclass(cls, ctypes.CDLL) else None


def _refuse_library(library: ctypes.CDLL) -> Reduction:
    raise pickle.PicklingError("it holds addresses in this process")


def _make_local(cls: Any) -> Any:
    return threading.local.__new__(cls)


def update_attributes(obj: Any, attributes: dict[str, Any]) -> None:
    vars(obj).update(attributes)


def _reduce_context_variable(variable: contextvars.ContextVar[Any]) -> Reduction:
    try:
        default = {"default": contextvars.Context().run(variable.get)}
    except LookupError:
        default = {}
    is_set = variable in contextvars.copy_context()
    steps = [call(operator.methodcaller("set", variable.get()), variable)] if is_set else []
    return build_then(_make_context_variable, (variable.name, default), steps)


def _make_context_variable(name: str, default: dict[str, Any]) -> Any:
    return contextvars.ContextVar(name, **default)


def reduce_with_targets(weak: Any) -> Reduction:
    """For a weak reference or dictionary whose targets are in another dump, or in none."""
    return _make_weak, (type(weak), weak() if callable(weak) else dict(weak))


def _make_weak(cls: type, strong: Any) -> Any:
    _targets.append(strong)
    return cls(strong)


def reduce_ctypes_class(cls: Any) -> Reduction:
    """Those of shared values. An array type has no name, and a structure needs its fields from the start."""
    if issubclass(cls, ctypes.Array) and cls is not ctypes.Array:
        array: Any = cls
        return (
            (operator.mul, (array._type_, array._length_)) if array._type_ * array._length_ is cls else None
        )
    if issubclass(cls, (ctypes.Structure, ctypes.Union)):
        body = {name: vars(cls)[name] for name in _LAYOUT if name in vars(cls)}
        return _make_structure, (cls.__name__, cls.__bases__, {**body, "__qualname__": cls.__qualname__})
    return None


def _make_structure(name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
    return type(bases[0])(name, bases, body)


def breaks_loading(cls: type, is_own: bool) -> bool:
    """Whether it has no pickling hooks, and a load would call its code before an instance has attributes."""
    members = [vars(base) for base in cls.__mro__ if base not in (object, dict, list)]
    names = {name for each in members for name in each}
    makers = {type(each.get(name)) for each in members for name in ("__new__", "__init__")}
    is_compiled = BuiltinFunctionType in makers or WrapperDescriptorType in makers
    if (
        is_compiled
        or names & _HOOKS
        or not cls.__dictoffset__
        or any(each.get("__slots__") for each in members)
    ):
        return False
    # A library's __new__ may hand out a singleton, which a load should find.
    return "__getattr__" in names or (is_own and "__new__" in names)


def reduce_attributes(obj: Any) -> Reduction:
    """Copies such an instance without calling any of its methods."""
    base: Any = next(each for each in type(obj).__mro__ if each in (dict, list, object))
    state = base, object.__getattribute__(obj, "__dict__"), () if base is object else (base.copy(obj),)
    return base.__new__, (type(obj),), state, None, None, _fill_instance


def _fill_instance(obj: Any, state: tuple[Any, ...]) -> None:
    base, attributes, contents = state
    object.__setattr__(obj, "__dict__", attributes)
    base.__init__(obj, *contents)
