"""Chooses the globals and class attributes that a worker is sent.

Definitions and small data always are. Any other value, which may be huge, is sent only if a function of
the program names it.
"""

from __future__ import annotations

import dis
import enum
import functools
import sys
import traceback
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._install import program
from cloudpickle_jx._install.fork_state.modules import ATOMS, Modules, callables_in, is_definition

#: Code that uses one of these may reach any global of its own module, or of a module that it names.
_REACH_OWN_GLOBALS = frozenset({"globals", "eval", "exec", "modules"})
_REACH_ATTRIBUTES = frozenset({"getattr", "vars", "__dict__", "attrgetter", "getmembers"})
_SET_BY_IMPORT = ("__name__", "__file__", "__cached__", "__package__", "__annotate__", "__all__")
_STORES = frozenset({dis.opmap["STORE_ATTR"], dis.opmap["STORE_GLOBAL"]})
_SMALL_BYTES = 1 << 16


class Variable(NamedTuple):
    module: str
    #: The module itself, or a class in it.
    owner: Any
    name: str
    value: Any

    @property
    def qualname(self) -> str:
        return self.name if type(self.owner) is ModuleType else f"{self.owner.__qualname__}.{self.name}"


class Variables:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        #: Every global and attribute that the program's functions spell out.
        self.named: set[str] = set()
        #: By the id of a module or class, and a name in it that the program's code assigns: that owner.
        self.assigned: dict[tuple[int, str], Any] = {}
        #: By id: the program's classes that have come up.
        self.classes: dict[int, type] = {}
        #: Those that no function has named so far.
        self.waiting: list[Variable] = []
        self._ready: list[Variable] = []
        self._wholly_named: set[str] = set()
        for name, module in modules.by_name.items():
            for key, value in globals_of(module).items():
                self._add(Variable(name, module, key, value))
        for code, namespace in _running_code():
            if id(namespace) in modules.name_by_globals:
                self._note_assignments(code, namespace)

    def note_function(self, function: FunctionType) -> None:
        if (module := self.modules.module_of(function)) is None:
            return
        self._note_assignments(function.__code__, function.__globals__)
        names, words, _ = _mentions(function.__code__)
        self.named.update(names, words)
        if not _REACH_OWN_GLOBALS.isdisjoint(names):
            self._wholly_named.add(module)
        if not _REACH_ATTRIBUTES.isdisjoint(names):
            values = (function.__globals__.get(name, sys.modules.get(name)) for name in names)
            self._wholly_named.update(each.__name__ for each in values if type(each) is ModuleType)

    def _note_assignments(self, code: CodeType, namespace: dict[str, Any]) -> None:
        for *way, name in _mentions(code)[2]:
            owner: Any = self.modules.by_name[self.modules.name_by_globals[id(namespace)]]
            if way:
                first = namespace.get(way[0], sys.modules.get(way[0]))
                owner = functools.reduce(program.find, way[1:], first)
            if issubclass(type(owner), (ModuleType, type)):
                self.assigned[id(owner), name] = owner

    def note_class(self, cls: type) -> None:
        if id(cls) not in self.classes and (module := self.modules.module_of(cls)) is not None:
            self.classes[id(cls)] = cls
            for name, value in attributes_of(cls, self.modules).items():
                self._add(Variable(module, cls, name, value))

    def is_named(self, module: str, name: str) -> bool:
        return name in self.named or module in self._wholly_named

    def to_send(self) -> Iterator[list[Variable]]:
        """Sending some may bring up functions, and so make more of them due."""
        while True:
            waiting, self.waiting = self.waiting, []
            for each in waiting:
                (self._ready if self.is_named(each.module, each.name) else self.waiting).append(each)
            ready, self._ready = self._ready, []
            if not ready:
                return
            yield ready

    def _add(self, variable: Variable) -> None:
        held = callables_in(variable.value)
        for each in held:
            # A library's decorator goes by name, with the program's function inside it.
            for function in _unwrapped(each):
                self.note_function(function)
        # Libraries read the public attributes of classes.
        is_public = type(variable.owner) is not ModuleType and not variable.name.startswith("_")
        is_due = held or is_public or is_small_and_plain(variable.value)
        (self._ready if is_due else self.waiting).append(variable)


def _unwrapped(callable_: Any) -> list[FunctionType]:
    found: list[FunctionType] = []
    while type(callable_) is FunctionType and callable_ not in found:
        found.append(callable_)
        callable_ = vars(callable_).get("__wrapped__")
    return found


def globals_of(module: ModuleType) -> dict[str, Any]:
    """Those that the program has bound, such as `__version__`, and not the import system."""
    return {
        name: value
        for name, value in own_attributes(module).items()
        if not _is_dunder(name)
        or (name not in _SET_BY_IMPORT and type(value) in (str, int, tuple, FunctionType))
    }


def attributes_of(cls: type, modules: Modules) -> dict[str, Any]:
    """Those that the program has bound, and not Python or a metaclass, which make theirs with the class."""

    def is_bound(name: str, value: Any) -> bool:
        if issubclass(cls, enum.Enum) and (name in cls.__members__ or name[0] == name[-1] == "_" != name[1]):
            return False
        held = callables_in(value)
        if any(type(each) is FunctionType for each in held):
            return any(map(modules.is_own, held))
        if _is_dunder(name) or name in ("_abc_impl", "_fields_"):
            return False
        return not hasattr(type(value), "__get__") or modules.is_own(value) or any(map(is_definition, held))

    return {name: value for name, value in own_attributes(cls).items() if is_bound(name, value)}


def _is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_small_and_plain(value: Any) -> bool:
    """Whether it is a little data of built-in types, which costs nothing to send."""
    pending, size = [value], 0
    for each in pending:
        cls = type(each)
        if cls not in ATOMS and cls not in (list, tuple, set, frozenset, dict):
            return False
        size += sys.getsizeof(each)
        if size > _SMALL_BYTES:
            return False
        if cls not in ATOMS:
            pending += [*each, *each.values()] if cls is dict else each
    return True


def _running_code() -> list[tuple[CodeType, dict[str, Any]]]:
    """With its globals. The script's top level runs in another thread when a pool replaces a worker."""
    # No variable here may hold this thread's frames: that cycle would keep the worker's whole pickle alive.
    stacks = map(traceback.walk_stack, sys._current_frames().values())
    return [(frame.f_code, frame.f_globals) for stack in stacks for frame, _ in stack]


@functools.lru_cache(maxsize=1 << 15)
def _mentions(code: CodeType) -> tuple[set[str], set[str], list[tuple[str, ...]]]:
    """Its globals and attributes, the words in its strings, and what it assigns. Nested code counts too."""
    names, words, assigned = set(code.co_names), set(), list(_assigned(code))
    constants = list(code.co_consts)
    for constant in constants:
        if type(constant) is CodeType:
            inner_names, inner_words, inner_assigned = _mentions(constant)
            names |= inner_names
            words |= inner_words
            assigned += inner_assigned
        elif type(constant) is str:
            words.update(constant.split("."))
        elif type(constant) in (tuple, frozenset):
            constants += constant
    return names, words, assigned


def _assigned(code: CodeType) -> Iterator[tuple[str, ...]]:
    """Such as ("a", "b", "c") for `a.b.c = 1`, and ("a",) for the assignment of a global."""
    if _STORES.isdisjoint(code.co_code[::2]):
        return  # Taking code apart is slow.
    path: tuple[str, ...] = ()
    for instruction in dis.get_instructions(code):
        operation, name = instruction.opname, instruction.argval
        if operation in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF") or "LOAD_FAST" in operation:
            path = (name[-1] if type(name) is tuple else name,)  # One instruction may load two locals.
        elif operation == "LOAD_ATTR" and path:
            path += (name,)
        elif operation != "EXTENDED_ARG":
            if operation == "STORE_GLOBAL":
                yield (name,)
            elif operation == "STORE_ATTR" and path:
                yield (*path, name)
            path = ()
