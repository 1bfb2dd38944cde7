"""Writes what a worker inherits: one dump for each variable, all of them sharing one memo."""

from __future__ import annotations

import ctypes
import operator
import os
import sys
from types import FunctionType, ModuleType
from typing import IO, Any

from cloudpickle_jx._core.standins import Reduced, Reducer, Reduction, call
from cloudpickle_jx._install import messages, program, registry
from cloudpickle_jx._install.inheritance import definitions, instances, missing, parts, reader
from cloudpickle_jx._install.inheritance.imports import find_imported_globals, named_submodules
from cloudpickle_jx._install.inheritance.resources import Resources
from cloudpickle_jx._install.inheritance.variables import Variable, Variables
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
        self._imported_globals = find_imported_globals(self._variables)

    def write(self, process: Any) -> None:
        """A variable that cannot be pickled is left out. A process that cannot be raises the error."""
        self.dump(self._outline())
        self._write_variables()
        self.dump(call(reader.Process, process))
        for state in self._states:
            # Without it, a library is as its import leaves it.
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
            error = self._try_assignment(variable, value)
            # Another thread may have changed a dict half-way, as when a pool replaces a worker.
            if error is not None and (self._replace_faulty_parts(variable) or type(error) is RuntimeError):
                error = self._try_assignment(variable, value)
            if error is not None:
                substitute = self._missing(variable, value, variable.steps, error)
                if issubclass(type(value), type):
                    self._replaced[id(value)] = value, substitute  # For the sake of its instances.
                self._try_assignment(variable, Reduced(substitute))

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
        for part, steps in parts.opaque_parts(variable.value, variable.steps, self._variables.is_own):
            # A part that can be pickled stays in the memo, so it is not written twice.
            if part is not variable.value and (error := self._try(call(reader.Part, part))) is not None:
                self._replaced[id(part)] = part, self._missing(variable, part, steps, error)
        return len(self._replaced) > count

    def _missing(
        self, variable: Variable, obj: Any, steps: tuple[missing.Step, ...], error: Exception
    ) -> Any:
        path, culprit, reason = parts.spell(variable.module, steps), type_name(type(obj)), str(error)
        if isinstance(error, RefusedError) and error.culprit:
            path, culprit, reason = path + error.path.removeprefix("obj"), error.culprit, error.reason
        # Shared memory or a lock that the worker made for itself would be a private copy.
        is_stale = _is_shared(error) or steps[0][1] in self._variables.rebound
        holds_data = not issubclass(type(obj), type) and not parts.is_opaque(obj, self._variables.is_own)
        state = None if is_stale or holds_data else missing.outward_state(obj)
        return missing.remade_or_missing, (variable.module, steps, state, culprit, reason, path)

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

    def _reduce_module(self, module: ModuleType) -> Reduction:
        name = self._variables.module_by_globals.get(id(vars(module)))
        return NotImplemented if name is None else (reader.module_named, (name,))

    def _reduce_function(self, function: FunctionType) -> Reduction:
        module = self._variables.module_of(function)
        if module is None:
            return NotImplemented
        self._variables.note_function(function)
        if self._variables.is_made_by_import(function, module):
            return NotImplemented
        cells = [
            self._cells.setdefault(id(cell), definitions.Cell(cell)) for cell in function.__closure__ or ()
        ]
        return definitions.reduce_function(function, module, tuple(cells))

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


def _is_shared(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, missing.UnshareableError):
        error = error.__cause__
    return error is not None


def _plain(value: Any) -> Any:
    """A package's `__path__` may be of a class of the import system's."""
    return value if value is None or type(value) is str else list(value)
