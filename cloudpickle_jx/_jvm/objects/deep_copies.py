"""The Java objects of one copy.deepcopy call.

They are copied inside the JVM in one step where no code has to run. From the first one that needs a
hook, a reducer or a Python object, they go through a writer and a reader, as in a dump and a load.
"""

from __future__ import annotations

import copy
import copyreg
import functools
import itertools
import pickle
from typing import Any, Callable

import jpype

from cloudpickle_jx._core.standins import Reduced, Reducer, Reduction
from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.objects import table
from cloudpickle_jx._jvm.objects.graph import JavaGraph
from cloudpickle_jx._jvm.objects.registered import is_customized, java_reducers

_COPYREG: Any = copyreg.dispatch_table  # type: ignore[attr-defined]


@functools.cache
def _is_array(cls: type) -> bool:
    return issubclass(cls, internals.ARRAY)


def wrap_like(original: Any, twin: Any) -> Any:
    """The twin as Python sees the original: cast to the same class, and sliced alike."""
    cls: Any = type(original)
    if type(twin) is not cls:
        twin = jpype.JObject(twin, cls)
    part = internals.slice_of(original) if _is_array(cls) else None
    return twin if part is None else twin[part]


class DeepCopy:
    _direct: Any = None
    _by_records: _ByRecords | None = None

    def twin_of(self, obj: Any, memo: dict[Any, Any]) -> Any:
        if self._by_records is not None:
            return self._by_records.twin_of(obj, memo)
        cls = type(obj)
        root = None if obj.__dict__ or is_customized(cls) else obj
        if self._direct is None:
            java, reducers = helper(), java_reducers(_COPYREG)
            reduced = [each.class_ for each in reducers] if reducers else None
            self._direct = direct = java.DirectCopy(java.classes, reduced, root)
            twin = direct.firstTwin
        else:
            twin = self._direct.copy(root)
        if twin is not None:
            return wrap_like(obj, twin)
        self._by_records = _ByRecords(self._direct, java_reducers(_COPYREG))
        return self._by_records.twin_of(obj, memo)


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

    def count_suspects(self) -> int:
        return int(self._reader.suspectCount())

    def repair_suspects(self, first: int) -> None:
        self._reader.repairSuspects(first)


class _LocalGraph(JavaGraph):
    def reduce_array(self, node: int, array: Any) -> Reduction:
        return lambda: self.anchor.supply_copy(node, array), ()


class _ByRecords:
    def __init__(self, direct: Any, reducers: dict[Any, Reducer]) -> None:
        self._table = _LocalTable()
        self._graph = _LocalGraph(self._table, reducers, pickle.HIGHEST_PROTOCOL)
        self._graph.writer.continueCopy(direct)
        self._table.writer = self._graph.writer
        self._reducers: dict[type, Reducer] = {}
        self._depth = 0
        self._holders = _Holders(self._table)

    def twin_of(self, obj: Any, memo: dict[Any, Any]) -> Any:
        if type(obj) not in self._reducers:
            self._reducers[type(obj)] = self._graph.reducer_for(type(obj))
        reduction = self._reducers[type(obj)](obj)
        self._depth += 1
        try:
            twin = copy.deepcopy(Reduced(reduction), memo)
        finally:
            self._depth -= 1
        if not self._depth and self._graph.supplies:
            self._holders.watch(memo)
        # A cycle may have led back to this very wrapper.
        return memo.get(id(obj), twin)


class _Holders:
    """The Python objects that deepcopy is still inside when it has copied a Java one.

    A key in a Java hash table may call Python for its hash, and that code may read such an object. So
    the tables are checked again as each of them is finished.
    """

    def __init__(self, tables: _LocalTable) -> None:
        self._table = tables
        #: By id: how many tables there were to check before the copy of this object began.
        self._unfinished: dict[int, int] = {}
        self._suspects = 0
        self._memo_size = self._finished_size = 0

    def watch(self, memo: dict[Any, Any]) -> None:
        first, self._suspects = self._suspects, self._table.count_suspects()
        finished = memo.get(id(memo), [])
        if first == self._suspects:
            return
        # An object enters the memo as its copy begins, and this list as its copy ends.
        begun = set(itertools.islice(reversed(memo), len(memo) - self._memo_size))
        begun.difference_update(map(id, finished[self._finished_size :]), (id(memo), id(DeepCopy)))
        self._unfinished.update((key, first) for key in begun if id(memo[key]) != key)
        self._memo_size, self._finished_size = len(memo), len(finished)
        if not self._unfinished:
            self._close()
        elif type(finished) is list:
            memo[id(memo)] = _Finished(finished, self._on_finished)

    def _on_finished(self, obj: Any) -> None:
        first = self._unfinished.pop(id(obj), None)
        if first is not None and self._unfinished:
            self._table.repair_suspects(first)
        elif first is not None:
            self._close()

    def _close(self) -> None:
        self._table(table.CLOSE)
        self._suspects = 0


class _Finished(list):  # type: ignore[type-arg]
    """deepcopy's list of the objects that it has finished, which tells of each new one."""

    def __init__(self, objects: list[Any], tell: Callable[[Any], None]) -> None:
        super().__init__(objects)
        self._tell = tell

    def append(self, obj: Any) -> None:
        super().append(obj)
        self._tell(obj)
