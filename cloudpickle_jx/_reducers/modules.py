"""Modules, by name or by value, and the globals of functions by value."""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.standins import Reduction, StandIn, call, last_of
from cloudpickle_jx._reducers.names import names_of
from cloudpickle_jx._reducers.unimportable import by_name

# What relative imports and a look at __file__ need.
_IDENTITY = ("__package__", "__name__", "__path__", "__file__")
# Where a module was found, which is no part of its fingerprint.
_LOCATION = ("__path__", "__file__", "__cached__", "__spec__")


def reduce_module(dump: Dump, module: ModuleType) -> Reduction:
    if dump.destination.module_travels_by_name(module):
        if (reduction := by_name(dump, module)) is not NotImplemented:
            return reduction
        return dump.destination.upstream.import_module, (names_of(dump)[module.__name__],)
    # __loader__ describes a file on this machine, and may hold objects that cannot be pickled.
    state = {
        name: value
        for name, value in own_attributes(module).items()
        if name not in ("__builtins__", "__loader__")
    }
    if module.__name__ in sys.modules:
        state.pop("__spec__", None)
    for name in _LOCATION if dump.destination.is_fingerprint else ():
        state.pop(name, None)
    return (*last_of(_empty_module(dump, vars(module))), state)


def reduce_special_module(dump: Dump, module: ModuleType) -> Reduction:
    """An instance of a subclass, such as torch.ops, can only be imported."""
    is_importable = sys.modules.get(module.__name__) is module and dump.destination.module_travels_by_name(
        module
    )
    return reduce_module(dump, module) if is_importable else NotImplemented


class _Namespaces:
    """For a session: the globals that its functions have, by their id."""

    def __init__(self) -> None:
        #: Keeps each alive, so that no other takes its id.
        self.originals: dict[int, dict[str, Any]] = {}
        #: What loads as an empty module with such globals.
        self.empty_modules: dict[int, StandIn] = {}


def namespace_for(dump: Dump, namespace: dict[str, Any]) -> Any:
    """What loads as the globals of every by-value function that shares `namespace`."""
    known = dump.session.globals_ref
    if id(namespace) not in known:
        name = namespace.get("__name__")
        module = sys.modules.get(name) if isinstance(name, str) else None
        if dump.destination.is_fingerprint:
            known[id(namespace)] = {"__package__": namespace.get("__package__") or None}
            dump.session.state(_Namespaces).originals[id(namespace)] = namespace
        elif isinstance(name, str) and (
            module is None or not dump.destination.module_travels_by_name(module)
        ):
            # If the module travels too, its functions must see its attributes.
            known[id(namespace)] = call(vars, _empty_module(dump, namespace))
        else:
            known[id(namespace)] = _identity(dump, namespace)
            dump.session.state(_Namespaces).originals[id(namespace)] = namespace
    return known[id(namespace)]


def _empty_module(dump: Dump, namespace: dict[str, Any]) -> StandIn:
    namespaces = dump.session.state(_Namespaces)
    if id(namespace) not in namespaces.empty_modules:
        namespaces.originals[id(namespace)] = namespace
        make = dump.destination.upstream.make_module
        identity = _identity(dump, namespace)
        namespaces.empty_modules[id(namespace)] = call(make, identity["__name__"], identity)
    return namespaces.empty_modules[id(namespace)]


def _identity(dump: Dump, namespace: dict[str, Any]) -> dict[str, Any]:
    names = names_of(dump)
    left_out = _LOCATION if dump.destination.is_fingerprint else ()
    return {
        names[key]: names.of(namespace[key])
        for key in _IDENTITY
        if namespace.get(key) is not None and key not in left_out
    }
