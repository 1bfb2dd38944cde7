"""A pickler's memo: the indexes reserved for carriers, and taking a failed dump's entries back.

Each carrier has a memo index. The writer's memo holds the carrier's anchor there, so every use of
the anchor is written as a GET. The stream starts by putting the opener's result at that index.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

from cloudpickle_jx._core.standins import StandIn
from cloudpickle_jx._core.stream import Chunks

#: By an object's id: its index, and the object.
Entries = dict[int, tuple[int, Any]]


class Reservation(NamedTuple):
    #: By backend name: the memo index of its carrier.
    indexes: Mapping[str, int]
    #: The indexes that this dump is the first to use, so that its stream must fill them.
    fresh: tuple[int, ...]


@functools.cache
def anchor_of(backend: str) -> StandIn:
    return StandIn()


@functools.cache
def first_reservation(backends: tuple[str, ...]) -> tuple[Reservation, Entries]:
    """The reservation in an empty memo, and that memo's entries. Neither may be changed."""
    indexes = {name: index for index, name in enumerate(backends)}
    # A compiled engine goes by the objects and ignores the keys.
    entries = {id(anchor_of(name)): (index, anchor_of(name)) for name, index in indexes.items()}
    return Reservation(indexes, tuple(indexes.values())), entries


class EngineMemo:
    """Reads and replaces the memo of one engine's picklers, past any `memo` property of a subclass."""

    def __init__(self, engine: Any) -> None:
        self._descriptor = getattr(engine, "memo", None)

    def entries(self, pickler: Any) -> Entries:
        return (pickler.memo if self._descriptor is None else self._descriptor.__get__(pickler)).copy()

    def replace(self, pickler: Any, entries: Entries) -> None:
        if self._descriptor is None:
            pickler.memo = entries
        else:
            self._descriptor.__set__(pickler, entries)


class MemoLedger:
    """Knows the memo's size before each dump, so that a failed one can be taken back.

    A compiled engine tells that size only by copying the whole memo, which would make a long run of
    small dumps quadratic. So the ledger counts now and then, keeps the output since, and counts the
    entries in that output only if a dump fails.
    """

    def __init__(self, memo: EngineMemo) -> None:
        self._memo = memo
        self._indexes: dict[str, int] = {}
        self._was_exposed = False
        self._counted: int | None = None
        self._since: list[bytes] = []
        self._bytes_since = 0

    def note_exposed(self) -> None:
        """A caller has the memo in hand, and may change it."""
        self._was_exposed = True

    def was_emptied(self, pickler: Any) -> bool:
        if not self._was_exposed:
            return False
        self._was_exposed = False
        self._counted = None
        return not self._memo.entries(pickler)

    def begin(self, pickler: Any, backends: tuple[str, ...]) -> Reservation:
        """Starts a dump, and reserves an index for each of these carriers that has none yet."""
        indexes = self._indexes
        missing = [name for name in backends if name not in indexes]
        if self._counted is not None and not missing:
            return Reservation(indexes, ())
        entries = self._memo.entries(pickler)
        counted = len(entries)
        self._counted, self._since, self._bytes_since = counted, [], 0
        for name in missing:
            anchor = anchor_of(name)
            # A memo that a caller has taken from another pickler may have it already.
            indexes[name] = entries.setdefault(id(anchor), (len(entries), anchor))[0]
        if missing:
            self._memo.replace(pickler, entries)
        return Reservation(indexes, tuple(indexes[name] for name in missing if indexes[name] >= counted))

    def drop_reserved(self, pickler: Any) -> None:
        """Takes back the memo's first indexes, which were reserved but are not in the stream."""
        count = len(self._indexes)
        entries = self._memo.entries(pickler).items()
        self._memo.replace(pickler, {key: (at - count, obj) for key, (at, obj) in entries if at >= count})
        self._indexes = {}

    def commit(self, written: Chunks) -> None:
        assert self._counted is not None
        self._bytes_since += written.size()
        if self._bytes_since > 4096 + 16 * self._counted:
            self._counted, self._since = None, []
        else:
            self._since.append(b"".join(written))

    def roll_back(self, pickler: Any) -> None:
        from cloudpickle_jx._core.opcodes import count_memo_entries

        size = self._counted or 0
        for written in self._since:
            size = count_memo_entries(written, size)
        kept = {key: entry for key, entry in self._memo.entries(pickler).items() if entry[0] < size}
        self._memo.replace(pickler, kept)
        self._indexes = {name: index for name, index in self._indexes.items() if index < size}
        self._counted, self._since = None, []
