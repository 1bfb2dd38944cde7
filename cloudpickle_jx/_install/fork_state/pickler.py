"""Pickles objects as fork would copy them, with the program's functions in the worker's own modules."""

from __future__ import annotations

import ctypes
import functools
import importlib
import marshal
import operator
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import IO, Any

from cloudpickle_jx._core.standins import Reducer, Reduction, call
from cloudpickle_jx._install import messages
from cloudpickle_jx._install.fork_state import caches, definitions, instances, process_objects, reader
from cloudpickle_jx._install.fork_state.library_attributes import is_displaced, reduce_displaced_builtin
from cloudpickle_jx._install.fork_state.missing import Missing
from cloudpickle_jx._install.fork_state.modules import Modules, is_being_imported
from cloudpickle_jx._reducers.functions import function_by_value
from cloudpickle_jx.errors import RefusedError


class _Destination(messages.WorkerDestination):
    def __init__(self, modules: Modules) -> None:
        super().__init__()
        self._own = modules

    def module_travels_by_name(self, module: ModuleType) -> bool:
        if module.__name__ in self._own.by_name:
            return module.__name__ in self._own.imported
        return not is_being_imported(module) and super().module_travels_by_name(module)


class Pickler(messages.Pickler):
    """`library_globals` has, by id, the reductions of objects that the worker's own imports supply."""

    def __init__(self, file: IO[bytes], modules: Modules, library_globals: dict[int, Reduction]) -> None:
        super().__init__(file)
        self._jx_destination = functools.partial(_Destination, modules)  # type: ignore[assignment]
        self._modules, self._library_globals = modules, library_globals
        #: By id: (an object, which keeps the id taken, and the reduction that is written in its place).
        self._replaced: dict[int, tuple[Any, Reduction]] = {}
        self._reducers: dict[type, Reducer | None] = {}
        self._namespaces = {name: call(reader.globals_of, name) for name in modules.by_name}
        #: By id: the caches that were written empty.
        self._caches: dict[int, Any] = {}

    def _note_function(self, function: FunctionType) -> None:
        """Called with each function that comes up."""

    def _note_class(self, cls: type) -> None:
        """Called with each of the program's classes that comes up."""

    def _try(self, obj: Any) -> Exception | None:
        try:
            self.dump(obj)
        except Exception as error:
            # Its frames lead to the worker's whole pickle, which only a collection would free.
            link: BaseException | None = error
            while link is not None:
                link = link.with_traceback(None).__context__
            return error
        return None

    def reducer_override(self, obj: Any) -> Any:
        if id(obj) in self._replaced:
            return self._replaced[id(obj)][1]
        if id(obj) in self._library_globals:
            return self._library_globals[id(obj)]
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
            return reduce_displaced_builtin
        if cls is caches.Cached:
            return self._reduce_cached
        if cls in process_objects.WEAK:
            return self._reduce_weak
        if cls is ModuleType:
            return self._reduce_module
        if cls is Missing:
            return lambda obj: (cls, object.__getattribute__(obj, "_parts"))
        if (reducer := process_objects.reducer_for(cls)) is not None:
            return reducer
        if instances.intercepts_loading(cls, self._modules.is_own(cls)) and cls not in self.dispatch_table:
            return self._reduce_instance
        return None

    def _reduce_instance(self, obj: Any) -> Reduction:
        reduction = super().reducer_override(obj)
        return instances.reduce_attributes(obj) if reduction is NotImplemented else reduction

    def _reduce_cached(self, cached: Any) -> Reduction:
        function = cached.__wrapped__
        if not (type(function) is FunctionType and self._modules.is_own(function)):
            return NotImplemented
        self._note_function(function)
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
        name = self._modules.name_by_globals.get(id(vars(module)))
        return NotImplemented if name is None else (reader.module_named, (name,))

    def _reduce_function(self, function: FunctionType) -> Reduction:
        self._note_function(function)
        if (module := self._modules.module_of(function)) is not None:
            if self._modules.is_made_by_import(function):
                return NotImplemented
            namespace = self._namespaces[module]
        elif is_displaced(function):
            namespace = call(vars, call(importlib.import_module, function.__globals__["__name__"]))
        else:
            return NotImplemented
        # The worker runs this very Python, so bytecode is enough. Its globals arrive as variables.
        code = call(marshal.loads, marshal.dumps(function.__code__))
        dump = self._jx_pass()
        return function_by_value(dump, function, code, namespace, {})

    def _reduce_class(self, cls: Any) -> Reduction:
        if definitions.is_array_type(cls):
            return operator.mul, (cls._type_, cls._length_)
        if self._modules.module_of(cls) is None:
            return NotImplemented
        self._note_class(cls)
        reduction = super().reducer_override(cls)
        if type(reduction) is tuple and issubclass(cls, (ctypes.Structure, ctypes.Union)):
            return definitions.reduce_structure(cls)
        return reduction
