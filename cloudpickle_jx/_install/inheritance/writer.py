"""Writes what a worker inherits: one dump for each variable, all of them sharing one memo."""

from __future__ import annotations

import abc
import ctypes
import functools
import itertools
import operator
import os
import sys
from collections.abc import Iterator
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import IO, Any, Callable

from cloudpickle_jx._core.standins import Reduced, Reducer, Reduction, call
from cloudpickle_jx._core.tracing import paths
from cloudpickle_jx._install import messages, program, registry
from cloudpickle_jx._install.inheritance import (
    appearance,
    caches,
    definitions,
    instances,
    missing,
    nesting,
    parts,
    process_objects,
    reader,
)
from cloudpickle_jx._install.inheritance.imports import find_imported_globals, named_submodules
from cloudpickle_jx._install.inheritance.library_attributes import library_attributes, reduce_displaced
from cloudpickle_jx._install.inheritance.resources import Resources
from cloudpickle_jx._install.inheritance.variables import Variable, Variables
from cloudpickle_jx._reducers.virtual_bases import registered_with
from cloudpickle_jx.errors import RefusedError, type_name

_CONTAINERS = (list, tuple, dict, set, frozenset, bytearray)


class _Destination(messages.WorkerDestination):
    def module_travels_by_name(self, module: ModuleType) -> bool:
        return not program.is_being_imported(module) and super().module_travels_by_name(module)


class Writer(messages.Pickler):
    """For one new worker of `package`, which is multiprocessing or a copy of it."""

    _jx_destination = _Destination

    def __init__(self, file: IO[bytes], package: str, main_only: bool) -> None:
        self.dispatch_table = messages.table_with(
            sys.modules[f"{package}.reduction"].ForkingPickler._extra_reducers
        )
        super().__init__(file)
        self.resources = Resources(package)
        self.resources.reducers.update(registry.inheritance_reducers())
        self._variables = Variables(
            {"__main__": sys.modules["__main__"]} if main_only else program.own_modules()
        )
        self._states = () if main_only else registry.inherited_states()
        self._reducers: dict[type, Reducer | None] = {}
        self._cells: dict[int, definitions.Cell] = {}
        #: By id: (an object, which keeps the id taken, and the reduction that is written in its place).
        self._replaced: dict[int, tuple[Any, Reduction]] = {}
        self._caches: dict[int, Any] = {}
        self._main_only = main_only
        self._imported_globals = find_imported_globals(self._variables)

    def write(self, process: Any) -> None:
        """A variable that cannot be pickled is left out. A process that cannot be raises the error."""
        self._process = process
        self.dump(self._outline())
        self._write_variables()
        self._write_process(process)
        for state in itertools.chain(
            self._states, () if self._main_only else library_attributes(self._variables)
        ):
            # Without it, a library is as its import leaves it.
            self._try(call(reader.State, state))
        self._write_variables()
        for state in self._states_of_definitions():
            self._try(call(reader.State, state))
        self._write_variables()
        for handler in self.resources.fork_handlers():
            self._try(call(reader.State, handler))
        self.dump(reader.End(self._variables.unnamed(), named_submodules(self._variables)))

    def _outline(self) -> reader.Outline:
        variables = self._variables
        identity = "__file__", "__package__", "__path__"
        modules = {
            name: {key: _plain(vars(module)[key]) for key in identity if key in vars(module)}
            for name, module in variables.modules.items()
        }
        spec = getattr(sys.modules["__main__"], "__spec__", None)
        names = {name: list(vars(module)) for name, module in variables.modules.items()}
        script = program.guarded_script()
        return reader.Outline(
            modules, variables.imported, names, script, spec and spec.name, dict(os.environ)
        )

    def _write_variables(self) -> None:
        for variable in self._variables.to_send():
            value = variable.value
            # Pickle asks reducer_override about every other type.
            if type(value) in _CONTAINERS and id(value) in self._imported_globals:
                value = Reduced(self._imported_globals[id(value)])
            error = self._try_hard(variable, functools.partial(self._try_assignment, variable, value))
            if error is not None:
                substitute = self._missing(variable, value, variable.steps, error)
                if issubclass(type(value), type):
                    self._replaced[id(value)] = value, substitute  # For the sake of its instances.
                self._try_assignment(variable, Reduced(substitute))

    def _write_process(self, process: Any) -> None:
        """An argument that cannot be pickled raises the error. An attribute of one is left out."""
        record = call(reader.Process, process)
        variable = Variable("", None, "process", process)
        if (error := self._try_hard(variable, functools.partial(self._try, record))) is not None:
            raise error

    def _states_of_definitions(self) -> Iterator[Callable[[], Any]]:
        for cls in list(self._variables.classes):
            virtual = registered_with(cls) if issubclass(type(cls), abc.ABCMeta) else []  # type: ignore[arg-type]
            yield functools.partial(definitions.settle_class, cls, list(vars(cls)), virtual)
        for cached in list(self._caches.values()):
            if self._variables.is_named(cached.__module__, cached.__name__):
                yield functools.partial(caches.fill, cached, caches.entries_of(cached))

    def _is_own(self, obj: Any) -> bool:
        return obj is self._process or self._variables.is_own(obj)

    def _try_hard(self, variable: Variable, attempt: Callable[[], Exception | None]) -> Exception | None:
        error = attempt()
        # Another thread may have changed a dict half-way, as when a pool replaces a worker.
        if error is not None and (self._replace_faulty_parts(variable) or type(error) is RuntimeError):
            error = attempt()
        if _is_too_deep(error):
            reached = self._reachable(variable.value)
            empty, ordered = nesting.flatten([*filter(self._is_own, reached), variable.value], self._is_own)
            empty = {key: each for key, each in empty.items() if key not in self._replaced}
            self._replaced.update(empty)
            if self._try(call(reader.Part, ordered)) is None:
                error = attempt()
            for key in empty:
                del self._replaced[key]
        return error

    def _reachable(self, root: Any) -> list[Any]:
        with self._jx_survey(root):
            return list(paths.reachable(root, self).values())

    def _try_assignment(self, variable: Variable, value: Any) -> Exception | None:
        place = variable[:3]
        if type(value) not in parts.ATOMS:
            self._try(reader.Next(parts.spell(variable.module, variable.steps), *place))
        return self._try(call(reader.assign, *place, value))

    def _try(self, obj: Any) -> Exception | None:
        try:
            self.dump(obj)
        except Exception as error:
            return error
        return None

    def _replace_faulty_parts(self, variable: Variable) -> bool:
        count = len(self._replaced)
        for part, way in parts.opaque_parts(variable.value, variable.steps, self._is_own):
            # A part that can be pickled stays in the memo, so it is not written twice.
            if part is not variable.value and (error := self._try(call(reader.Part, part))) is not None:
                steps = way()
                if not _is_too_deep(error) and (variable.module or _is_inside_argument(steps)):
                    self._replaced[id(part)] = part, self._missing(variable, part, steps, error)
        return len(self._replaced) > count

    def _missing(
        self, variable: Variable, obj: Any, steps: tuple[missing.Step, ...], error: Exception
    ) -> Any:
        path, culprit, reason = (
            parts.spell(variable.module, steps).lstrip("."),
            type_name(type(obj)),
            str(error),
        )
        if isinstance(error, RefusedError) and error.culprit:
            path, reason = path + error.path.removeprefix("obj"), error.reason
            culprit = culprit if _is_too_deep(error) else error.culprit
        # Shared memory or a lock that the worker made for itself would be a private copy.
        is_stale = _is_shared(error) or steps[0][1] in self._variables.rebound or not variable.module
        holds_data = not issubclass(type(obj), type) and not parts.is_opaque(obj, self._variables.is_own)
        looks = None if is_stale or holds_data else appearance.appearance_of(obj)
        place = (variable.module, steps) if looks else ("", ())
        return appearance.remade_or_missing, (*place, looks, culprit, reason, path)

    def reducer_override(self, obj: Any) -> Any:
        if id(obj) in self._replaced:
            return self._replaced[id(obj)][1]
        if id(obj) in self._imported_globals:
            return self._imported_globals[id(obj)]
        cls = type(obj)
        if cls not in self._reducers:
            self._reducers[cls] = self._reducer_for(cls)
        reduce = self._reducers[cls]
        reduction = NotImplemented if reduce is None else reduce(obj)
        return super().reducer_override(obj) if reduction is NotImplemented else reduction

    def _reducer_for(self, cls: type) -> Reducer | None:
        if cls is FunctionType:
            return self._reduce_function
        if issubclass(cls, type):
            return self._reduce_class
        if cls is BuiltinFunctionType:
            return functools.partial(reduce_displaced, cells=self._cells_of)
        if cls is caches.Cached:
            return self._reduce_cached
        if cls in process_objects.WEAK:
            return self._reduce_weak
        if cls is ModuleType:
            return self._reduce_module
        if cls is missing.Missing:
            return lambda obj: (cls, object.__getattribute__(obj, "_parts"))
        if instances.intercepts_loading(cls, self._variables.is_own(cls)) and cls not in self.dispatch_table:
            return self._reduce_instance
        return self.resources.reducer_for(cls)

    def _reduce_instance(self, obj: Any) -> Reduction:
        reduction = super().reducer_override(obj)
        return instances.reduce_attributes(obj) if reduction is NotImplemented else reduction

    def _reduce_cached(self, cached: Any) -> Reduction:
        function = cached.__wrapped__
        if not (type(function) is FunctionType and self._variables.is_own(function)):
            return NotImplemented
        self._variables.note_function(function)
        if not cached.cache_info().currsize:
            return NotImplemented
        self._caches[id(cached)] = cached
        return caches.reduce_empty(cached)

    def _reduce_weak(self, weak: Any) -> Reduction:
        try:
            return super().reducer_override(weak)
        except RefusedError:
            return process_objects.reduce_with_targets(weak)

    def _reduce_module(self, module: ModuleType) -> Reduction:
        name = self._variables.module_by_globals.get(id(vars(module)))
        return NotImplemented if name is None else (reader.module_named, (name,))

    def _reduce_function(self, function: FunctionType) -> Reduction:
        module = self._variables.module_of(function)
        if module is None:
            return reduce_displaced(function, self._cells_of)
        self._variables.note_function(function)
        if self._variables.is_made_by_import(function, module):
            return NotImplemented
        return definitions.reduce_function(function, module, self._cells_of(function))

    def _cells_of(self, function: FunctionType) -> tuple[definitions.Cell, ...]:
        closure = function.__closure__ or ()
        return tuple(self._cells.setdefault(id(cell), definitions.Cell(cell)) for cell in closure)

    def _reduce_class(self, cls: Any) -> Reduction:
        module = self._variables.module_of(cls)
        if definitions.is_array_type(cls):
            return operator.mul, (cls._type_, cls._length_)
        if module is None:
            return NotImplemented
        self._variables.note_class(cls)
        reduction = super().reducer_override(cls)
        if type(reduction) is tuple and issubclass(cls, (ctypes.Structure, ctypes.Union)):
            reduction = definitions.reduce_structure(cls)
        return definitions.adopting(cls, module, reduction) if type(reduction) is tuple else reduction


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
