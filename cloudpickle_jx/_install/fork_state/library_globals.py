"""What the program holds that the worker's own imports supply, and that must not arrive as a copy."""

from __future__ import annotations

import importlib
import sys
from types import FunctionType, ModuleType
from typing import Any

from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.standins import Reduction
from cloudpickle_jx._install.fork_state.missing import Missing
from cloudpickle_jx._install.fork_state.modules import Modules
from cloudpickle_jx._install.fork_state.parts import ATOMS
from cloudpickle_jx._install.fork_state.variables import Variables


def find_library_globals(modules: Modules) -> dict[int, Reduction]:
    """By id: what `from library import name` has bound, and markers that libraries may have been handed."""
    found: dict[int, Reduction] = {}
    candidates: dict[str, list[Any]] = {}
    for own, module in modules.by_name.items():
        for name, value in own_attributes(module).items():
            cls = type(value)
            if cls is object:
                found.setdefault(id(value), (_marker, (own, name)))
            is_data = cls not in ATOMS and not issubclass(cls, (type, ModuleType, FunctionType))
            if is_data and not name.startswith("__") and not modules.is_own(value):
                candidates.setdefault(name, []).append(value)
    # Backwards, so that the library that was imported first, which is the one that made it, has the last say.
    for library, module in reversed(sys.modules.copy().items()):
        if type(module) is ModuleType and id(vars(module)) not in modules.name_by_globals:
            for name in candidates.keys() & vars(module).keys():
                value = vars(module)[name]
                if any(value is each for each in candidates[name]):
                    found[id(value)] = _library_global, (library, name)
    return found


def _marker(module: str, name: str) -> object:
    found = vars(sys.modules[module]).get(name)
    return found if type(found) is object else object()


def _library_global(library: str, name: str) -> Any:
    try:
        return getattr(importlib.import_module(library), name)
    except (ImportError, AttributeError) as error:
        return Missing("a global", f"it was set on a library's module: {error}", f"{library}.{name}")


def named_submodules(variables: Variables) -> list[str]:
    """Those that the code spells out, as `xml.etree`: importing their package may not import them."""
    named = variables.named
    packages = [
        value.__name__
        for module in variables.modules.by_name.values()
        for name, value in own_attributes(module).items()
        if name in named and type(value) is ModuleType
    ]
    pending, found = list(dict.fromkeys(packages)), []
    while pending:
        package = pending.pop()
        for name in named & vars(sys.modules.get(package, sys)).keys():
            if type(sys.modules.get(f"{package}.{name}")) is ModuleType:
                found.append(f"{package}.{name}")
                pending.append(found[-1])
    return found
