"""copy.copy and copy.deepcopy of what JPype hands out."""

from __future__ import annotations

import copy
import copyreg
import pickle
from typing import Any

import _jpype
import jpype

from cloudpickle_jx._core.standins import Reduced, Reduction
from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.objects import callbacks, table
from cloudpickle_jx._jvm.objects.graph import JavaGraph
from cloudpickle_jx._jvm.objects.reductions import reduce_implementation
from cloudpickle_jx._jvm.objects.registered import is_customized, java_reducers, reduce_customized
from cloudpickle_jx._jvm.objects.slices import slice_of
from cloudpickle_jx._jvm.process import status
from cloudpickle_jx._reducers.attributes import has_own_reduce, own_state
from cloudpickle_jx.errors import RefusedError, refusal

_COPYREG: Any = copyreg.dispatch_table  # type: ignore[attr-defined]
_IMMUTABLE = (_jpype._JNumberLong, _jpype._JNumberFloat, _jpype._JBoolean, _jpype._JChar, jpype.JString)


def teach_copy(patches: Patches) -> None:
    patches.set(_jpype._JObject, "__copy__", _copy_object)
    patches.set(_jpype._JObject, "__deepcopy__", _deepcopy_object)
    patches.set(_jpype._JProxy, "__copy__", lambda proxy: copy.copy(Reduced(_reduce_proxy(proxy))))
    patches.set(_jpype._JProxy, "__deepcopy__", _deepcopy_proxy)
    patches.set(_jpype._JMethod, "__deepcopy__", _deepcopy_method)
    for handle in (_jpype._JMethod, _jpype._JField, _jpype._JPackage):
        patches.set(handle, "__copy__", _itself)
    for handle in (_jpype._JField, _jpype._JPackage):
        patches.set(handle, "__deepcopy__", _itself)


def _itself(obj: Any, memo: Any = None) -> Any:
    return obj


def _check_usable(obj: Any) -> None:
    if status.is_forked():
        raise refusal(type(obj).__name__, status.FORKED, "Or copy it before the fork")


def _copy_object(obj: Any) -> Any:
    if isinstance(obj, _IMMUTABLE):
        return obj
    _check_usable(obj)
    reducer = java_reducers(_COPYREG).get(type(obj), reduce_customized if is_customized(type(obj)) else None)
    if reducer is not None:
        return copy.copy(Reduced(reducer(obj)))
    java = helper()
    try:
        twin = java.ShallowCopy.of(obj, java.classes)
    except java.Refusal as error:
        raise refusal(type(obj).__name__, str(error.getMessage())) from None
    if type(twin) is not type(obj):
        twin = jpype.JObject(twin, type(obj))
    part = slice_of(obj) if isinstance(obj, _jpype._JArray) else None
    twin = twin if part is None else twin[part]
    twin.__dict__.update(obj.__dict__)
    return twin


def _deepcopy_object(obj: Any, memo: dict[Any, Any]) -> Any:
    if isinstance(obj, _IMMUTABLE):
        return obj
    _check_usable(obj)
    # One graph for the whole deepcopy call keeps what separate Java objects share.
    copier = memo.get(id(_Copier)) or memo.setdefault(id(_Copier), _Copier())
    try:
        twin = copy.deepcopy(Reduced(copier.reduce(obj)), memo)
    except (RefusedError, pickle.UnpicklingError):
        memo.pop(id(_Copier), None)
        raise
    # A cycle may have led back to this very wrapper.
    return memo.get(id(obj), twin)


def _deepcopy_method(method: Any, memo: dict[Any, Any]) -> Any:
    receiver = method.__self__
    return method if receiver is None else method.__get__(copy.deepcopy(receiver, memo))


def _reduce_proxy(proxy: Any) -> Reduction:
    cls = type(proxy)
    if cls in _COPYREG:
        return _COPYREG[cls](proxy)
    if has_own_reduce(cls, _jpype._JProxy):
        return proxy.__reduce_ex__(4)
    if callbacks.is_made_by_jproxy(cls):
        return callbacks.make_proxy, callbacks.parts_of(proxy), own_state(proxy)
    return reduce_implementation(proxy)


def _deepcopy_proxy(proxy: Any, memo: dict[Any, Any]) -> Any:
    reduction = _reduce_proxy(proxy)
    # The arguments may lead back here, and then the copy made on the way is the one.
    copy.deepcopy(reduction[1], memo)
    if id(proxy) in memo:
        return memo[id(proxy)]
    return copy._reconstruct(proxy, memo, *reduction)  # type: ignore[attr-defined]


class _LocalTable(table.Table):
    """A table that reads straight from a writer in this process."""

    writer: Any

    def __init__(self) -> None:
        super().__init__(())
        java = helper()
        self._reader = java.GraphReader(java.classes)

    def reader(self) -> Any:
        self._reader.addFrom(self.writer)
        return self._reader

    def supply_copy(self, node: int, array: Any) -> Any:
        self.reader().supplyCopy(node, array)
        return self._reader.object(node)


class _LocalGraph(JavaGraph):
    def reduce_array(self, node: int, array: Any) -> Reduction:
        return lambda: self.anchor.supply_copy(node, array), ()


class _Copier:
    def __init__(self) -> None:
        self._table = _LocalTable()
        self._graph = _LocalGraph(self._table, java_reducers(_COPYREG), pickle.HIGHEST_PROTOCOL)
        self._table.writer = self._graph.writer
        self._reducers: dict[type, Any] = {}

    def reduce(self, obj: Any) -> Reduction:
        if type(obj) not in self._reducers:
            self._reducers[type(obj)] = self._graph.reducer_for(type(obj))
        return self._reducers[type(obj)](obj)

    def __del__(self) -> None:
        # The memo goes when the outermost deepcopy returns: only then are Python keys complete.
        if getattr(self, "_graph", None) and self._graph.supplies and status.is_usable():
            self._graph.supplies.clear()
            self._table(table.CLOSE)
