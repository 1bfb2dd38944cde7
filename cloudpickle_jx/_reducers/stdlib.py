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
from cloudpickle_jx._reducers.unimportable import by_name
from cloudpickle_jx.errors import refusal, type_name

_DATACLASS_MARKERS = {
    type(vars(dataclasses)[name]): name
    for name in ("MISSING", "KW_ONLY", "_HAS_DEFAULT_FACTORY")
    if name in vars(dataclasses)
}
#: By base: the attributes that its __init__ takes, and the locks and caches that it makes.
_INITIALIZED: dict[type, tuple[Any, Any]] = {
    property: (("fget", "fset", "fdel", "__doc__"), ()),
    classmethod: (("__func__",), ()),
    staticmethod: (("__func__",), ()),
    functools.cached_property: (("func",), ("lock",)),
    functools.singledispatchmethod: (("func",), ("_method_cache",)),
    struct.Struct: (("format",), ()),
}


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
    if is_named and not dump.can_carry(cached.__wrapped__):
        return NotImplemented
    parameters = cached.cache_parameters()
    decorator = call(functools.lru_cache, parameters["maxsize"], parameters["typed"])
    state = _without(vars(cached), ("cache_parameters", "__annotate__"))
    copy = decorator, (cached.__wrapped__,), state
    if not is_named or home not in MAIN_NAMES:
        return copy
    return shipped.OWN_OR_COPY, (dump.names["__main__"], [dump.names[name] for name in path], Reduced(copy))


def _reduce_mapping_proxy(dump: Dump, proxy: Any) -> Reduction:
    """It stays a view of the same dict, which the graph may also hold."""
    mapping = gc.get_referents(proxy)[-1]
    return MappingProxyType, (mapping if type(mapping) in (dict, type(os.environ)) else dict(proxy),)


def _initialize_again(base: Any, taken: Any, remade: Any, dump: Dump, obj: Any) -> Reduction:
    """The loader's own `base.__init__` sets it up, whatever signature a subclass has."""
    own = vars(base)
    arguments = [own[name].__get__(obj) if name in own else getattr(obj, name) for name in taken]
    steps = [call(base.__init__, obj, *arguments), *restoring(obj, _without(own_state(obj, dump), remade))]
    if base.__new__ is object.__new__:
        arguments = []  # In some versions a compiled __new__ wants them too.
    return build_then(base.__new__, (type(obj), *arguments), steps)


def _without(state: Any, names: tuple[str, ...]) -> Any:
    return {name: state[name] for name in state if name not in names} if type(state) is dict else state


def _reduce_partial_method(dump: Dump, descriptor: Any) -> Reduction:
    # From 3.14 on its own __new__ wants the function, which pickle does not pass.
    return object.__new__, (type(descriptor),), own_state(descriptor, dump)


def _reduce_text_file(dump: Dump, file: Any) -> Reduction:
    """cloudpickle turns a readable file into a StringIO, where anything written to it would vanish."""
    function, arguments = dump.upstream.reducers[io.TextIOWrapper](file)
    return (shipped.READ_ONLY_TEXT if function is not getattr and file.writable() else function), arguments


def _reduce_future(dump: Dump, future: Any) -> Reduction:
    """Its callbacks have run, so its outcome is all that is left of it."""
    if not future.done():
        raise refusal(
            type_name(type(future)),
            "it has not finished, and nothing would ever finish its copy",
            "Wait for it first, as with concurrent.futures.wait([future])",
        )
    base = sys.modules["concurrent.futures"].Future
    return _initialize_again(base, (), ("_condition", "_waiters", "_done_callbacks"), dump, future)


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
    struct.Struct: lambda dump, packer: (struct.Struct, (packer.format,)),
}


def rule_for_subclass(cls: type) -> Any:
    """cloudpickle has reducers for the compiled descriptors themselves, which are asked first."""
    for base in cls.__mro__:
        if base in _INITIALIZED and not has_own_reduce(cls, base):
            return functools.partial(_initialize_again, base, *_INITIALIZED[base])
        if base is functools.partialmethod and not has_own_reduce(cls, base):
            return _reduce_partial_method
    is_future = issubclass(cls, getattr(sys.modules.get("concurrent.futures"), "Future", ()))
    return _reduce_future if is_future and not has_pickling_hook(cls) else None
