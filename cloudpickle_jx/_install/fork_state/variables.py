"""Chooses the globals and class attributes that a worker is sent."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from cloudpickle_jx._install.fork_state import definitions, parts
from cloudpickle_jx._install.fork_state.mentions import mentions_of
from cloudpickle_jx._install.fork_state.missing import Step
from cloudpickle_jx._install.fork_state.modules import Modules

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

    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        #: Every global and attribute that the program's functions spell out.
        self.named: set[str] = set()
        #: By the id of a module or class, and a name in it that the program's code assigns: that owner.
        self.assigned: dict[tuple[int, str], Any] = {}
        #: The program's classes so far.
        self.classes: list[type] = []
        self._wholly_named: set[str] = set()
        self._seen: set[int] = set()
        self._waiting: list[Variable] = []
        self._ready: list[Variable] = []
        for name, module in modules.by_name.items():
            for key, value in definitions.globals_of(module).items():
                self._add(Variable(name, None, key, value))
        self._ready.sort(key=_rank)
        for code, namespace in _running_code():
            if id(namespace) in modules.name_by_globals:
                self._note_assignments(code, namespace)

    def note_function(self, function: FunctionType) -> None:
        if id(function) in self._seen:
            return
        self._seen.add(id(function))
        # A library's decorator goes by name, with the program's function inside it.
        if type(wrapped := vars(function).get("__wrapped__")) is FunctionType:
            self.note_function(wrapped)
        if (module := self.modules.module_of(function)) is None:
            return
        self._note_assignments(function.__code__, function.__globals__)
        names, words, _ = mentions_of(function.__code__)
        self.named.update(names, words)
        if not _REACH_OWN_GLOBALS.isdisjoint(names):
            self._wholly_named.add(module)
        if not _REACH_ATTRIBUTES.isdisjoint(names):
            values = (function.__globals__.get(name, sys.modules.get(name)) for name in names)
            self._wholly_named.update(each.__name__ for each in values if type(each) is ModuleType)

    def _note_assignments(self, code: CodeType, namespace: dict[str, Any]) -> None:
        for *way, name in mentions_of(code).assigned:
            if way:
                owner = namespace.get(way[0], sys.modules.get(way[0]))
                owner = definitions.find(owner, ".".join(way[1:])) if way[1:] else owner
            else:
                owner = self.modules.by_name[self.modules.name_by_globals[id(namespace)]]
            if issubclass(type(owner), (ModuleType, type)):
                self.assigned[id(owner), name] = owner

    def note_class(self, cls: type) -> None:
        module = self.modules.module_of(cls)
        if module is None or id(cls) in self._seen:
            return
        self._seen.add(id(cls))
        self.classes.append(cls)
        for name, value in definitions.attributes_of(cls, self.modules.is_own).items():
            self._add(Variable(module, cls, name, value))

    def is_named(self, module: str, name: str) -> bool:
        return name in self.named or module in self._wholly_named

    def is_assigned(self, variable: Variable) -> bool:
        """Whether the program's code may have bound it again, after its module's top level."""
        owner = self.modules.by_name[variable.module] if variable.owner is None else variable.owner
        return (id(owner), variable.name) in self.assigned

    def to_send(self) -> Iterator[list[Variable]]:
        """Sending some may bring up functions, and so make more of them due."""
        while True:
            waiting, self._waiting = self._waiting, []
            for variable in waiting:
                is_named = self.is_named(variable.module, variable.name)
                (self._ready if is_named else self._waiting).append(variable)
            ready, self._ready = self._ready, []
            if not ready:
                return
            yield [variable for variable in ready if not self._is_in_place(variable)]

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
        is_due = is_public_attribute or functions or definitions.is_definition(value)
        (self._ready if is_due or parts.is_small_and_plain(value) else self._waiting).append(variable)

    def _is_in_place(self, variable: Variable) -> bool:
        module, owner, name, value = variable
        functions = definitions.functions_in(value)
        path = name if owner is None else f"{owner.__qualname__}.{name}"
        return bool(functions) and all(
            each.__qualname__ == path
            and self.modules.module_of(each) == module
            and self.modules.is_made_by_import(each)
            and not self.is_assigned(variable)
            for each in functions
        )


def _running_code() -> list[tuple[CodeType, dict[str, Any]]]:
    """With its globals. The script's top level runs in another thread when a pool replaces a worker."""
    # No variable here may hold this thread's frames: that cycle would keep the worker's whole pickle alive.
    stacks = map(traceback.walk_stack, sys._current_frames().values())
    return [(frame.f_code, frame.f_globals) for stack in stacks for frame, _ in stack]


def _rank(variable: Variable) -> int:
    """What a class's hooks may use while its instances load comes before them."""
    cls = type(variable.value)
    return 0 if issubclass(cls, ModuleType) or cls in parts.ATOMS else 1 if cls is FunctionType else 2
