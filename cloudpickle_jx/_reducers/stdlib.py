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
from cloudpickle_jx._core.importable import MAIN_NAMES
from cloudpickle_jx._core.standins import Reduced, Reduction, build_then, call
from cloudpickle_jx._reducers import shipped
from cloudpickle_jx._reducers.attributes import has_own_reduce, has_pickling_hook, own_state, restoring
from cloudpickle_jx._reducers.names import names_of
from cloudpickle_jx._reducers.optional import can_carry
from cloudpickle_jx._reducers.unimportable import by_name
from cloudpickle_jx.errors import refusal, type_name

_DATACLASS_MARKERS = {
    type(vars(dataclasses)[name]): name
    for name in ("MISSING", "KW_ONLY", "_HAS_DEFAULT_FACTORY")
    if name in vars(dataclasses)
}
_FUTURE_MACHINERY = ("_condition", "_waiters", "_done_callbacks")


def _reduce_marker(dump: Dump, marker: Any) -> Reduction:
    name = _DATACLASS_MARKERS[type(marker)]
    # 3.9 has no KW_ONLY. A class that needs it there is refused with a better message than getattr's.
    return (getattr, (dataclasses, name, None)) if getattr(dataclasses, name) is marker else NotImplemented


def _reduce_cached_function(dump: Dump, cached: Any) -> Reduction:
    destination = dump.destination
    if hasattr(cached, "__qualname__") and destination.travels_by_name(cached):
        return by_name(dump, cached)
    # Pickle sends even the script's own by name, which works where the loader has the same script.
    home, path = getattr(cached, "__module__", ""), getattr(cached, "__qualname__", "").split(".")
    named = functools.reduce(lambda owner, name: getattr(owner, name, None), path, sys.modules.get(home))
    is_named = named is cached and not destination.is_fingerprint
    if is_named and not can_carry(dump, cached.__wrapped__):
        return NotImplemented
    parameters = cached.cache_parameters()
    decorator = call(functools.lru_cache, parameters["maxsize"], parameters["typed"])
    state = {
        name: value
        for name, value in vars(cached).items()
        if name not in ("cache_parameters", "__annotate__")
    }
    copy = decorator, (cached.__wrapped__,), state
    if not is_named or home not in MAIN_NAMES:
        return copy
    return shipped.FIND_CACHED, ([names_of(dump)[name] for name in path], Reduced(copy))


def _reduce_mapping_proxy(dump: Dump, proxy: Any) -> Reduction:
    """It stays a view of the same dict, which the graph may also hold."""
    mapping = gc.get_referents(proxy)[-1]
    return MappingProxyType, (mapping if type(mapping) in (dict, type(os.environ)) else dict(proxy),)


def _reduce_method_decorator(base: Any, dump: Dump, descriptor: Any) -> Reduction:
    """Some versions give it a lock or a cache. The loader's own __init__ makes those."""
    state = own_state(descriptor, dump)
    if isinstance(state, dict):
        state = {name: value for name, value in state.items() if name not in ("lock", "_method_cache")}
    steps = [call(base.__init__, descriptor, descriptor.func), *restoring(descriptor, state)]
    return build_then(object.__new__, (type(descriptor),), steps)


def _reduce_partial_method(dump: Dump, descriptor: Any) -> Reduction:
    # From 3.14 on its own __new__ wants the function, which pickle does not pass.
    return object.__new__, (type(descriptor),), own_state(descriptor, dump)


def _initialized_as(dump: Dump, base: Any, obj: Any, *arguments: Any) -> Reduction:
    """Sets up the compiled base's part, whatever signature the subclass has."""
    steps = [call(base.__init__, obj, *arguments), *restoring(obj, own_state(obj, dump))]
    return build_then(base.__new__, (type(obj),), steps)


def _reduce_property(dump: Dump, descriptor: Any) -> Reduction:
    parts = (vars(property)[name].__get__(descriptor) for name in ("fget", "fset", "fdel", "__doc__"))
    return _initialized_as(dump, property, descriptor, *parts)


def _reduce_method_wrapper(dump: Dump, wrapper: Any) -> Reduction:
    base = classmethod if isinstance(wrapper, classmethod) else staticmethod
    _, _, *finishing = _initialized_as(dump, base, wrapper, wrapper.__func__)
    # From 3.15 on, __new__ wants the function too.
    return base.__new__, (type(wrapper), wrapper.__func__), *finishing


def _reduce_struct(dump: Dump, packer: Any) -> Reduction:
    if type(packer) is struct.Struct:
        return struct.Struct, (packer.format,)
    return _initialized_as(dump, struct.Struct, packer, packer.format)


def _reduce_text_file(dump: Dump, file: Any) -> Reduction:
    """cloudpickle turns a readable file into a StringIO, where anything written to it would vanish."""
    function, arguments = dump.destination.upstream.reducers[io.TextIOWrapper](file)
    return (shipped.READ_ONLY_TEXT if function is not getattr and file.writable() else function), arguments


def _reduce_future(dump: Dump, future: Any) -> Reduction:
    """Its callbacks have run, so its outcome is all that is left of it."""
    if not future.done():
        raise refusal(
            type_name(type(future)),
            "it has not finished, and nothing would ever finish its copy",
            "Wait for it first, as with concurrent.futures.wait([future])",
        )
    state = own_state(future, dump)
    if isinstance(state, dict):
        state = {name: value for name, value in state.items() if name not in _FUTURE_MACHINERY}
    base = sys.modules["concurrent.futures"].Future
    return build_then(
        object.__new__, (type(future),), [call(base.__init__, future), *restoring(future, state)]
    )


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
    if issubclass(cls, _BASES) and cls not in (property, classmethod, staticmethod):
        base = next(base for base in _BASES if issubclass(cls, base))
        return None if has_own_reduce(cls, base) else _BY_BASE[base]
    is_future = issubclass(cls, getattr(sys.modules.get("concurrent.futures"), "Future", ()))
    return _reduce_future if is_future and not has_pickling_hook(cls) else None
