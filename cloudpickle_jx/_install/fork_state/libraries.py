"""Where the program and libraries meet: what it has taken from their modules, and what it has set on them."""

from __future__ import annotations

import builtins
import contextlib
import functools
import gc
import importlib
import sys
from collections.abc import Iterator
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, Callable

from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.standins import Reduction, call
from cloudpickle_jx._install import program
from cloudpickle_jx._install.fork_state.modules import ATOMS, Modules
from cloudpickle_jx._install.fork_state.variables import Variables
from cloudpickle_jx._install.import_hooks import when_imported

#: The worker has these attributes of `sys` by other means.
_SET_ALREADY = ("stdin", "stdout", "stderr", "argv", "path", "modules", "meta_path")
_ABSENT: Any = object()


def imported_objects(modules: Modules) -> dict[int, Reduction]:
    """By id: what `from library import name` has bound, and markers that libraries may have been handed.

    These must not arrive as copies. The worker's own imports supply them.
    """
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
                if any(vars(module)[name] is each for each in candidates[name]):
                    found[id(vars(module)[name])] = getattr, (call(importlib.import_module, library), name)
    return found


def _marker(module: str, name: str) -> object:
    found = vars(sys.modules[module]).get(name)
    return found if type(found) is object else object()


def states(variables: Variables) -> Iterator[Callable[[], Any]]:
    """Calls that import the submodules which the program spells out, and set what it has set on libraries.

    That is each attribute that its code assigns, as in `Image.MAX_IMAGE_PIXELS = None`, with its value now.
    The code of a notebook's earlier cells is gone, so any attribute that holds its own definition counts too.
    """
    modules, places = variables.modules, dict(variables.assigned)
    bound = (each for module in modules.by_name.values() for each in own_attributes(module).values())
    for library in {builtins, sys, *(each for each in bound if type(each) is ModuleType)}:
        if id(vars(library)) not in modules.name_by_globals:
            attributes = own_attributes(library).items()
            places.update(((id(library), name), library) for name, each in attributes if modules.is_own(each))
            for name in _submodules(library.__name__, variables.named):
                yield functools.partial(when_imported, library.__name__, functools.partial(_import, name))
    for (_, name), owner in places.items():
        if issubclass(type(owner), ModuleType):
            home, qualname = owner.__name__, ""
        else:
            home, qualname = owner.__module__, owner.__qualname__
        # A module of a class of its own may have descriptors, as torch.backends.cudnn does.
        is_ordinary = qualname or type(owner) is ModuleType
        value = vars(owner).get(name, _ABSENT) if is_ordinary else getattr(owner, name, _ABSENT)
        has_it = home in modules.by_name or (owner is sys and name in _SET_ALREADY)
        if value is not _ABSENT and not has_it and not modules.is_foreign(owner):
            yield functools.partial(when_imported, home, functools.partial(_assign, qualname, name, value))


def _submodules(package: str, names: set[str]) -> Iterator[str]:
    for name in names & vars(sys.modules.get(package, sys)).keys():
        if type(sys.modules.get(f"{package}.{name}")) is ModuleType:
            yield f"{package}.{name}"
            yield from _submodules(f"{package}.{name}", names)


def _import(name: str, package: ModuleType) -> None:
    with contextlib.suppress(ImportError):
        importlib.import_module(name)


def _assign(qualname: str, name: str, value: Any, library: ModuleType) -> None:
    # The assignment may be one that the library refuses, in code that never ran.
    with contextlib.suppress(AttributeError, TypeError, RuntimeError):
        setattr(functools.reduce(getattr, filter(None, qualname.split(".")), library), name, value)


def is_overridden(function: FunctionType) -> bool:
    """Whether a library's function has lost its name to another, which commonly goes on to call it."""
    module = sys.modules.get(function.__globals__.get("__name__", ""))
    if type(module) is not ModuleType or vars(module) is not function.__globals__:
        return False
    found = program.find(sys.modules.get(function.__module__), function.__qualname__)
    return found is not function and type(found) in (FunctionType, functools.partial, functools.partialmethod)


def reduce_builtin(function: Any) -> Reduction:
    """Pickle refuses one that has lost its name to another, as after `builtins.print = quiet_print`."""
    module, name = function.__self__, function.__name__
    if type(module) is not ModuleType:
        return NotImplemented
    has_name = vars(sys.modules.get(function.__module__, module)).get(name, function) is function
    return NotImplemented if has_name else (_builtin, (module, name))


def _builtin(module: ModuleType, name: str) -> Any:
    """It refers to its module, even if the worker's import of the program has overridden it too."""
    functions = (each for each in gc.get_referrers(module) if type(each) is BuiltinFunctionType)
    return next(each for each in functions if each.__name__ == name)
