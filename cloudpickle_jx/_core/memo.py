"""Keeps a reusable pickler's memo in step with what its reader has seen."""

from __future__ import annotations

import functools
import sys
from typing import Any

from cloudpickle_jx._backends.registry import CARRYING
from cloudpickle_jx._core.standins import StandIn
from cloudpickle_jx._core.stream import Chunks


@functools.cache
def anchor_of(backend: str) -> StandIn:
    """Never pickled: it is put in the memo first, and the reader's memo gets the opener's result there."""
    return StandIn()


@functools.cache
def first_places(backends: tuple[str, ...]) -> tuple[dict[str, int], dict[int, Any]]:
    """These carriers' places in a new memo, and that memo's entries. Neither may be changed."""
    places = {name: place for place, name in enumerate(backends)}
    return places, {place: (place, anchor_of(name)) for name, place in places.items()}


class MemoLedger:
    """Knows the memo's size before each dump, so that a failed one can be taken back.

    A compiled engine tells that size only by copying the whole memo, which would make a long run of
    small dumps quadratic. So the ledger counts now and then, keeps the output since, and counts the
    entries in that output only if a dump fails.
    """

    def __init__(self) -> None:
        #: By backend name: the place of its carrier's anchor in the memo.
        self.places: dict[str, int] = {}
        #: A caller has had the memo in hand.
        self.touched = False
        self._counted: int | None = None
        self._since: list[bytes] = []
        self._bytes_since = 0

    def was_emptied(self, pickler: Any) -> bool:
        if not self.touched:
            return False
        self.touched = False
        self._counted = None
        return not _entries(pickler)

    def begin(self, pickler: Any) -> dict[str, int]:
        """Reserves a place for each carrier that has none yet, and returns those places."""
        missing = [
            name
            for name, carrier in CARRYING.items()
            if name not in self.places and carrier.module in sys.modules
        ]
        if self._counted is not None and not missing:
            return {}
        entries = _entries(pickler)
        self._counted, self._since, self._bytes_since = len(entries), [], 0
        for name in missing:
            anchor = anchor_of(name)
            # A memo that a caller has taken from another pickler may have it already.
            self.places[name] = entries.setdefault(id(anchor), (len(entries), anchor))[0]
        if missing:
            _replace(pickler, entries)
        return {name: self.places[name] for name in missing if self.places[name] >= self._counted}

    def give_up_places(self, pickler: Any) -> None:
        """Takes back the memo's first places, which were reserved but are not in the stream."""
        count = len(self.places)
        entries = _entries(pickler).items()
        _replace(pickler, {key: (place - count, obj) for key, (place, obj) in entries if place >= count})
        self.places.clear()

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
        _replace(pickler, {key: entry for key, entry in _entries(pickler).items() if entry[0] < size})
        for name in [name for name, place in self.places.items() if place >= size]:
            del self.places[name]
        self._counted, self._since = None, []
        if hasattr(pickler, "framer"):
            # The pure-Python engine would write the next dump's start into the abandoned frame.
            pickler.framer.current_frame = None


def _entries(pickler: Any) -> dict[int, tuple[int, Any]]:
    slot = getattr(pickler._jx_engine, "memo", None)
    return (pickler.memo if slot is None else slot.__get__(pickler)).copy()


def _replace(pickler: Any, entries: dict[int, tuple[int, Any]]) -> None:
    slot = getattr(pickler._jx_engine, "memo", None)
    if slot is None:
        pickler.memo = entries
    else:
        slot.__set__(pickler, entries)
