"""What belongs to a module that a fresh import would not find, as when its folder has left sys.path.

The loader may have the module all the same, from a fork or by importing it in the same way. So the
stream holds the name, and beside it a copy, which is loaded only where the name leads nowhere.
"""

from __future__ import annotations

import contextlib
import sys
from types import FunctionType, ModuleType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.standins import Reduction
from cloudpickle_jx._reducers import shipped
from cloudpickle_jx._reducers.apart import ApartPickler


def by_name(dump: Dump, obj: Any, name: str | None = None) -> Reduction:
    """For an object that travels by name. NotImplemented unless the loader may lack its module."""
    is_module = issubclass(type(obj), ModuleType)
    home = obj.__name__ if is_module else getattr(obj, "__module__", None)
    if home not in dump.destination.unimportable or dump.tracing or not dump.destination.may_lack_modules():
        return NotImplemented
    copies = dump.notes("copies of modules")
    if not copies:
        # One pickler writes them all, so that they share their globals. The dict loads as the place where
        # the loader keeps its unpickler, and the copies that it has passed over.
        copies[None] = ApartPickler(dump), {}
    if home not in copies:
        copies[home] = _description_of(sys.modules[home])
    pickler, reading = copies[None]
    data, count = None, len(pickler.shared)
    # Without a copy, as for a module that holds a lock, the name still serves as it does for cloudpickle.
    with contextlib.suppress(Exception):
        data = pickler.dumps(obj)
    path = [] if is_module else (name or obj.__qualname__).split(".")
    return shipped.FIND_OR_COPY, (reading, copies[home], path, (data, pickler.shared[count:]))


def _description_of(module: ModuleType) -> tuple[Any, ...]:
    """By this the loader tells the module from another of the same name."""
    attributes = own_attributes(module)
    defined = [
        name
        for name, value in attributes.items()
        if issubclass(type(value), (type, FunctionType)) and value.__module__ == module.__name__
    ]
    return module.__name__, attributes.get("__file__"), defined
