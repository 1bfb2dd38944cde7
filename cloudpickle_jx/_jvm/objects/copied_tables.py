"""Hash tables that a deep copy has to mend later, when the Python objects that it is inside are finished."""

from __future__ import annotations

import copy
import traceback
from typing import Any, Callable

import jpype

from cloudpickle_jx.errors import refusal


class CopiedTables:
    """Mends the helper's doubtful tables each time that deepcopy finishes an object which holds them.

    Take an object that holds a Java set, in which it is a key that hashes by its `name`. deepcopy copies
    the set first and sets `name` afterwards, so a set that was built only once would never find its key.

    deepcopy has no call that says that an object is finished, and a caller may keep the memo for ever. All
    that happens then is that the object is added to a private list in the memo, so that list is swapped
    for one that tells. A copy with no such table never gets here.
    """

    def __init__(self, hashes: Any, explained: Callable[[Any], Exception]) -> None:
        self._hashes, self._explained = hashes, explained
        #: Held only while an object is unfinished, since the memo holds this.
        self._memo: dict[Any, Any] = {}
        #: By id: how many doubtful tables there were before the copy of this object began.
        self._unfinished: dict[int, int] = {}
        self._table_count = 0
        self._has_stale_dicts = False

    def watch(self, memo: dict[Any, Any]) -> None:
        """Called when a Java object's copy has brought more work."""
        self._memo = memo
        self._has_stale_dicts |= self._hashes.takeHasChangedRoot()
        first, self._table_count = self._table_count, int(self._hashes.suspects.size())
        self._hashes.suspects.repairFrom(first)
        for frame, _ in traceback.walk_stack(None):
            if frame.f_code is copy.deepcopy.__code__ and frame.f_locals["memo"] is self._memo:
                self._unfinished.setdefault(id(frame.f_locals["x"]), first)
        if not self._unfinished:
            self._settle()
        elif type(memo.get(id(memo))) is not _Finished:
            memo[id(memo)] = _Finished(memo.get(id(memo), ()), self._on_finished)

    def _on_finished(self, obj: Any) -> None:
        first = self._unfinished.pop(id(obj), None)
        if first is not None and self._unfinished:
            self._hashes.suspects.repairFrom(first)
        elif first is not None:
            self._settle()

    def _settle(self) -> None:
        memo, self._memo, self._table_count = self._memo, {}, 0
        try:
            self._hashes.settle()
        except jpype.JException as error:
            raise self._explained(error) from None
        if self._has_stale_dicts:
            self._has_stale_dicts = False
            for key, made in list(memo.items()):
                if id(made) != key:
                    for each in (made, *getattr(made, "__dict__", {}).values()):
                        _rehash(each)


def _rehash(table: Any) -> None:
    """A Java key's copy was given another hash, for a Java table's sake, after Python had hashed it."""
    if not isinstance(table, (dict, set, frozenset)) or all(map(table.__contains__, _keys_of(table))):
        return
    if isinstance(table, frozenset):
        raise refusal(
            "frozenset",
            "its Java members are also keys of a Java table that deepcopy comes to later",
            "Make it a set, or put that table before it",
        )
    contents = list(dict.items(table) if isinstance(table, dict) else table)
    table.clear()
    for each in contents:
        table.__setitem__(*each) if isinstance(table, dict) else table.add(each)


def _keys_of(table: Any) -> Any:
    """An OrderedDict's own iterator looks each key up, and raises if it misses one."""
    return dict.keys(table) if isinstance(table, dict) else table


class _Finished(list[Any]):
    """deepcopy's list of the objects that it has finished, which tells of each new one."""

    def __init__(self, objects: Any, tell: Callable[[Any], None]) -> None:
        super().__init__(objects)
        self._tell = tell

    def append(self, obj: Any) -> None:
        super().append(obj)
        self._tell(obj)
