"""The dumps of one pickler to one file, each of which is written whole or not at all."""

from __future__ import annotations

import pickle
from typing import Any

from cloudpickle_jx._core.stream.chunks import writer_of
from cloudpickle_jx._core.stream.memo import MemoLedger
from cloudpickle_jx._core.stream.spool import spool_for


class BufferTally:
    """Wraps a buffer_callback. Buffers that a failed dump gave out cannot be taken back."""

    def __init__(self, callback: Any) -> None:
        self._callback = callback
        self._given = 0
        self._abandoned = 0

    def __call__(self, buffer: Any) -> Any:
        in_band = self._callback(buffer)
        self._given += not in_band
        return in_band

    def abandon(self) -> None:
        self._abandoned += self._given
        self._given = 0

    def skipping_abandoned(self) -> bytes:
        """Opcodes that have the reader pass over them, or it would take them for this dump's."""
        skips = (pickle.NEXT_BUFFER + pickle.POP) * self._abandoned
        return skips and pickle.PROTO + b"\x05" + skips

    def commit(self) -> None:
        self._given = self._abandoned = 0


class Series:
    """Keeps the pickler in step with its reader, who sees only the dumps that succeed."""

    __slots__ = ("_write", "body", "buffers", "ledger")

    def __init__(self, file: Any, buffer_callback: Any, base: Any) -> None:
        self._write = writer_of(file)
        #: Where the base pickler writes.
        self.body = spool_for(file)
        #: The base pickler's buffer_callback.
        self.buffers = None if buffer_callback is None else BufferTally(buffer_callback)
        self.ledger = MemoLedger(base)

    def commit(self) -> None:
        """Writes the stream that is in `body`."""
        body, buffers = self.body, self.buffers
        if buffers is not None and (skips := buffers.skipping_abandoned()):
            body.insert(0, skips)
        receipt = self.ledger.receipt_for(body)
        body.write_to(self._write)
        body.clear()
        self.ledger.commit(receipt)
        if buffers is not None:
            buffers.commit()

    def roll_back(self, pickler: Any) -> None:
        self.body.clear()
        self.ledger.roll_back(pickler)
        if self.buffers is not None:
            self.buffers.abandon()
        if hasattr(pickler, "framer"):
            # The pure-Python pickler would write the next dump's start into the abandoned frame.
            pickler.framer.current_frame = None
