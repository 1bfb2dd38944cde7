"""What the program has set on libraries' modules and classes, as in `Image.MAX_IMAGE_PIXELS = None`."""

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
from cloudpickle_jx._core.standins import Reduction
from cloudpickle_jx._install import registry
from cloudpickle_jx._install.fork_state import definitions
from cloudpickle_jx._install.fork_state.variables import Variables
from cloudpickle_jx._install.import_hooks import when_imported

#: The worker has these by other means.
_SET_ALREADY = {
    ("sys", name) for name in ("stdin", "stdout", "stderr", "argv", "path", "modules", "meta_path")
}
_ABSENT: Any = object()


def library_attributes(variables: Variables) -> Iterator[Callable[[], Any]]:
    """A state for each attribute that the program's code assigns, or that holds a definition of its own.

    Each carries the value that the parent has now, whether or not the assignment has run.
    """
    modules, places = variables.modules, dict(variables.assigned)
    # The code of a notebook's earlier cells is gone, as is the top level of a module.
    bound = (each for module in modules.by_name.values() for each in own_attributes(module).values())
    for module in {builtins, sys, *(each for each in bound if type(each) is ModuleType)}:
        if id(vars(module)) not in modules.name_by_globals:
            places.update(
                ((id(module), name), module)
                for name, value in own_attributes(module).items()
                if modules.is_own(value)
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
    if value is _ABSENT or library in variables.modules.by_name or (library, name) in _SET_ALREADY:
        return None
    return functools.partial(when_imported, library, functools.partial(_assign, qualname, name, value))


def _assign(qualname: str, name: str, value: Any, library: ModuleType) -> None:
    # The assignment may be one that the library refuses, in code that never ran.
    with contextlib.suppress(AttributeError, TypeError, RuntimeError):
        setattr(functools.reduce(getattr, filter(None, qualname.split(".")), library), name, value)


def is_displaced(function: FunctionType) -> bool:
    """Whether a library's function has lost its name to another, which commonly goes on to call it."""
    module = sys.modules.get(function.__globals__.get("__name__", ""))
    if type(module) is not ModuleType or vars(module) is not function.__globals__:
        return False
    found = definitions.find(sys.modules.get(function.__module__), function.__qualname__)
    return found is not function and type(found) in (FunctionType, functools.partial, functools.partialmethod)


def reduce_displaced_builtin(function: Any) -> Reduction:
    module, name = function.__self__, function.__name__
    if type(module) is ModuleType:
        home = sys.modules.get(function.__module__, module)
        if vars(home).get(name, function) is not function:
            return _compiled_function, (module.__name__, name)
    return NotImplemented


def _compiled_function(library: str, name: str) -> Any:
    """It refers to its module, even once the worker's import of the program has displaced it too."""
    module = importlib.import_module(library)
    found = vars(module).get(name)
    if type(found) is BuiltinFunctionType:
        return found
    functions = (each for each in gc.get_referrers(module) if type(each) is BuiltinFunctionType)
    return next(each for each in functions if each.__name__ == name)
