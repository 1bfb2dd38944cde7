"""What the program has set on libraries' modules and classes, as in `Image.MAX_IMAGE_PIXELS = None`."""

from __future__ import annotations

import builtins
import contextlib
import dis
import functools
import gc
import importlib
import sys
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any, Callable

from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.standins import Reduction, call
from cloudpickle_jx._install import registry
from cloudpickle_jx._install.import_hooks import when_imported
from cloudpickle_jx._install.inheritance import definitions
from cloudpickle_jx._install.inheritance.variables import Variables

#: The worker has these by other means.
_SET_ALREADY = {
    ("sys", name) for name in ("stdin", "stdout", "stderr", "argv", "path", "modules", "meta_path")
}
_ABSENT: Any = object()


def library_attributes(variables: Variables) -> Iterator[Callable[[], Any]]:
    """A state for each attribute that the program's code assigns, or that holds a definition of its own.

    Each carries the value that the parent has now, whether or not the assignment has run.
    """
    places: dict[tuple[int, str], Any] = {}
    for code, namespace in (*variables.code, *_running_code(variables)):
        for first, *middle, last in _assigned_paths(code):
            owner = namespace.get(first, sys.modules.get(first))
            for name in middle:
                owner = vars(owner).get(name) if issubclass(type(owner), (ModuleType, type)) else None
            places[id(owner), last] = owner
    # The code of a notebook's earlier cells is gone, as is the top level of a module.
    bound = (each for module in variables.modules.values() for each in own_attributes(module).values())
    for module in {builtins, sys, *(each for each in bound if type(each) is ModuleType)}:
        if id(vars(module)) not in variables.module_by_globals:
            places.update(
                ((id(module), name), module)
                for name, value in own_attributes(module).items()
                if variables.is_own(value)
            )
    for (_, name), owner in places.items():
        if (state := _state_of(owner, name, variables)) is not None:
            yield state


def _state_of(owner: Any, name: str, variables: Variables) -> Callable[[], Any] | None:
    if issubclass(type(owner), ModuleType):
        library, qualname = owner.__name__, ""
        # A subclass may have descriptors, as torch.backends.cudnn does.
        value = vars(owner).get(name, _ABSENT) if type(owner) is ModuleType else getattr(owner, name, _ABSENT)
    elif issubclass(type(owner), type) and not any(each.owns(owner) for each in registry.running_runtimes()):
        library, qualname, value = owner.__module__, owner.__qualname__, vars(owner).get(name, _ABSENT)
    else:
        return None
    if value is _ABSENT or library in variables.modules or (library, name) in _SET_ALREADY:
        return None
    return functools.partial(when_imported, library, functools.partial(_assign, qualname, name, value))


def _assign(qualname: str, name: str, value: Any, library: ModuleType) -> None:
    # The assignment may be one that the library refuses, in code that never ran.
    with contextlib.suppress(AttributeError, TypeError, RuntimeError):
        setattr(functools.reduce(getattr, filter(None, qualname.split(".")), library), name, value)


def _running_code(variables: Variables) -> Iterator[tuple[CodeType, dict[str, Any]]]:
    frame: Any = sys._getframe()
    while frame is not None:
        if id(frame.f_globals) in variables.module_by_globals:
            yield frame.f_code, frame.f_globals
        frame = frame.f_back


@functools.lru_cache(maxsize=1 << 14)
def _assigned_paths(code: CodeType) -> list[tuple[str, ...]]:
    """Such as ("a", "b", "c") for `a.b.c = 1`."""
    found = [path for each in code.co_consts if type(each) is CodeType for path in _assigned_paths(each)]
    if dis.opmap["STORE_ATTR"] not in code.co_code[::2]:
        return found
    path: tuple[str, ...] = ()
    for instruction in dis.get_instructions(code):
        operation, name = instruction.opname, instruction.argval
        if operation in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF") or "LOAD_FAST" in operation:
            path = (name[-1] if type(name) is tuple else name,)  # One instruction may load two locals.
        elif operation == "LOAD_ATTR" and path:
            path += (name,)
        elif operation != "EXTENDED_ARG":
            if operation == "STORE_ATTR" and path:
                found.append((*path, name))
            path = ()
    return found


def reduce_displaced(function: Any, cells: Callable[[FunctionType], Any]) -> Reduction:
    """For a library's function whose name now leads to another, which commonly goes on to call it."""
    is_python = type(function) is FunctionType
    module = sys.modules.get(function.__globals__.get("__name__")) if is_python else function.__self__
    if type(module) is not ModuleType or "<" in function.__qualname__:
        return NotImplemented
    if not is_python:
        home = sys.modules.get(function.__module__, module)
        is_displaced = vars(home).get(function.__name__, function) is not function
        return (_compiled_function, (module.__name__, function.__name__)) if is_displaced else NotImplemented
    found: Any = sys.modules.get(function.__module__)
    for name in function.__qualname__.split("."):
        found = getattr(found, "__dict__", {}).get(name)
    if found is function or vars(module) is not function.__globals__ or not _may_displace(found):
        return NotImplemented
    imported = call(getattr, call(importlib.import_module, module.__name__), "__name__")
    return definitions.reduce_function(function, imported, cells(function))


def _may_displace(obj: Any) -> bool:
    return type(obj) in (FunctionType, functools.partial, functools.partialmethod)


def _compiled_function(library: str, name: str) -> Any:
    """It refers to its module, even once the worker's import of the script has displaced it too."""
    module = importlib.import_module(library)
    found = vars(module).get(name)
    if type(found) is BuiltinFunctionType:
        return found
    functions = (each for each in gc.get_referrers(module) if type(each) is BuiltinFunctionType)
    return next(each for each in functions if each.__name__ == name)
