"""Standard library objects that cloudpickle refuses or changes."""

from __future__ import annotations

import copyreg
import dataclasses
import functools
import gc
import struct
import threading
from types import MappingProxyType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.standins import Reduction, build_then, call
from cloudpickle_jx._reducers.attributes import has_own_reduce, own_state, restoring

_DATACLASS_MARKERS = {
    type(vars(dataclasses)[name]): name
    for name in ("MISSING", "KW_ONLY", "_HAS_DEFAULT_FACTORY")
    if name in vars(dataclasses)
}


def _reduce_marker(dump: Dump, marker: Any) -> Reduction:
    name = _DATACLASS_MARKERS[type(marker)]
    return (getattr, (dataclasses, name)) if getattr(dataclasses, name) is marker else NotImplemented


def _reduce_cached_function(dump: Dump, cached: Any) -> Reduction:
    if hasattr(cached, "__qualname__") and dump.destination.travels_by_name(cached):
        return NotImplemented
    parameters = cached.cache_parameters()
    decorator = call(functools.lru_cache, parameters["maxsize"], parameters["typed"])
    state = {
        name: value
        for name, value in vars(cached).items()
        if name not in ("cache_parameters", "__annotate__")
    }
    return decorator, (cached.__wrapped__,), state


def _reduce_mapping_proxy(dump: Dump, proxy: Any) -> Reduction:
    """It stays a view of the same dict, which the graph may also hold."""
    (mapping,) = gc.get_referents(proxy)
    return MappingProxyType, (mapping if type(mapping) is dict else dict(proxy),)


def _reduce_cached_property(dump: Dump, descriptor: Any) -> Reduction:
    state = own_state(descriptor)
    if isinstance(state, dict) and "lock" in state:
        state = {**state, "lock": call(threading.RLock)}
    return copyreg.__newobj__, (type(descriptor),), state  # type: ignore[attr-defined]


def _reduce_partial_method(dump: Dump, descriptor: Any) -> Reduction:
    # From 3.14 on its own __new__ wants the function, which pickle does not pass.
    return object.__new__, (type(descriptor),), own_state(descriptor)


def _initialized_as(base: Any, obj: Any, *arguments: Any) -> Reduction:
    """Sets up the compiled base's part, whatever signature the subclass has."""
    steps = [call(base.__init__, obj, *arguments), *restoring(obj, own_state(obj))]
    return build_then(base.__new__, (type(obj),), steps)


def _reduce_property(dump: Dump, descriptor: Any) -> Reduction:
    parts = (vars(property)[name].__get__(descriptor) for name in ("fget", "fset", "fdel", "__doc__"))
    return _initialized_as(property, descriptor, *parts)


def _reduce_method_wrapper(dump: Dump, wrapper: Any) -> Reduction:
    base = classmethod if isinstance(wrapper, classmethod) else staticmethod
    return _initialized_as(base, wrapper, wrapper.__func__)


def _reduce_struct(dump: Dump, packer: Any) -> Reduction:
    if type(packer) is struct.Struct:
        return struct.Struct, (packer.format,)
    return _initialized_as(struct.Struct, packer, packer.format)


BY_EXACT_TYPE: dict[type, Any] = {
    **dict.fromkeys(_DATACLASS_MARKERS, _reduce_marker),
    type(functools.cache(int)): _reduce_cached_function,
    MappingProxyType: _reduce_mapping_proxy,
    struct.Struct: _reduce_struct,
}
_BY_BASE: dict[type, Any] = {
    property: _reduce_property,
    classmethod: _reduce_method_wrapper,
    staticmethod: _reduce_method_wrapper,
    functools.cached_property: _reduce_cached_property,
    functools.partialmethod: _reduce_partial_method,
    struct.Struct: _reduce_struct,
}
_BASES = tuple(_BY_BASE)


def rule_for_subclass(cls: type) -> Any:
    if not issubclass(cls, _BASES) or cls in (property, classmethod, staticmethod):
        return None
    base = next(base for base in _BASES if issubclass(cls, base))
    return None if has_own_reduce(cls, base) else _BY_BASE[base]
