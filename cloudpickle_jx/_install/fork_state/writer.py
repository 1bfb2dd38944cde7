"""Writes a worker's state: one dump for each variable that may fail, all of them sharing one memo."""

from __future__ import annotations

import abc
import collections.abc
import enum
import functools
import os
import sys
from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any, Callable

from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.standins import Reduced, Reducer, Reduction, call
from cloudpickle_jx._install import messages, program, registry, start_failure, worker
from cloudpickle_jx._install.fork_state import caches, libraries, missing, objects, parts, reader
from cloudpickle_jx._install.fork_state.fallback import fallback_for
from cloudpickle_jx._install.fork_state.modules import Modules, callables_in, is_stateless
from cloudpickle_jx._install.fork_state.pickler import Pickler
from cloudpickle_jx._install.fork_state.resources import Resources
from cloudpickle_jx._install.fork_state.variables import Variable, Variables, is_small_and_plain
from cloudpickle_jx._reducers.virtual_bases import registered_with
from cloudpickle_jx.errors import RefusedError, type_name

#: The paths of the globals of which an earlier worker was to warn.
_reported: set[str] = set()
_GENERIC_CODE: Any = functools.singledispatch(len).__code__  # type: ignore[attr-defined]
_IDENTITY: tuple[str, ...] = ("__file__", "__package__")


class Writer(Pickler):
    """For one new worker of `package`, which is multiprocessing or a copy of it."""

    def __init__(self, package: str, process: Any) -> None:
        stock = sys.modules[f"{package}.reduction"].ForkingPickler
        self.dispatch_table = messages.table_with(stock._extra_reducers)
        modules = Modules()
        super().__init__(modules, libraries.imported_objects(modules))
        self._package, self._process, self._variables = package, process, Variables(modules)
        self.resources = Resources(package)
        self._reducers.update(registry.inheritance_reducers())
        # The worker has loaded one already, and each process holds another.
        self._reducers[worker.Bootstrap] = lambda bootstrap: (worker.Bootstrap, ())
        self._reducers[caches.Cached] = self._reduce_cached
        #: By id: the caches that were written empty.
        self._caches: dict[int, Any] = {}

    def write(self) -> tuple[bytes, list[str]]:
        """A variable that cannot be pickled is left out. A process that cannot be raises the error."""
        self._write("", start_failure.channels_of(self._process))
        # A global may hold a Java singleton, or an object of a class that reads a setting as it starts.
        java_states = registry.inherited_states(of_runtimes=True)
        for step in (
            functools.partial(reader.import_program, self._outline()),
            worker.finish_setup,
            *java_states,
        ):
            self._write(reader.STEP, step)
        self._write_variables()
        if error := self._write_in_part(reader.PROCESS, self._process, Variable("", None, "", self._process)):
            raise error
        self._write_states(registry.inherited_states(of_runtimes=False))
        self._write_states(libraries.states(self._variables))
        self._write_states(self._states_of_definitions())
        self._write_states(self.resources.fork_handlers())
        self._write_states(self._states_of_modules())
        # This pickler is freed only by a later collection, and would hold its file until then.
        with self._file:
            return self._file.getvalue(), self._labels

    def _outline(self) -> reader.Outline:
        modules = self._modules
        empty = {name: _identity_of(module) for name, module in modules.by_name.items()}
        fallbacks = {
            name: fallback_for(name, modules, self._replaced) for name in empty if name in modules.imported
        }
        folder = sys.modules[f"{self._package}.process"].ORIGINAL_DIR
        return reader.Outline(empty, fallbacks, dict(os.environ), folder, program.began)

    def _write_states(self, states: Iterable[Callable[[], Any]]) -> None:
        """Whatever is written may bring up functions, and those may name more variables."""
        self._write_variables()
        for state in states:
            self._write(reader.STATE, state)

    def _states_of_definitions(self) -> Iterator[Callable[[], Any]]:
        for cls in list(self._variables.classes.values()):
            virtual = registered_with(cls) if issubclass(type(cls), abc.ABCMeta) else []  # type: ignore[arg-type]
            yield functools.partial(reader.settle_class, cls, list(vars(cls)), virtual)
            for member in cls.__members__.values() if issubclass(cls, enum.Enum) else ():
                # Enum's own attributes begin and end with an underscore.
                own = {name: each for name, each in vars(member).items() if not name[0] == name[-1] == "_"}
                yield from [functools.partial(objects.update_attributes, member, own)] if own else ()
        for module in self._modules.by_name.values():
            for generic in filter(_is_generic, own_attributes(module).values()):
                yield from (
                    functools.partial(reader.register, generic, *each) for each in generic.registry.items()
                )
        for cached in list(self._caches.values()):
            if self._variables.is_named(cached.__module__, cached.__name__):
                yield functools.partial(caches.fill, cached, caches.entries_of(cached))

    def _states_of_modules(self) -> Iterator[Callable[[], Any]]:
        for module in self._modules.by_name.values():
            unsent = [each.name for each in self._variables.waiting if each.owner is module]
            yield functools.partial(reader.settle_module, module, list(vars(module)), unsent)

    def _write_variables(self) -> None:
        for due in self._variables.to_send():
            variables = [each for each in due if not self._is_in_place(each)]
            # One dump for many is several times faster. And a class's hooks may use these as it loads.
            simple = {id(each): self._assignment(each) for each in variables if _is_simple(each.value)}
            has_failed = self._write("a global", list(simple.values()))
            for each in variables:
                if has_failed or id(each) not in simple:
                    self._write_variable(each)

    def _is_in_place(self, variable: Variable) -> bool:
        """Whether it is a function or a property that the worker's import makes, in this very place."""
        held = callables_in(variable.value)
        return bool(held) and all(
            type(each) is FunctionType
            and self._modules.is_made_by_import(each)
            and (self._modules.module_of(each), each.__qualname__) == (variable.module, variable.qualname)
            and not self._is_assigned(variable)
            for each in held
        )

    def _is_assigned(self, variable: Variable) -> bool:
        """Whether the program's code may have bound it again, after its module's top level."""
        return (id(variable.owner), variable.name) in self._variables.assigned

    def _assignment(self, variable: Variable) -> Any:
        _, owner, name, value = variable
        # Pickle does not ask `reducer_override` about these.
        if id(value) in self._replaced and type(value) in (list, tuple, dict, set, frozenset, bytearray):
            value = Reduced(self._replaced[id(value)])
        return call(reader.assign, owner, name, value)

    def _write_variable(self, variable: Variable) -> None:
        path = f"{variable.module}.{variable.qualname}"
        if error := self._write_in_part(path, self._assignment(variable), variable):
            self._replaced[id(variable.value)] = self._substitute(variable, variable.value, (), error)
            self._write(path, self._assignment(variable))

    def _write_in_part(self, label: str, record: Any, variable: Variable) -> Exception | None:
        """Writes a record that holds the variable's value, without the parts that cannot be pickled."""
        error, count = self._write(label, record), len(self._replaced)
        for part, steps in parts.opaque_parts(variable.value, self._is_own) if error else ():
            # A part that can be pickled stays in the memo, so it is not written twice.
            if steps and not _is_argument(variable, steps) and (fault := self._write("a global", part)):
                self._replaced[id(part)] = self._substitute(variable, part, steps, fault)
        # Another thread may have changed a dict half-way, as when a pool replaces a worker.
        is_worth_a_try = len(self._replaced) > count or type(error) is RuntimeError
        return self._write(label, record) if is_worth_a_try else error

    def _is_own(self, obj: Any) -> bool:
        return obj is self._process or self._modules.is_own(obj)

    def _substitute(self, variable: Variable, obj: Any, steps: parts.Steps, error: Exception) -> Reduction:
        """What the worker gets for an object that cannot be pickled."""
        names = variable.qualname.split(".") if variable.module else []
        steps = (*((getattr, name) for name in names), *steps)
        place, kind = (variable.module or "process") + parts.spell(steps), type_name(type(obj))
        if isinstance(error.__cause__ or error, missing.UnshareableError):
            return missing.Missing, (place, kind, *(error.__cause__ or error).args)
        refusal = place, kind, str(error), missing.MAKE_IT_THERE
        if isinstance(error, RefusedError) and error.culprit:
            culprit = kind if type(error.__cause__) is RecursionError else error.culprit
            refusal = place + error.path.removeprefix("obj"), culprit, error.reason, missing.MAKE_IT_THERE
        can_be_made_again = (
            variable.module in self._modules.imported
            and not self._is_assigned(variable)
            and (issubclass(type(obj), type) or parts.parts_of(obj, self._modules.is_own) is None)
            # A new iterator would start over, and a new set would lack what has been added.
            and not issubclass(type(obj), (collections.abc.Iterator, set, frozenset))
        )
        if not can_be_made_again:
            return missing.Missing, refusal
        report = None if place in _reported else place
        _reported.add(place)
        return reader.made_by_import, (variable.module, steps, kind, report, refusal)

    def _reducer_for(self, cls: type) -> Reducer | None:
        return self.resources.reducer_for(cls) or super()._reducer_for(cls)

    def _reduce_function(self, function: FunctionType) -> Reduction:
        self._variables.note_function(function)
        return super()._reduce_function(function)

    def _reduce_class(self, cls: Any) -> Reduction:
        self._variables.note_class(cls)
        return super()._reduce_class(cls)

    def _reduce_cached(self, cached: Any) -> Reduction:
        function = cached.__wrapped__
        if type(function) is FunctionType and self._modules.is_own(function):
            self._variables.note_function(function)
            if cached.cache_info().currsize:
                self._caches[id(cached)] = cached
                return caches.reduce_empty(cached)
        return NotImplemented


def _is_generic(value: Any) -> bool:
    """Whether it is a `singledispatch` function, to which other modules may have added implementations."""
    return type(value) is FunctionType and value.__code__ is _GENERIC_CODE


def _is_simple(value: Any) -> bool:
    cls = type(value)
    return cls is ModuleType or (is_stateless(value) if cls is FunctionType else is_small_and_plain(value))


def _is_argument(variable: Variable, steps: parts.Steps) -> bool:
    """Whether these lead to a process's target or to an argument, which it cannot do without."""
    is_in_call = not variable.module and steps[0][1] in ("_target", "_args", "_kwargs")
    return is_in_call and all(move is not getattr for move, _ in steps[1:])


def _identity_of(module: ModuleType) -> dict[str, Any]:
    found = {name: value for name, value in vars(module).copy().items() if name in _IDENTITY}
    # A package's `__path__` may be of a class of the import system's.
    return {**found, "__path__": list(module.__path__)} if "__path__" in vars(module) else found
