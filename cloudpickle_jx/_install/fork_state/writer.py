"""Writes a worker's state: one dump for each variable that may fail, all of them sharing one memo."""

from __future__ import annotations

import abc
import collections.abc
import functools
import itertools
import os
import sys
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import IO, Any, Callable

from cloudpickle_jx._core.standins import Reduced, Reducer, Reduction, call
from cloudpickle_jx._install import messages, registry
from cloudpickle_jx._install.fork_state import caches, definitions, missing, parts, reader, remade
from cloudpickle_jx._install.fork_state.importing import Outline
from cloudpickle_jx._install.fork_state.library_attributes import library_attributes
from cloudpickle_jx._install.fork_state.library_globals import find_library_globals, named_submodules
from cloudpickle_jx._install.fork_state.modules import Modules
from cloudpickle_jx._install.fork_state.pickler import Pickler
from cloudpickle_jx._install.fork_state.resources import Resources
from cloudpickle_jx._install.fork_state.spares import spare_of
from cloudpickle_jx._install.fork_state.variables import Variable, Variables
from cloudpickle_jx._install.worker import Bootstrap
from cloudpickle_jx._reducers.virtual_bases import registered_with
from cloudpickle_jx.errors import RefusedError, type_name

#: Pickle asks reducer_override about every other type.
_CONTAINERS = (list, tuple, dict, set, frozenset, bytearray)
#: The paths of the globals that an earlier worker was to warn of.
_reported: set[str] = set()


class Writer(Pickler):
    """For one new worker of `package`, which is multiprocessing or a copy of it."""

    def __init__(self, file: IO[bytes], package: str) -> None:
        self.dispatch_table = messages.table_with(
            sys.modules[f"{package}.reduction"].ForkingPickler._extra_reducers
        )
        modules = Modules()
        super().__init__(file, modules, find_library_globals(modules))
        self.resources = Resources(package)
        self.resources.reducers.update(registry.inheritance_reducers())
        # The worker has loaded one already, and each process holds another.
        self.resources.reducers[Bootstrap] = lambda bootstrap: (Bootstrap, ())
        self._variables = Variables(modules)

    def write(self, process: Any) -> None:
        """A variable that cannot be pickled is left out. A process that cannot be raises the error."""
        self._process = process
        self.dump(self._outline())
        # A global may hold a Java singleton, or an object of a class that reads a setting as it starts.
        for state in registry.inherited_states(of_runtimes=True):
            self._try(call(reader.State, state, True))
        self._write_variables()
        record = call(reader.Process, process)
        # An argument that cannot be pickled raises the error. An attribute of one is left out.
        if error := self._try_hard(
            Variable("", None, "process", process), functools.partial(self._try, record)
        ):
            raise error
        self._write_states(
            itertools.chain(registry.inherited_states(of_runtimes=False), library_attributes(self._variables))
        )
        self._write_states(self._states_of_definitions())
        self._write_states(self.resources.fork_handlers())
        self.dump(reader.End(self._variables.unnamed(), named_submodules(self._variables)))

    def _outline(self) -> Outline:
        modules, identity = self._modules, ("__file__", "__package__", "__path__")
        attributes = {
            name: {key: _plain(vars(module)[key]) for key in identity if key in vars(module)}
            for name, module in modules.by_name.items()
        }
        imported = [name for name in modules.by_name if name in modules.imported]
        spares = {name: spare_of(name, modules, self._library_globals) for name in imported}
        names = {name: list(vars(module)) for name, module in modules.by_name.items()}
        return Outline(attributes, spares, names, dict(os.environ))

    def _write_states(self, states: Iterator[Callable[[], Any]]) -> None:
        self._write_variables()
        for state in states:
            # Without it, a library is as its import leaves it.
            self._try(call(reader.State, state))
        self._write_variables()

    def _states_of_definitions(self) -> Iterator[Callable[[], Any]]:
        for cls in list(self._variables.classes):
            virtual = registered_with(cls) if issubclass(type(cls), abc.ABCMeta) else []  # type: ignore[arg-type]
            yield functools.partial(definitions.settle_class, cls, list(vars(cls)), virtual)
        for cached in list(self._caches.values()):
            if self._variables.is_named(cached.__module__, cached.__name__):
                yield functools.partial(caches.fill, cached, caches.entries_of(cached))

    def _write_variables(self) -> None:
        for variables in self._variables.to_send():
            simple: list[Variable] = []
            others: list[Variable] = []
            for each in variables:
                (simple if self._loads_whole(each.value) else others).append(each)
            # One dump for many is several times faster.
            if self._try([call(reader.assign, *each[:3], self._value_of(each)) for each in simple]):
                others = variables
            for each in others:
                self._write_variable(each)

    def _loads_whole(self, value: Any) -> bool:
        """Whether a load that fails cannot leave it half made, so that it needs no `Next`."""
        cls = type(value)
        if issubclass(cls, type):
            return self._modules.module_of(value) in self._modules.imported
        if cls is FunctionType:
            return definitions.is_stateless(value)
        return cls is ModuleType or parts.is_small_and_plain(value)

    def _value_of(self, variable: Variable) -> Any:
        value = variable.value
        is_librarys = type(value) in _CONTAINERS and id(value) in self._library_globals
        return Reduced(self._library_globals[id(value)]) if is_librarys else value

    def _write_variable(self, variable: Variable) -> None:
        value = self._value_of(variable)
        error = self._try_hard(variable, functools.partial(self._try_assignment, variable, value))
        if error is not None:
            substitute = self._substitute(variable, value, variable.steps, error)
            if issubclass(type(value), type) or substitute[0] is remade.remade_or_missing:
                self._replaced[id(value)] = value, substitute  # For its instances, and its other names.
            self._try_assignment(variable, value if id(value) in self._replaced else Reduced(substitute))

    def _try_assignment(self, variable: Variable, value: Any) -> Exception | None:
        place = variable[:3]
        if type(value) not in parts.ATOMS:
            self._try(reader.Next(parts.spell(variable.module, variable.steps), *place))
        return self._try(call(reader.assign, *place, value))

    def _is_own(self, obj: Any) -> bool:
        return obj is self._process or self._modules.is_own(obj)

    def _try_hard(self, variable: Variable, attempt: Callable[[], Exception | None]) -> Exception | None:
        error = attempt()
        # Another thread may have changed a dict half-way, as when a pool replaces a worker.
        if error is not None and (self._replace_faulty_parts(variable) or type(error) is RuntimeError):
            error = attempt()
        return error

    def _replace_faulty_parts(self, variable: Variable) -> bool:
        count = len(self._replaced)
        for part, way in parts.opaque_parts(variable.value, variable.steps, self._is_own):
            # A part that can be pickled stays in the memo, so it is not written twice.
            if part is not variable.value and (error := self._try(call(reader.Part, part))) is not None:
                steps = way()
                if not _is_too_deep(error) and (variable.module or _is_inside_argument(steps)):
                    self._replaced[id(part)] = part, self._substitute(variable, part, steps, error)
        return len(self._replaced) > count

    def _substitute(
        self, variable: Variable, obj: Any, steps: tuple[missing.Step, ...], error: Exception
    ) -> Reduction:
        """What the worker gets for an object that cannot be pickled."""
        place = parts.spell(variable.module, steps).lstrip(".")
        culprit, reason, path = type_name(type(obj)), str(error), place
        if isinstance(error, RefusedError) and error.culprit:
            path, reason = path + error.path.removeprefix("obj"), error.reason
            culprit = culprit if _is_too_deep(error) else error.culprit
        if not self._can_be_remade(variable, obj, error):
            return missing.Missing, (culprit, reason, path)
        reports = place not in _reported
        _reported.add(place)
        return remade.remade_or_missing, (
            variable.module,
            steps,
            type_name(type(obj)),
            reports,
            culprit,
            reason,
            path,
        )

    def _can_be_remade(self, variable: Variable, obj: Any, error: Exception) -> bool:
        """Whether the object that the worker's import makes in the same place may stand for it."""
        return (
            variable.module in self._modules.imported
            and not self._variables.is_assigned(variable)
            and (issubclass(type(obj), type) or parts.is_opaque(obj, self._modules.is_own))
            # A new iterator would start over, and new shared memory would be shared with nobody.
            and not issubclass(type(obj), collections.abc.Iterator)
            and not _is_shared(error)
        )

    def _note_function(self, function: FunctionType) -> None:
        self._variables.note_function(function)

    def _note_class(self, cls: type) -> None:
        self._variables.note_class(cls)

    def _reducer_for(self, cls: type) -> Reducer | None:
        return self.resources.reducer_for(cls) or super()._reducer_for(cls)


def _is_inside_argument(steps: tuple[missing.Step, ...]) -> bool:
    """The first two steps lead to the process and to its `_target`, `_args` or an attribute of its own."""
    return steps[1][1] not in ("_target", "_args", "_kwargs") or any(move is getattr for move, _ in steps[2:])


def _is_too_deep(error: Exception | None) -> bool:
    return error is not None and type(error.__cause__) is RecursionError


def _is_shared(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, missing.UnshareableError):
        error = error.__cause__
    return error is not None


def _plain(value: Any) -> Any:
    """A package's `__path__` may be of a class of the import system's."""
    return value if value is None or type(value) is str else list(value)
