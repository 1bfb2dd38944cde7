"""The user's program, in the parent: its modules, and what a worker's import of them will make."""

from __future__ import annotations

import copy
import os
from types import FunctionType, ModuleType
from typing import Any

from cloudpickle_jx._core.importable import ImportCheck
from cloudpickle_jx._install import program, registry
from cloudpickle_jx._install.fork_state import definitions


class Modules:
    def __init__(self) -> None:
        #: `__main__` comes last.
        self.by_name = program.own_modules()
        self.name_by_globals = {id(vars(module)): name for name, module in self.by_name.items()}
        self._runtimes = registry.running_runtimes()
        imports = ImportCheck.current()
        #: Those that the worker imports. The others' functions and classes go by value.
        self.imported = {
            name
            for name, module in self.by_name.items()
            if name != "__main__"
            # In a worker, a module with no spec is one that it was told not to import.
            and vars(module).get("__spec__") is not None
            and imports.can_import(name)
            and not is_being_imported(module)
            and not self._holds_foreign_writer(module)
        }
        self._unedited = {name for name in self.imported if not _may_have_been_edited(self.by_name[name])}

    def _holds_foreign_writer(self, module: ModuleType) -> bool:
        """Such as a java.io.Flushable. The import would empty its file, and no audit event would tell."""
        values = [each for each in vars(module).copy().values() if not issubclass(type(each), type)]
        return any(
            runtime.owns(each) and hasattr(type(each), "flush")
            for runtime in self._runtimes
            for each in values
        )

    def without_import_of(self, name: str) -> Modules:
        other = copy.copy(self)
        other.imported = self.imported - {name}
        return other

    def module_of(self, definition: Any) -> str | None:
        """The name of the program's module that this function or class belongs to, if any."""
        if type(definition) is FunctionType:
            return self.name_by_globals.get(id(definition.__globals__))
        name = vars(definition).get("__module__")
        name = "__main__" if name == "__mp_main__" else name
        if type(name) is not str or name not in self.by_name:
            return None
        # A Java class takes the `__module__` of its customizer.
        return None if any(runtime.owns(definition) for runtime in self._runtimes) else name

    def is_own(self, obj: Any) -> bool:
        """Whether it is a function or class of the program's, or an instance of such a class."""
        is_definition = type(obj) is FunctionType or issubclass(type(obj), type)
        return self.module_of(obj if is_definition else type(obj)) is not None

    def is_made_by_import(self, function: FunctionType) -> bool:
        """Whether the worker's import gives a function just like this, under its name."""
        module = self.module_of(function)
        if module not in self.imported or module not in self._unedited:
            return False
        found = definitions.functions_in(definitions.find(self.by_name[module], function.__qualname__))
        return (
            function in found
            and function.__qualname__.rpartition(".")[2] == function.__code__.co_name
            and definitions.is_stateless(function)
        )


def is_being_imported(module: ModuleType) -> bool:
    """Then it is the module's top level that starts the worker, and must not run there again."""
    return bool(getattr(getattr(module, "__spec__", None), "_initializing", False))


def _may_have_been_edited(module: ModuleType) -> bool:
    """Whether its file may no longer hold the code that this process runs."""
    try:
        return os.path.getmtime(module.__file__ or "") > program.INSTALLED_AT
    except OSError:
        return True
