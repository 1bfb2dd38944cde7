"""The dumps of one pickler to one file, each of which is written whole or not at all.

Each carrier has an index in the pickler's memo. The writer's memo holds the carrier's anchor there, so
every use of the anchor is written as a GET. The stream starts by putting the opener's result at that index.
"""

from __future__ import annotations

import functools
import pickle
from collections.abc import Iterable, Mapping
from typing import Any

from cloudpickle_jx._core.standins import anchor_of
from cloudpickle_jx._core.stream.chunks import spool_for, writer_of

#: A memo. By an object's id: its index, and the object.
Entries = dict[int, tuple[int, Any]]


def _memo_of(pickler: Any) -> Entries:
    # A compiled pickler's own descriptor is past any `memo` property of a subclass.
    base = pickler._jx_base
    return (base.memo.__get__(pickler) if hasattr(base, "memo") else pickler.memo).copy()


def set_memo(pickler: Any, entries: Entries) -> None:
    if hasattr(pickler._jx_base, "memo"):
        pickler._jx_base.memo.__set__(pickler, entries)
    else:
        pickler.memo = dict(entries)


def _reserve(entries: Entries, backends: Iterable[str]) -> dict[str, int]:
    """Adds the anchors that the memo lacks, and returns the index of each by its backend's name."""
    return {
        name: entries.setdefault(id(anchor_of(name)), (len(entries), anchor_of(name)))[0] for name in backends
    }


@functools.cache
def first_reservation(backends: tuple[str, ...]) -> tuple[Mapping[str, int], Entries]:
    """The indexes in a new memo, and that memo. Neither may be changed."""
    entries: Entries = {}
    return _reserve(entries, backends), entries


class _BufferTally:
    """Wraps a buffer_callback, and counts the buffers that go out of band."""

    def __init__(self, callback: Any) -> None:
        self._callback = callback
        #: Since the last dump that succeeded. Those of a failed dump cannot be taken back.
        self.given = 0

    def __call__(self, buffer: Any) -> Any:
        in_band = self._callback(buffer)
        self.given += not in_band
        return in_band


class Series:
    """Keeps the pickler in step with its reader, who sees only the dumps that succeed.

    To take a failed dump's entries out of the memo, it must know the memo's size before that dump. A
    compiled pickler tells that only by copying the whole memo, which would make a long run of small dumps
    quadratic. So it counts now and then, keeps the output since, and counts in that only after a failure.
    """

    #: Whether a caller has had the memo in hand, and may have changed it.
    is_memo_exposed = False
    _indexes: Mapping[str, int] = {}
    #: The memo's size when it was last counted, or None if it has to be counted again.
    _counted: int | None = 0
    _abandoned_buffers = 0

    def __init__(self, file: Any, buffer_callback: Any) -> None:
        self._write = writer_of(file)
        #: Where the base pickler writes, and its buffer_callback.
        self.body = spool_for(file)
        self.buffers = None if buffer_callback is None else _BufferTally(buffer_callback)
        self._output_since_count = bytearray()

    def forget_memo_size(self) -> None:
        self._counted = None

    def finds_memo_emptied(self, pickler: Any) -> bool:
        self.is_memo_exposed, self._counted = False, None
        return not _memo_of(pickler)

    def begin(self, pickler: Any, backends: Mapping[str, Any]) -> tuple[Mapping[str, int], tuple[int, ...]]:
        """Returns these carriers' indexes, and those among them that this dump is the first to use."""
        if self._counted is not None and backends.keys() == self._indexes.keys():
            return self._indexes, ()
        entries = _memo_of(pickler)
        self._counted, self._output_since_count = len(entries), bytearray()
        self._indexes = _reserve(entries, backends)
        if fresh := tuple(index for index in self._indexes.values() if index >= self._counted):
            set_memo(pickler, entries)
        return self._indexes, fresh

    def drop_reserved(self, pickler: Any) -> None:
        """The stream of this dump, the first, lacks the reserved indexes. Renumbers the memo to match."""
        count, self._indexes = len(self._indexes), {}
        entries = _memo_of(pickler).items()
        set_memo(pickler, {key: (index - count, obj) for key, (index, obj) in entries if index >= count})

    def commit(self) -> None:
        """Writes the stream that is in `body`."""
        body, counted, output = self.body, self._counted or 0, self._output_since_count
        if self._abandoned_buffers:
            # The reader must pass over them, or it would take them for this dump's.
            body.insert(
                0, pickle.PROTO + b"\x05" + (pickle.NEXT_BUFFER + pickle.POP) * self._abandoned_buffers
            )
        # Beyond this, keeping the output costs more than counting the memo anew.
        is_kept = len(output) + body.size() <= 4096 + 16 * counted
        data = b"".join(body.read()) if is_kept else b""
        body.write_to(self._write)
        output += data
        self._counted, self._abandoned_buffers = counted if is_kept else None, 0
        if self.buffers is not None:
            self.buffers.given = 0

    def roll_back(self, pickler: Any) -> None:
        from cloudpickle_jx._core.stream.opcodes import count_memo_entries

        self.body.clear()
        size = count_memo_entries(self._output_since_count, self._counted or 0)
        set_memo(pickler, {key: entry for key, entry in _memo_of(pickler).items() if entry[0] < size})
        self._counted, self._abandoned_buffers = None, self.buffers.given if self.buffers else 0
        if hasattr(pickler, "framer"):
            # The pure-Python pickler would write the next dump's start into the abandoned frame.
            pickler.framer.current_frame = None
