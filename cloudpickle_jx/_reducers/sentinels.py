"""Sentinels: objects that can hold no state, such as `object()`, and that a module exports.

Identity is all there is to one, so a copy would not do. `from module import SENTINEL` leaves no trace
of the module in the object, so the imported modules are searched for it.
"""

from __future__ import annotations

import contextlib
import functools
import sys
from types import MemberDescriptorType, ModuleType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.hooks import PICKLING_HOOKS
from cloudpickle_jx._core.importable import MAIN_NAMES
from cloudpickle_jx._core.standins import Reduction, call
from cloudpickle_jx._reducers import shipped
from cloudpickle_jx._reducers.attributes import definer


def is_stateless(cls: type) -> bool:
    """Whether its instances have no room for an attribute, compare by identity, and have no pickling hook."""
    return all(
        "__slots__" in vars(base) and MemberDescriptorType not in map(type, vars(base).copy().values())
        for base in cls.__mro__[:-1]
    ) and all(definer(cls, name) in (None, object) for name in ("__dict__", "__eq__", *PICKLING_HOOKS))


def reduce_sentinel(dump: Dump, obj: Any) -> Reduction:
    cls: Any = type(obj)
    for module_name, name in _exports_of(cls, _imports_so_far()).get(id(obj), ()):
        module: Any = sys.modules.get(module_name)
        if _namespace_of(module).get(name) is obj and dump.destination.module_travels_by_name(module):
            copy = call(object.__new__, cls)
            return shipped.OWN_OR_COPY, (dump.names[module_name], [dump.names[name]], copy)
    return NotImplemented


def _imports_so_far() -> object:
    """Changes with each import that begins or ends, and with each reload."""
    with contextlib.suppress(RuntimeError):  # Another thread is importing.
        last = next(reversed(sys.modules))
        spec = _namespace_of(sys.modules.get(last)).get("__spec__")
        return len(sys.modules), last, id(spec), getattr(spec, "_initializing", False)
    return object()


@functools.lru_cache(maxsize=16)
def _exports_of(cls: Any, imports: object) -> dict[int, list[tuple[str, str]]]:
    """By an instance's id, which may since have been reused: each module that holds it, with its name there.

    A finished import moves its module to the end of sys.modules, so a definer comes before its importers.
    """
    places: dict[int, list[tuple[str, str]]] = {}
    for module_name, module in sys.modules.copy().items():
        namespace = _namespace_of(module).copy()
        if module_name not in MAIN_NAMES and id(cls) in map(id, map(type, namespace.values())):
            for name, value in namespace.items():
                if type(value) is cls:
                    places.setdefault(id(value), []).append((module_name, name))
    return places


def _namespace_of(module: Any) -> dict[str, Any]:
    # Any ordinary look at a lazy module would import it.
    return vars(ModuleType)["__dict__"].__get__(module) if issubclass(type(module), ModuleType) else {}
