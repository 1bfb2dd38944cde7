"""The program as the parent has it: its modules, and which of their functions a worker's import will make."""

from __future__ import annotations

import functools
from types import FunctionType, ModuleType
from typing import Any

from cloudpickle_jx._core.importable import ImportCheck
from cloudpickle_jx._install import program, registry

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})


class Modules:
    def __init__(self) -> None:
        #: `__main__` comes last.
        self.by_name = program.own_modules()
        self.name_by_globals = {id(vars(module)): name for name, module in self.by_name.items()}
        self._runtimes = registry.running_runtimes()
        #: Those that the worker imports. The others' functions and classes go by value.
        self.imported = {name for name, module in self.by_name.items() if self._can_import(name, module)}
        #: Those whose file may no longer hold the code that this process runs.
        self._edited = {
            name for name in self.imported if program.has_changed(vars(self.by_name[name])["__file__"])
        }

    def _can_import(self, name: str, module: ModuleType) -> bool:
        # In a worker, a module with no spec is one that it was told not to import.
        if name == "__main__" or vars(module).get("__spec__") is None or is_being_imported(module):
            return False
        # The import would open a java.io.Flushable again, and so empty its file.
        writers = (each for each in vars(module).copy().values() if hasattr(type(each), "flush"))
        return ImportCheck.current().can_import(name) and not any(map(self.is_foreign, writers))

    def is_foreign(self, obj: Any) -> bool:
        return any(runtime.owns(obj) for runtime in self._runtimes)

    def module_of(self, definition: Any) -> str | None:
        """The name of the program's module that this function or class belongs to, if any."""
        if type(definition) is FunctionType:
            return self.name_by_globals.get(id(definition.__globals__))
        name = vars(definition).get("__module__")
        name = "__main__" if name == "__mp_main__" else name
        # A Java class takes the `__module__` of its customizer.
        return (
            name if type(name) is str and name in self.by_name and not self.is_foreign(definition) else None
        )

    def is_own(self, obj: Any) -> bool:
        """Whether it is a function or class of the program's, or an instance of such a class."""
        is_definition = type(obj) is FunctionType or issubclass(type(obj), type)
        return self.module_of(obj if is_definition else type(obj)) is not None

    def is_made_by_import(self, function: FunctionType) -> bool:
        """Whether the worker's import gives a function just like this, under its name."""
        module = self.module_of(function)
        return (
            module in self.imported
            and module not in self._edited
            and function in callables_in(program.find(self.by_name[module], function.__qualname__))
            and function.__qualname__.rpartition(".")[2] == function.__code__.co_name
            and is_stateless(function)
        )


def is_being_imported(module: ModuleType) -> bool:
    """Then it is the module's top level that starts the worker, and must not run there again."""
    return bool(getattr(getattr(module, "__spec__", None), "_initializing", False))


def callables_in(attribute: Any) -> list[Any]:
    """The attribute itself if it is callable, or what a method decorator holds."""
    cls = type(attribute)
    if cls in (classmethod, staticmethod):
        return [attribute.__func__]
    if cls is property:
        return [each for each in (attribute.fget, attribute.fset, attribute.fdel) if each is not None]
    return [attribute.func] if cls is functools.cached_property else [attribute] * is_definition(attribute)


def is_stateless(function: FunctionType) -> bool:
    """Whether running its `def` again gives a function that behaves the same."""
    defaults = *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()
    return (
        function.__code__.co_freevars in ((), ("__class__",))
        and vars(function).keys() <= {"__isabstractmethod__"}
        and ATOMS.issuperset(map(type, defaults))
    )


def is_definition(value: Any) -> bool:
    """A module, class or function, decorated or not. Messages refer to these by name."""
    if issubclass(type(value), (type, ModuleType, FunctionType, type(len))):
        return True
    try:
        return callable(value) and "__qualname__" in object.__getattribute__(value, "__dict__")
    except AttributeError:
        return False
