"""What all our picklers do, whichever of pickle's engines writes the opcodes."""

from __future__ import annotations

import contextlib
import copyreg
import pickle
import sys
from collections.abc import Iterator, Mapping
from typing import Any, Callable

from . import paths, stream
from .backends.registry import CARRYING
from .dispatch import Dump, Session
from .memo import MemoLedger
from .standins import Reducer, StandIn
from .stream import Chunks
from .upstream import CloudPickler

_DEFAULT_TABLE = CloudPickler.dispatch_table
_COPYREG: dict[type, Any] = copyreg.dispatch_table  # type: ignore[attr-defined]
_UNSEEN: Any = object()


def memo_property(engine: Any) -> Any:
    """Lets the pickler notice when a caller reaches into a compiled engine's memo."""

    def get(self: PicklerCore) -> Any:
        if self._jx_ledger is not None:
            self._jx_ledger.touched = True
        return engine.memo.__get__(self)

    def set_(self: PicklerCore, memo: Any) -> None:
        engine.memo.__set__(self, memo)
        self._jx_forget()

    return property(get, set_)


class PicklerCore:
    """A mixin, placed before the engine. Its attributes have a prefix to stay clear of subclasses'."""

    engine: Any
    dispatch_table: Any = _DEFAULT_TABLE
    proto: int

    _jx_dump_class = Dump
    _jx_write: Callable[[Any], Any] | None = None
    _jx_ledger: MemoLedger | None = None
    _jx_session: Session | None = None
    _jx_dump: Dump | None = None
    _jx_reducers: Mapping[type, Reducer | None] = {}
    _jx_anchors: Mapping[str, StandIn] = {}

    def __init__(self, file: Any, protocol: int | None = None, buffer_callback: Any = None) -> None:
        self._jx_write = self.writer_of(file)
        self._jx_chunks = Chunks()
        self._jx_forget()
        assert self._jx_ledger is not None
        self._jx_buffers = stream.BufferTally(buffer_callback)
        self._jx_start(self._jx_chunks, protocol, self._jx_buffers if buffer_callback is not None else None)

    def _jx_start(self, sink: Chunks, protocol: int | None, buffer_callback: Any) -> None:
        if protocol is None or protocol < 0:
            protocol = pickle.HIGHEST_PROTOCOL
        self.engine.__init__(self, sink, protocol, buffer_callback=buffer_callback)
        self.proto = protocol

    @staticmethod
    def writer_of(file: Any) -> Callable[[Any], Any]:
        if not hasattr(file, "write"):
            raise TypeError("file must have a 'write' attribute")
        return file.write

    @classmethod
    def chunks_of(cls, obj: Any, protocol: int | None = None, buffer_callback: Any = None) -> Chunks:
        """One dump by a pickler that is then thrown away."""
        self = cls.__new__(cls)
        chunks = Chunks()
        self._jx_start(chunks, protocol, buffer_callback)
        places = {}
        for name, carrier in CARRYING.items():
            if carrier.module in sys.modules:
                places[name] = len(places)
        if places:
            anchors = self._jx_anchors = {name: StandIn() for name in places}
            self.memo = dict(enumerate(zip(places.values(), anchors.values())))
            if isinstance(self.memo, dict):
                self.memo = {id(anchor): (place, anchor) for place, anchor in self.memo.values()}
        return self._jx_run(obj, chunks, places, places, None)

    def dump(self, obj: Any) -> None:
        if self._jx_write is None or self._jx_ledger is None:
            raise pickle.PicklingError(f"Pickler.__init__() was not called by {type(self).__name__}.__init__()")
        if self._jx_dump is not None:
            raise RuntimeError("this Pickler is in the middle of a dump")
        if self._jx_ledger.was_emptied(self):
            self._jx_forget()
        ledger, chunks = self._jx_ledger, self._jx_chunks
        fresh = ledger.begin(self)
        self._jx_anchors = ledger.anchors
        try:
            whole = self._jx_run(obj, chunks, ledger.places, fresh, self._jx_write)
            ledger.commit(whole)
        except BaseException:
            ledger.roll_back(self)
            self._jx_buffers.abandon()
            raise
        finally:
            chunks.clear()

    def _jx_run(
        self,
        obj: Any,
        chunks: Chunks,
        places: Mapping[str, int],
        fresh: Mapping[str, int],
        write: Callable[[Any], Any] | None,
    ) -> Chunks:
        self._jx_set_table()
        try:
            try:
                self.engine.dump(self, obj)
            except Exception as error:
                paths.explain(error, obj, self)
                raise
            dump = self._jx_dump
            whole = chunks
            if dump is not None and (places or dump.weak):
                whole = self._jx_finish(dump, obj, chunks, places, fresh)
            elif fresh:
                whole = stream.assemble(chunks, self.proto, {}, fresh.values())
            if write is not None:
                self._jx_buffers.skip_abandoned(whole)
                whole.write_to(write)
                self._jx_buffers.commit()
                for carrier in dump.carriers.values() if dump is not None else ():
                    carrier.commit()
            return whole
        finally:
            if self._jx_dump is not None:
                self._jx_dump.close()
                del self._jx_dump, self._jx_reducers

    def _jx_finish(
        self, dump: Dump, obj: Any, chunks: Chunks, places: Mapping[str, int], fresh: Mapping[str, int]
    ) -> Chunks:
        if dump.weak:
            paths.check_weak_targets(dump, obj, self)
        openers = {}
        for name, place in places.items():
            carrier = dump.carrier(name)
            closer = carrier.closer()
            if closer is not None:
                with stream.discarding_next(chunks):
                    self.engine.dump(self, closer)
            opener = carrier.opener()
            if opener is not None:
                openers[place] = opener
        return stream.assemble(chunks, self.proto, openers, fresh.values())

    def _jx_set_table(self) -> None:
        table = self.dispatch_table
        # cloudpickle's ChainMap costs the engine two Python calls per object. Our own
        # reducer_override already covers its first map, which leaves a plain dict.
        if table is _DEFAULT_TABLE and type(self).reducer_override is PicklerCore.reducer_override:
            table = _COPYREG
        slot = getattr(self.engine, "dispatch_table", None)
        if slot is not None:
            slot.__set__(self, table)

    def reducer_override(self, obj: Any) -> Any:
        reduce = self._jx_reducers.get(type(obj), _UNSEEN)
        if reduce is None:
            return NotImplemented
        if reduce is _UNSEEN:
            reduce = (self._jx_dump or self._jx_begin()).choose(type(obj))
        return NotImplemented if reduce is None else reduce(obj)

    def _jx_begin(self, session: Session | None = None) -> Dump:
        if session is None:
            if self._jx_session is None:
                self._jx_session = Session(getattr(self, "globals_ref", {}))
            session = self._jx_session
        dump = self._jx_dump_class(session, self.dispatch_table, self.proto, self._jx_anchors, self._jx_can_pickle)
        dump.reusable = self._jx_write is not None
        self._jx_dump, self._jx_reducers = dump, dump.reducers
        return dump

    @contextlib.contextmanager
    def _jx_tracing(self) -> Iterator[Dump]:
        """While this lasts, reducer_override answers for a pass that writes nothing."""
        real = self._jx_dump or self._jx_begin()
        trace = self._jx_begin(Session({}))
        trace.tracing = True
        try:
            yield trace
        finally:
            trace.close()
            self._jx_dump, self._jx_reducers = real, real.reducers

    def _jx_can_pickle(self, obj: Any) -> bool:
        with self._jx_tracing() as trace:
            trace.probing = True
            return paths.try_pickle(obj, self) is None

    def clear_memo(self) -> None:
        self.engine.clear_memo(self)
        self._jx_forget()

    def _jx_forget(self) -> None:
        self._jx_ledger = MemoLedger()
        self._jx_session = None
        self.globals_ref: dict[int, Any] = {}
