"""Pickles multiprocessing's messages: by name whatever stock pickle would, and the rest our way.

Most messages hold nothing that we treat differently, and are small. Those go through a bare pickler,
which gives up at the first object that is not known to be plain. It does so before that object's
reducer has run, since a reducer may hand out a descriptor and must run only once.
"""

from __future__ import annotations

import copyreg
import functools
import io
import multiprocessing.process
import pickle
import sys
import weakref
from multiprocessing.reduction import ForkingPickler
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from cloudpickle import list_registry_pickle_by_value

from cloudpickle_jx._core.hooks import is_python_function
from cloudpickle_jx._core.importable import MAIN_NAMES, is_standard
from cloudpickle_jx._install import messages, registry

_HOOKS = ("__reduce_ex__", "__reduce__", "__getstate__", "__getnewargs__", "__getnewargs_ex__", "__getattr__")
_COPYREG: dict[type, Any] = copyreg.dispatch_table  # type: ignore[attr-defined]
_REGISTERED: dict[type, Any] = ForkingPickler._extra_reducers  # type: ignore[attr-defined]
#: What is learnt keeps classes alive, so it is forgotten at this size.
_MOST_LEARNT = 1000

#: By id: functions and classes that have gone by name.
_names: dict[int, Any] = {}
#: Classes whose instances our pickler has left to pickle, and whose reduction runs no foreign code.
_plain_classes: set[type] = set()
#: Processes that were started before any runtime. Our pickler tells them of one that a module needs.
workers_without_runtime: weakref.WeakSet[Any] = weakref.WeakSet()


class _Destination(messages.WorkerDestination):
    def travels_by_name(self, obj: Any, name: str | None = None) -> bool:
        module = sys.modules.get(getattr(obj, "__module__", None) or "")
        if super().travels_by_name(obj, name):
            return True
        if module is None or module.__name__ not in MAIN_NAMES:
            return False
        found: Any = module
        for part in (name or getattr(obj, "__qualname__", "")).split("."):
            found = getattr(found, part, None)
        return found is obj

    def may_lack_modules(self) -> bool:
        """A forked worker has all of this process's."""
        children = list(multiprocessing.process._children)  # type: ignore[attr-defined]
        return any(getattr(child._popen, "method", "fork") != "fork" for child in children)


class Pickler(messages.Pickler):
    _jx_destination = _Destination
    dispatch_table = messages.table_with(_REGISTERED)

    def reducer_override(self, obj: Any) -> Any:
        reduction = super().reducer_override(obj)
        cls = type(obj)
        if reduction is NotImplemented:
            if len(_names) + len(_plain_classes) > _MOST_LEARNT:
                _names.clear()
                _plain_classes.clear()
            if cls is FunctionType or cls is BuiltinFunctionType or issubclass(cls, type):
                if not self._jx_pass().destination.unimportable:
                    _names[id(obj)] = obj
            elif self._jx_reducers.get(cls, self) is None and _runs_only_standard_hooks(cls):
                _plain_classes.add(cls)
        return reduction


def _runs_only_standard_hooks(cls: type) -> bool:
    hooks: Any = (vars(base).get(name) for base in cls.__mro__ for name in _HOOKS)
    return all(not is_python_function(hook) or _is_library(hook.__globals__["__name__"]) for hook in hooks)


def _is_library(name: str) -> bool:
    is_own = name in sys.builtin_module_names or name.partition(".")[0] in ("numpy", "cloudpickle_jx")
    return is_own or is_standard(sys.modules.get(name))


class _BarePickler(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        cls = type(obj)
        if id(obj) in _names or (cls in _plain_classes and cls not in _REGISTERED and cls not in _COPYREG):
            return NotImplemented
        if cls is functools.partial or (cls is MethodType and type(obj.__func__) is FunctionType):
            return NotImplemented
        raise pickle.PicklingError("not known to be plain")


def write(obj: Any, protocol: int | None = None, reducers: dict[type, Any] | None = None) -> io.BytesIO:
    """The message's pickle, in a buffer to which more can be added."""
    has_news = workers_without_runtime and registry.running_runtimes()
    if not (reducers or has_news or list_registry_pickle_by_value()):
        buffer = io.BytesIO()
        try:
            _BarePickler(buffer, protocol).dump(obj)
            return buffer
        except (pickle.PicklingError, AttributeError, RecursionError):
            pass
    buffer = io.BytesIO()
    pickler: Any = Pickler
    if reducers:
        pickler = type("Pickler", (Pickler,), {"dispatch_table": {**Pickler.dispatch_table, **reducers}})
    pickler.chunks_of(obj, pickle.DEFAULT_PROTOCOL if protocol is None else protocol).write_to(buffer.write)
    return buffer
