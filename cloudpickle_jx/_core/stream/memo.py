"""A pickler's memo: the indexes reserved for carriers, and taking a failed dump's entries back.

Each carrier has a memo index. The writer's memo holds the carrier's anchor there, so every use of
the anchor is written as a GET. The stream starts by putting the opener's result at that index.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

from cloudpickle_jx._core.standins import StandIn
from cloudpickle_jx._core.stream.chunks import Chunks

#: By an object's id: its index, and the object.
Entries = dict[int, tuple[int, Any]]
#: Each carrier's memo index, by backend name. Then those that this dump is the first to use, and
#: which its stream must therefore fill.
Reservation = tuple[Mapping[str, int], tuple[int, ...]]


@functools.cache
def anchor_of(backend: str) -> StandIn:
    return StandIn()


@functools.cache
def first_reservation(backends: tuple[str, ...]) -> tuple[Reservation, Entries]:
    """The reservation in an empty memo, and that memo's entries. Neither may be changed."""
    indexes = {name: index for index, name in enumerate(backends)}
    entries = {id(anchor_of(name)): (index, anchor_of(name)) for name, index in indexes.items()}
    return (indexes, tuple(indexes.values())), entries


class MemoLedger:
    """Knows the memo's size before each dump, so that a failed one can be taken back.

    A compiled pickler tells that size only by copying the whole memo, which would make a long run of
    small dumps quadratic. So the ledger counts now and then, keeps the output since, and counts the
    entries in that output only if a dump fails.
    """

    _indexes: Mapping[str, int] = {}
    _was_exposed = False
    #: The memo's size when it was last counted, or None if it has to be counted again.
    _counted: int | None = 0
    #: The dumps since then.
    _since: bytes | bytearray = b""
    #: How many of the memo's first indexes are reserved, though the reader's memo lacks them.
    _dropped = 0

    def __init__(self, base: Any) -> None:
        # A compiled pickler's own descriptor, which is past any `memo` property of a subclass.
        self._descriptor = getattr(base, "memo", None)

    def _entries(self, pickler: Any) -> Entries:
        return (pickler.memo if self._descriptor is None else self._descriptor.__get__(pickler)).copy()

    def _replace(self, pickler: Any, entries: Entries) -> None:
        if self._descriptor is None:
            pickler.memo = dict(entries)
        else:
            self._descriptor.__set__(pickler, entries)

    def start_over(self) -> None:
        """The memo has been cleared or replaced."""
        self._indexes, self._counted, self._since, self._dropped = {}, None, b"", 0
        self._was_exposed = False

    def note_exposed(self, pickler: Any) -> None:
        """A caller is about to have the memo in hand, and may change it."""
        self._shift_down(pickler)
        self._was_exposed = True

    def was_emptied(self, pickler: Any) -> bool:
        """Whether a caller has cleared the memo behind the pickler's back, with `memo.clear()`."""
        if not self._was_exposed:
            return False
        self._was_exposed = False
        self._counted = None
        return not self._entries(pickler)

    def begin(self, pickler: Any, backends: tuple[str, ...]) -> Reservation:
        """Starts a dump, and reserves an index for each of these carriers that has none yet."""
        if self._descriptor is not None and self._counted == 0 and not self._since and not self._indexes:
            reservation, entries = first_reservation(backends)
            if entries:
                self._replace(pickler, entries)
                self._indexes = reservation[0]
            return reservation
        self._shift_down(pickler)
        missing = [name for name in backends if name not in self._indexes]
        if self._counted is not None and not missing:
            return self._indexes, ()
        entries = self._entries(pickler)
        counted = len(entries)
        self._counted, self._since = counted, b""
        indexes = self._indexes = dict(self._indexes)
        for name in missing:
            anchor = anchor_of(name)
            # A memo that a caller has taken from another pickler may have it already.
            indexes[name] = entries.setdefault(id(anchor), (len(entries), anchor))[0]
        if missing:
            self._replace(pickler, entries)
        return indexes, tuple(indexes[name] for name in missing if indexes[name] >= counted)

    def drop_reserved(self, pickler: Any) -> None:
        """The stream of this dump, the first, has none of the reserved indexes."""
        self._dropped = len(self._indexes)
        # Most picklers never dump again, so this waits, unless the memo is there for anyone to read.
        if self._descriptor is None:
            self._shift_down(pickler)

    def _shift_down(self, pickler: Any) -> None:
        """Takes the dropped indexes out of the memo and renumbers the rest, as the reader has them."""
        count, self._dropped = self._dropped, 0
        if count:
            entries = self._entries(pickler).items()
            self._replace(pickler, {key: (at - count, obj) for key, (at, obj) in entries if at >= count})
            self._indexes = {}

    def receipt_for(self, stream: Chunks) -> bytes | None:
        """The stream's bytes, for `commit`. None once keeping them costs more than counting the memo anew."""
        assert self._counted is not None
        size = len(stream[0]) if len(stream) == 1 else stream.size()
        if len(self._since) + size > 4096 + 16 * self._counted:
            return None
        return b"".join(stream.read())

    def commit(self, receipt: bytes | None) -> None:
        if receipt is None:
            self._counted, self._since = None, b""
        elif not self._since:
            self._since = bytearray(receipt)
        else:
            self._since += receipt

    def roll_back(self, pickler: Any) -> None:
        from cloudpickle_jx._core.stream.opcodes import count_memo_entries

        size = count_memo_entries(self._since, self._counted or 0)
        self._replace(
            pickler, {key: entry for key, entry in self._entries(pickler).items() if entry[0] < size}
        )
        self._indexes = {name: index for name, index in self._indexes.items() if index < size}
        self._counted, self._since, self._dropped = None, b"", 0
