"""Modules, by name or by value, and the globals of functions by value."""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.standins import Reduction, call, last_of
from cloudpickle_jx._reducers.unimportable import by_name

# What relative imports and a look at __file__ need.
_IDENTITY = ("__package__", "__name__", "__path__", "__file__")
# Where a module was found, which is no part of its fingerprint.
_LOCATION = ("__path__", "__file__", "__cached__", "__spec__")


def reduce_module(dump: Dump, module: ModuleType) -> Reduction:
    if dump.destination.module_travels_by_name(module):
        if (reduction := by_name(dump, module)) is not NotImplemented:
            return reduction
        return dump.upstream.import_module, (dump.names[module.__name__],)
    # __loader__ describes a file on this machine, and may hold objects that cannot be pickled.
    left_out = ["__builtins__", "__loader__", *(_LOCATION if dump.destination.is_fingerprint else ())]
    if module.__name__ in sys.modules:
        left_out.append("__spec__")
    state = {name: value for name, value in own_attributes(module).items() if name not in left_out}
    return (*last_of(_empty_module(dump, vars(module))), state)


def reduce_special_module(dump: Dump, module: ModuleType) -> Reduction:
    """An instance of a subclass, such as torch.ops, can only be imported."""
    if sys.modules.get(module.__name__) is module and dump.destination.module_travels_by_name(module):
        return reduce_module(dump, module)
    return NotImplemented


def namespace_for(dump: Dump, namespace: dict[str, Any]) -> Any:
    """What loads as the globals of every by-value function that shares `namespace`."""
    known, key, destination = dump.session.globals_ref, id(namespace), dump.destination
    if key not in known:
        dump.session.notes("globals")[key] = namespace  # This keeps the id taken.
        name = namespace.get("__name__")
        module = sys.modules.get(name) if isinstance(name, str) else None
        if destination.is_fingerprint:
            known[key] = {"__package__": namespace.get("__package__") or None}
        elif isinstance(name, str) and (module is None or not destination.module_travels_by_name(module)):
            # If the module travels too, its functions must see its attributes.
            known[key] = call(vars, _empty_module(dump, namespace))
        else:
            known[key] = _identity(dump, namespace)
    return known[key]


def _empty_module(dump: Dump, namespace: dict[str, Any]) -> Any:
    modules = dump.session.notes("empty modules")
    if id(namespace) not in modules:
        identity = _identity(dump, namespace)
        modules[id(namespace)] = namespace, call(dump.upstream.make_module, identity["__name__"], identity)
    return modules[id(namespace)][1]


def _identity(dump: Dump, namespace: dict[str, Any]) -> dict[str, Any]:
    names, identity = dump.names, {}
    for key in _IDENTITY[:2] if dump.destination.is_fingerprint else _IDENTITY:
        if (value := namespace.get(key)) is not None:
            identity[names[key]] = names.of(value)
    return identity
