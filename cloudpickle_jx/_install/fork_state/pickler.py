"""Pickles objects as fork would copy them, with the program's functions in the worker's own modules."""

from __future__ import annotations

import functools
import importlib
import io
import marshal
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from cloudpickle_jx._core.standins import Reducer, Reduction, call
from cloudpickle_jx._install import messages
from cloudpickle_jx._install.fork_state import libraries, missing, objects, reader
from cloudpickle_jx._install.fork_state.modules import Modules, is_being_imported
from cloudpickle_jx._reducers.functions import function_by_value
from cloudpickle_jx.errors import RefusedError


class _Destination(messages.WorkerDestination):
    def __init__(self, program: Modules) -> None:
        super().__init__()
        self._program = program

    def module_travels_by_name(self, module: ModuleType) -> bool:
        if module.__name__ in self._program.by_name:
            return module.__name__ in self._program.imported
        return not is_being_imported(module) and super().module_travels_by_name(module)


class Pickler(messages.Pickler):
    """Writes records: dumps that share a memo, each with a label."""

    def __init__(self, modules: Modules, replaced: dict[int, Reduction]) -> None:
        self._file = io.BytesIO()
        super().__init__(self._file)
        self._jx_destination = functools.partial(_Destination, modules)  # type: ignore[assignment]
        self._modules = modules
        #: By the id of an object that the program holds: what is written in its place.
        self._replaced = replaced
        self._labels: list[str] = []
        self._reducers: dict[type, Reducer | None] = {}
        self._namespaces = {name: call(vars, module) for name, module in modules.by_name.items()}

    def _write(self, label: str, obj: Any) -> Exception | None:
        """Adds a record, or returns the error."""
        try:
            self.dump(obj)
        except Exception as error:
            # Its frames lead to the worker's whole pickle, which only a collection would free.
            link: BaseException | None = error
            while link is not None:
                link = link.with_traceback(None).__context__
            return error
        self._labels.append(label)
        return None

    def reducer_override(self, obj: Any) -> Any:
        if id(obj) in self._replaced:
            return self._replaced[id(obj)]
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
        if cls is BuiltinFunctionType:
            return libraries.reduce_builtin
        if cls in objects.WEAK:
            return self._reduce_weak
        if cls is missing.Missing:
            return lambda obj: (cls, missing.arguments_of(obj))
        is_fragile = objects.breaks_loading(cls, self._modules.is_own(cls)) and cls not in self.dispatch_table
        return objects.reducer_for(cls) or (self._reduce_fragile if is_fragile else None)

    def _reduce_fragile(self, obj: Any) -> Reduction:
        reduction = super().reducer_override(obj)
        return objects.reduce_attributes(obj) if reduction is NotImplemented else reduction

    def _reduce_weak(self, weak: Any) -> Reduction:
        try:
            return super().reducer_override(weak)
        except RefusedError:
            return objects.reduce_with_targets(weak)

    def _reduce_module(self, module: ModuleType) -> Reduction:
        name = self._modules.name_by_globals.get(id(vars(module)))
        return NotImplemented if name is None else (reader.module_named, (name,))

    def _reduce_function(self, function: FunctionType) -> Reduction:
        if (module := self._modules.module_of(function)) is not None:
            if self._modules.is_made_by_import(function):
                return NotImplemented
            namespace = self._namespaces[module]
        elif libraries.is_overridden(function):
            namespace = call(vars, call(importlib.import_module, function.__globals__["__name__"]))
        else:
            return NotImplemented
        # The worker runs this very Python, so bytecode is enough. Its globals arrive as variables.
        code = call(marshal.loads, marshal.dumps(function.__code__))
        dump = self._jx_pass()
        return function_by_value(dump, function, code, namespace, {})

    def _reduce_class(self, cls: Any) -> Reduction:
        reduction = super().reducer_override(cls)
        return (objects.reduce_ctypes_class(cls) or reduction) if type(reduction) is tuple else reduction
