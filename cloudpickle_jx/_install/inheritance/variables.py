"""Chooses the globals and class attributes that a worker is sent."""

from __future__ import annotations

import enum
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from cloudpickle_jx._core.importable import ImportCheck
from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._install import program
from cloudpickle_jx._install.inheritance import definitions, parts
from cloudpickle_jx._install.inheritance.missing import Step
from cloudpickle_jx._reducers.code.reach import reach_of

#: Code that uses one of these may reach any global of its own module, or of a module that it names.
_REACH_OWN_GLOBALS = frozenset({"globals", "eval", "exec", "modules"})
_REACH_ATTRIBUTES = frozenset({"getattr", "vars", "__dict__", "attrgetter", "getmembers"})


class Variable(NamedTuple):
    """A global, or an attribute of a class."""

    module: str
    #: The class, or None for a global.
    owner: type | None
    name: str
    value: Any

    @property
    def steps(self) -> tuple[Step, ...]:
        outer = self.owner.__qualname__.split(".") if self.owner is not None else ()
        return tuple((getattr, name) for name in (*outer, self.name))


class Variables:
    """Hands out definitions and small data at once, and the rest as functions are found to name it."""

    def __init__(self, modules: dict[str, ModuleType]) -> None:
        self.modules = modules
        imports = ImportCheck.current()
        #: The modules that the worker imports by name. The others' classes go by value.
        self.imported = {
            name
            for name, module in self.modules.items()
            if name != "__main__" and imports.can_import(name) and not program.is_being_imported(module)
        }
        self._unedited = {
            name for name in self.imported if not program.may_have_been_edited(self.modules[name])
        }
        #: Every global and attribute that the program's functions spell out.
        self.named: set[str] = set()
        #: The globals that are bound again after their module's top level has run.
        self.rebound = program.names_bound_by_guard()
        self.module_by_globals = {id(vars(module)): name for name, module in self.modules.items()}
        #: The code of the program's functions so far, each with its globals.
        self.code: list[tuple[CodeType, dict[str, Any]]] = []
        #: The program's classes so far.
        self.classes: list[type] = []
        self._wholly_named: set[str] = set()
        self._seen: set[int] = set()
        self._waiting: list[Variable] = []
        self._ready: list[Variable] = []
        for name, module in self.modules.items():
            for key, value in own_attributes(module).items():
                if not _is_dunder(key) or (key != "__all__" and _is_settable_dunder(key, value)):
                    self._add(Variable(name, None, key, value))
        self._ready.sort(key=_rank)

    def module_of(self, definition: Any) -> str | None:
        """The name of the program's module that this function or class belongs to, if any."""
        if type(definition) is FunctionType:
            return self.module_by_globals.get(id(definition.__globals__))
        name = vars(definition).get("__module__")
        name = "__main__" if name == "__mp_main__" else name
        return name if type(name) is str and name in self.modules else None

    def is_own(self, obj: Any) -> bool:
        """Whether it is a function or class of the program's, or an instance of such a class."""
        is_definition = type(obj) is FunctionType or issubclass(type(obj), type)
        return self.module_of(obj if is_definition else type(obj)) is not None

    def note_function(self, function: FunctionType) -> None:
        module = self.module_of(function)
        if module is None or id(function) in self._seen:
            return
        self._seen.add(id(function))
        self.code.append((function.__code__, function.__globals__))
        names = set(definitions.names_in(function.__code__))
        self.named |= names
        self.rebound.update(reach_of(function.__code__).rebound_globals)
        used = reach_of(function.__code__).names
        if not _REACH_OWN_GLOBALS.isdisjoint(used):
            self._wholly_named.add(module)
        if not _REACH_ATTRIBUTES.isdisjoint(used):
            values = (function.__globals__.get(name, sys.modules.get(name)) for name in used)
            self._wholly_named.update(each.__name__ for each in values if type(each) is ModuleType)

    def note_class(self, cls: type) -> None:
        module = self.module_of(cls)
        if module is None or id(cls) in self._seen:
            return
        self._seen.add(id(cls))
        self.classes.append(cls)
        for name, value in own_attributes(cls).items():
            if self._is_program_attribute(cls, name, value):
                self._add(Variable(module, cls, name, value))

    def is_made_by_import(self, function: FunctionType, module: str) -> bool:
        """Whether the worker's import of `module` gives a function just like this, under its name."""
        if module not in self._unedited or self.module_of(function) != module:
            return False
        *outer, name = function.__qualname__.split(".")
        holder: Any = self.modules[module]
        for each in outer:
            holder = getattr(holder, "__dict__", {}).get(each)
        found = definitions.functions_in(getattr(holder, "__dict__", {}).get(name))
        return (
            any(each is function for each in found)
            and name == function.__code__.co_name
            and name not in self.rebound
            and definitions.is_stateless(function)
        )

    def is_named(self, module: str, name: str) -> bool:
        return name in self.named or module in self._wholly_named

    def to_send(self) -> Iterator[Variable]:
        """Sending one may bring up functions, and so make more of them due."""
        while True:
            waiting, self._waiting = self._waiting, []
            for variable in waiting:
                is_named = self.is_named(variable.module, variable.name)
                (self._ready if is_named else self._waiting).append(variable)
            ready, self._ready = self._ready, []
            if not ready:
                return
            yield from (variable for variable in ready if not self._is_in_place(variable))

    def unnamed(self) -> list[tuple[str, str]]:
        """The module and name of each global that is left."""
        return [(each.module, each.name) for each in self._waiting if each.owner is None]

    def _add(self, variable: Variable) -> None:
        value = variable.value
        functions = definitions.functions_in(value)
        for function in functions:
            self.note_function(function)
        # Libraries read the public attributes of classes, and tasks will name definitions.
        is_public_attribute = variable.owner is not None and not variable.name.startswith("_")
        is_due = is_public_attribute or functions or _is_definition(value) or parts.is_small_and_plain(value)
        (self._ready if is_due else self._waiting).append(variable)

    def _is_in_place(self, variable: Variable) -> bool:
        functions = definitions.functions_in(variable.value)
        path = ".".join(name for _, name in variable.steps)
        return bool(functions) and all(
            each.__qualname__ == path and self.is_made_by_import(each, variable.module) for each in functions
        )

    def _is_program_attribute(self, cls: type, name: str, value: Any) -> bool:
        """As against what Python or a metaclass has put there, and makes again with the class."""
        if issubclass(cls, enum.Enum) and (name in cls.__members__ or name[0] == name[-1] == "_" != name[1]):
            return False
        if functions := definitions.functions_in(value):
            return any(map(self.is_own, functions))
        if _is_dunder(name) or name in ("_abc_impl", "_fields_"):
            return False
        held = definitions.callables_in(value)
        return not hasattr(type(value), "__get__") or any(
            self.is_own(each) or _is_definition(each) for each in held
        )


def _is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _is_settable_dunder(name: str, value: Any) -> bool:
    """Such as `__version__` and a module's `__getattr__`."""
    set_by_import = "__name__", "__file__", "__cached__", "__package__", "__annotate__"
    return name not in set_by_import and type(value) in (str, int, tuple, FunctionType)


def _is_definition(value: Any) -> bool:
    """A module, class or function, decorated or not. Messages refer to these by name."""
    cls = type(value)
    if issubclass(cls, (type, ModuleType, FunctionType, type(len))):
        return True
    try:
        return callable(value) and "__qualname__" in object.__getattribute__(value, "__dict__")
    except AttributeError:
        return False


def _rank(variable: Variable) -> int:
    """What a class's hooks may use while its instances load comes before them."""
    cls = type(variable.value)
    return 0 if issubclass(cls, ModuleType) or cls in parts.ATOMS else 1 if cls is FunctionType else 2
