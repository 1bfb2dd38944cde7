"""Java hash tables whose keys call Python for their hash, in a deep copy that is still under way."""

from __future__ import annotations

import itertools
from typing import Any, Callable

import jpype


class LateKeys:
    """Rebuilds such tables as each Python object that deepcopy is still inside gets finished.

    Take an object that holds a Java set, in which it is a key that hashes by its `name`. deepcopy copies
    the set first and sets `name` afterwards, so a set that was built only once would never find its key.

    deepcopy has no call that says that an object is finished, and a caller may keep the memo for ever. All
    that happens then is that the object is added to a private list in the memo, so that list is swapped
    for one that tells. A copy with no such table never gets here.
    """

    _tables: Any = None

    def __init__(self, explained: Callable[[Any, Any], Exception]) -> None:
        self._explained = explained
        #: By id: how many tables there were before the copy of this object began.
        self._unfinished: dict[int, int] = {}
        self._table_count = self._memo_size = self._finished_size = 0

    def watch(self, tables: Any, memo: dict[Any, Any]) -> None:
        self._tables = tables
        first, self._table_count = self._table_count, int(tables.size())
        if first == self._table_count:
            return
        tables.repairFrom(first)
        finished = memo.get(id(memo), [])
        # An object enters the memo as its copy begins, and this list as its copy ends.
        begun = set(itertools.islice(reversed(memo), len(memo) - self._memo_size))
        begun.difference_update(map(id, finished[self._finished_size :]), (id(memo), MEMO_KEY))
        self._unfinished.update((key, first) for key in begun if id(memo[key]) != key)
        self._memo_size, self._finished_size = len(memo), len(finished)
        if not self._unfinished:
            self._settle()
        elif type(finished) is list:
            memo[id(memo)] = _Finished(finished, self._on_finished)

    def _on_finished(self, obj: Any) -> None:
        first = self._unfinished.pop(id(obj), None)
        if first is not None and self._unfinished:
            self._tables.repairFrom(first)
        elif first is not None:
            self._settle()

    def _settle(self) -> None:
        self._table_count = 0
        try:
            self._tables.settle(None)
        except jpype.JException as error:
            raise self._explained(error, None) from None


#: Where deepcopy's memo holds the state of its Java objects.
MEMO_KEY = id(LateKeys)


class _Finished(list):  # type: ignore[type-arg]
    """deepcopy's list of the objects that it has finished, which tells of each new one."""

    def __init__(self, objects: list[Any], tell: Callable[[Any], None]) -> None:
        super().__init__(objects)
        self._tell = tell

    def append(self, obj: Any) -> None:
        super().append(obj)
        self._tell(obj)
