"""Instances of classes that were never meant for pickle, and whose own methods would break a load."""

from __future__ import annotations

from types import BuiltinFunctionType, WrapperDescriptorType
from typing import Any

from cloudpickle_jx._core.standins import Reduction

_HOOKS = {
    "__reduce_ex__",
    "__reduce__",
    "__getstate__",
    "__setstate__",
    "__getnewargs__",
    "__getnewargs_ex__",
}
#: A load calls these before the instance has its attributes.
_CALLED_EARLY = {"__getattr__", "__setitem__", "append", "extend"}


def _is_plain(cls: type) -> bool:
    """Whether it is written in Python and has no pickling hooks."""
    members = _members(cls)
    makers = [type(each.get(name)) for each in members for name in ("__new__", "__init__")]
    is_compiled = BuiltinFunctionType in makers or WrapperDescriptorType in makers
    return not is_compiled and all(_HOOKS.isdisjoint(each) for each in members)


def _members(cls: type) -> list[Any]:
    return [vars(base) for base in cls.__mro__ if base not in (object, dict, list)]


def intercepts_loading(cls: type, is_own: bool) -> bool:
    members = _members(cls)
    if not _is_plain(cls) or not cls.__dictoffset__ or any(each.get("__slots__") for each in members):
        return False
    names = {name for each in members for name in each}
    # A dict may be its own __dict__. A library's __new__ may hand out a singleton, which a load should find.
    return "__getattr__" in names or (
        is_own and (issubclass(cls, dict) or bool(names & {"__new__", *_CALLED_EARLY}))
    )


def reduce_attributes(obj: Any) -> Reduction:
    """Copies an instance as fork does, without calling any of its methods."""
    attributes = object.__getattribute__(obj, "__dict__")
    cls = type(obj)
    contents = dict.copy(obj) if issubclass(cls, dict) else list.copy(obj) if issubclass(cls, list) else None
    state = None if attributes is obj else attributes, contents
    return _make_instance, (cls,), state, None, None, _fill_instance


def _make_instance(cls: type) -> Any:
    return next(base for base in cls.__mro__ if base in (dict, list, object)).__new__(cls)


def _fill_instance(obj: Any, state: tuple[Any, Any]) -> None:
    attributes, contents = state
    object.__setattr__(obj, "__dict__", obj if attributes is None else attributes)
    if contents is not None:
        type(contents).__init__(obj, contents)
