"""The dumps of one pickler to one file, each of which is written whole or not at all."""

from __future__ import annotations

from typing import Any, Callable

from cloudpickle_jx._core.memo import EngineMemo, MemoLedger, Reservation
from cloudpickle_jx._core.registry import active_carriers
from cloudpickle_jx._core.stream import BufferTally, Chunks, writer_of


class Series:
    """Keeps the pickler in step with its reader, who sees only the dumps that succeed."""

    def __init__(self, file: Any, buffer_callback: Any, memo: EngineMemo) -> None:
        self._write: Callable[[Any], Any] = writer_of(file)
        self._memo = memo
        #: Where the engine writes.
        self.body = Chunks()
        #: The engine's buffer_callback.
        self.buffers = None if buffer_callback is None else BufferTally(buffer_callback)
        self.ledger = MemoLedger(memo)

    def start_over(self) -> None:
        """The memo has been cleared or replaced."""
        self.ledger = MemoLedger(self._memo)

    def begin(self, pickler: Any) -> Reservation:
        return self.ledger.begin(pickler, active_carriers())

    def commit(self, stream: Chunks) -> None:
        if self.buffers is not None:
            self.buffers.skip_abandoned(stream)
        stream.write_to(self._write)
        self.ledger.commit(stream)
        if self.buffers is not None:
            self.buffers.commit()
        self.body.clear()

    def roll_back(self, pickler: Any) -> None:
        self.body.clear()
        self.ledger.roll_back(pickler)
        if self.buffers is not None:
            self.buffers.abandon()
        if hasattr(pickler, "framer"):
            # The pure-Python engine would write the next dump's start into the abandoned frame.
            pickler.framer.current_frame = None
