"""Standard library objects that cloudpickle refuses or changes."""

from __future__ import annotations

import dataclasses
import functools
import gc
import io
import os
import struct
import sys
from types import MappingProxyType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.standins import Reduction, build_then, call
from cloudpickle_jx._reducers import subclasses
from cloudpickle_jx._reducers.attributes import has_own_reduce, is_static_type, own_state, restoring
from cloudpickle_jx.errors import refusal, type_name

_DATACLASS_MARKERS = {
    type(vars(dataclasses)[name]): name
    for name in ("MISSING", "KW_ONLY", "_HAS_DEFAULT_FACTORY")
    if name in vars(dataclasses)
}


def _reduce_marker(dump: Dump, marker: Any) -> Reduction:
    name = _DATACLASS_MARKERS[type(marker)]
    # 3.9 has no KW_ONLY. A class that needs it there is refused with a better message than getattr's.
    return (getattr, (dataclasses, name, None)) if getattr(dataclasses, name) is marker else NotImplemented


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
    return MappingProxyType, (mapping if type(mapping) in (dict, type(os.environ)) else dict(proxy),)


def _reduce_method_decorator(base: Any, dump: Dump, descriptor: Any) -> Reduction:
    """Some versions give it a lock or a cache. The loader's own __init__ makes those."""
    state = own_state(descriptor)
    if isinstance(state, dict):
        state = {name: value for name, value in state.items() if name not in ("lock", "_method_cache")}
    steps = [call(base.__init__, descriptor, descriptor.func), *restoring(descriptor, state)]
    return build_then(object.__new__, (type(descriptor),), steps)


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


def _reduce_text_file(dump: Dump, file: Any) -> Reduction:
    """cloudpickle turns a readable file into a StringIO, where anything written to it would vanish."""
    if (
        file is not sys.stdout
        and file is not sys.stderr
        and not file.closed
        and file.readable()
        and file.writable()
    ):
        raise refusal(
            type_name(type(file)),
            "the file is open for writing, and what is written to a copy would never reach it",
            "Pass its path and open it where it is used, or pass its contents",
        )
    return dump.destination.upstream.reducers[io.TextIOWrapper](file)


def _reduce_environment(dump: Dump, environment: Any) -> Reduction:
    """It stands for the variables of the process that uses it, and a stored copy would hold their secrets."""
    if not (dump.destination.is_worker or dump.destination.is_fingerprint):
        for name in ("environ", "environb"):
            if environment is getattr(os, name, None):
                return getattr, (os, name)
    return NotImplemented


BY_EXACT_TYPE: dict[type, Any] = {
    type(os.environ): _reduce_environment,
    io.TextIOWrapper: _reduce_text_file,
    **dict.fromkeys(_DATACLASS_MARKERS, _reduce_marker),
    type(functools.cache(int)): _reduce_cached_function,
    MappingProxyType: _reduce_mapping_proxy,
    struct.Struct: _reduce_struct,
}
_BY_BASE: dict[type, Any] = {
    property: _reduce_property,
    classmethod: _reduce_method_wrapper,
    staticmethod: _reduce_method_wrapper,
    functools.cached_property: functools.partial(_reduce_method_decorator, functools.cached_property),
    functools.singledispatchmethod: functools.partial(
        _reduce_method_decorator, functools.singledispatchmethod
    ),
    functools.partialmethod: _reduce_partial_method,
    struct.Struct: _reduce_struct,
}
_BASES = tuple(_BY_BASE)


def rule_for_subclass(cls: type) -> Any:
    # This is asked in every dump, and a compiled type that is static never changes.
    return _rule_for_static_type(cls) if is_static_type(cls) else _rule_for_subclass(cls)


@functools.cache
def _rule_for_static_type(cls: type) -> Any:
    return _rule_for_subclass(cls)


def _rule_for_subclass(cls: type) -> Any:
    if cls in (property, classmethod, staticmethod):
        return None
    if issubclass(cls, _BASES):
        base = next(base for base in _BASES if issubclass(cls, base))
        return None if has_own_reduce(cls, base) else _BY_BASE[base]
    return subclasses.rule_for(cls)
