"""What all our picklers do, whichever of pickle's engines writes the opcodes."""

from __future__ import annotations

import contextlib
import copyreg
import pickle
import sys
from collections.abc import Iterator, Mapping
from typing import Any, Callable

from cloudpickle_jx._backends.registry import CARRYING
from cloudpickle_jx._core import paths, stream
from cloudpickle_jx._core.dump import Dump, Session
from cloudpickle_jx._core.memo import MemoLedger, anchor_of, first_places
from cloudpickle_jx._core.standins import Reducer, call
from cloudpickle_jx._core.stream import Chunks
from cloudpickle_jx._core.upstream import CloudPickler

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

    _jx_engine: Any
    dispatch_table: Any = _DEFAULT_TABLE
    proto: int
    fast: bool

    _jx_dump_class = Dump
    _jx_write: Callable[[Any], Any] | None = None
    _jx_ledger: MemoLedger | None = None
    _jx_session: Session | None = None
    _jx_dump: Dump | None = None
    _jx_reducers: Mapping[type, Reducer | None] = {}
    _jx_places: Mapping[str, int] = {}
    #: Holds the object that is being dumped.
    _jx_root: tuple[Any, ...] = ()

    def __init__(self, file: Any, protocol: int | None = None, buffer_callback: Any = None) -> None:
        self._jx_write = self.writer_of(file)
        self._jx_chunks = Chunks()
        self._jx_forget()
        self._jx_buffers = stream.BufferTally(buffer_callback)
        self._jx_start(self._jx_chunks, protocol, self._jx_buffers if buffer_callback is not None else None)

    def _jx_start(self, sink: Chunks, protocol: int | None, buffer_callback: Any) -> None:
        if protocol is None or protocol < 0:
            protocol = pickle.HIGHEST_PROTOCOL
        self._jx_engine.__init__(self, sink, protocol, buffer_callback=buffer_callback)
        self.proto = protocol

    @staticmethod
    def writer_of(file: Any) -> Callable[[Any], Any]:
        if not hasattr(file, "write"):
            raise TypeError("file must have a 'write' attribute")
        return file.write

    @classmethod
    def chunks_of(cls, obj: Any, protocol: int | None = None, buffer_callback: Any = None) -> Chunks:
        """One dump by a pickler that is then thrown away. For compiled engines only."""
        self = cls.__new__(cls)
        chunks = Chunks()
        self._jx_start(chunks, protocol, buffer_callback)
        active: tuple[str, ...] = ()
        for name, carrier in CARRYING.items():
            if carrier.module in sys.modules:
                active += (name,)
        places, entries = first_places(active)
        if active:
            self._jx_engine.memo.__set__(self, entries)
        try:
            return self._jx_run(obj, chunks, places, places)
        finally:
            if self._jx_dump is not None:
                self._jx_end()

    def dump(self, obj: Any) -> None:
        if self._jx_write is None or self._jx_ledger is None:
            raise pickle.PicklingError(
                f"Pickler.__init__() was not called by {type(self).__name__}.__init__()"
            )
        if self._jx_root:
            raise RuntimeError("this Pickler is in the middle of a dump")
        if self._jx_ledger.was_emptied(self):
            self._jx_forget()
        ledger, chunks = self._jx_ledger, self._jx_chunks
        fresh = ledger.begin(self)
        try:
            whole = self._jx_run(obj, chunks, ledger.places, fresh)
            self._jx_buffers.skip_abandoned(whole)
            whole.write_to(self._jx_write)
        except BaseException:
            ledger.roll_back(self)
            self._jx_buffers.abandon()
            raise
        else:
            ledger.commit(whole)
            self._jx_buffers.commit()
            for carrier in self._jx_dump.carriers.values() if self._jx_dump is not None else ():
                carrier.commit()
        finally:
            chunks.clear()
            self._jx_end()

    def _jx_run(
        self, obj: Any, chunks: Chunks, places: Mapping[str, int], fresh: Mapping[str, int]
    ) -> Chunks:
        """`places` are the carriers' places in the memo; the reader has not yet filled the `fresh` ones."""
        if self.dispatch_table is not _COPYREG:
            self._jx_set_table()
        self._jx_root, self._jx_places = (obj,), places
        try:
            self._jx_engine.dump(self, obj)
        except Exception as error:
            paths.explain(error, obj, self)
            raise
        if self._jx_dump is not None and places and (openers := self._jx_openers(self._jx_dump, chunks)):
            return stream.assemble(chunks, self.proto, openers, fresh.values())
        if not fresh:
            return chunks
        is_first, engine = 0 in fresh.values(), self._jx_engine
        if is_first and (self.fast or stream.unreserve(chunks, self.proto, len(fresh), engine)):
            if self._jx_ledger is not None:
                self._jx_ledger.give_up_places(self)
        else:
            stream.fill_reserved(chunks, self.proto, len(fresh))
        return chunks

    def _jx_openers(self, dump: Dump, chunks: Chunks) -> dict[int, Any]:
        openers = {}
        for name, place in self._jx_places.items():
            carrier = dump.carrier(name)
            closer = carrier.closer()
            if closer is not None:
                with stream.discarding_next(chunks):
                    self._jx_engine.dump(self, closer)
            opener = carrier.opener()
            if opener is not None:
                openers[place] = opener
        return openers

    def _jx_end(self) -> None:
        self._jx_root = ()
        if self._jx_dump is not None:
            self._jx_dump.close()
            del self._jx_dump, self._jx_reducers

    def _jx_set_table(self) -> None:
        table = self.dispatch_table
        # cloudpickle's ChainMap costs the engine two Python calls per object. Our own
        # reducer_override already covers its first map, which leaves a plain dict.
        if table is _DEFAULT_TABLE and type(self).reducer_override is PicklerCore.reducer_override:
            table = _COPYREG
        slot = getattr(self._jx_engine, "dispatch_table", None)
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
        anchors = {name: anchor_of(name) for name in self._jx_places}
        table = _DEFAULT_TABLE if self.dispatch_table is _COPYREG else self.dispatch_table
        dump = self._jx_dump_class(session, table, self.proto, anchors)
        dump.can_pickle, dump.holds = self._jx_can_pickle, self._jx_holds
        dump.reusable = self._jx_write is not None
        self._jx_dump, self._jx_reducers = dump, dump.reducers
        return dump

    @contextlib.contextmanager
    def _jx_tracing(self) -> Iterator[Dump]:
        """While this lasts, reducer_override answers for a pass that writes nothing."""
        real = self._jx_dump or self._jx_begin()
        trace = self._jx_begin(Session({}))
        trace.tracing = True
        # No memo holds the real anchors for a trace.
        trace.anchors = dict.fromkeys(real.anchors, call(tuple))
        trace.held = real.held
        try:
            yield trace
        finally:
            trace.close()
            self._jx_dump, self._jx_reducers = real, real.reducers

    def _jx_can_pickle(self, obj: Any) -> bool:
        with self._jx_tracing():
            return paths.try_pickle(obj, self) is None

    def _jx_holds(self, target: Any) -> bool:
        assert self._jx_dump is not None
        held = self._jx_dump.held
        if not held:
            with self._jx_tracing() as trace:
                trace.follows_weak = False
                held.update(paths.reachable(self._jx_root, self))
        return id(target) in held

    def clear_memo(self) -> None:
        self._jx_engine.clear_memo(self)
        self._jx_forget()

    def _jx_forget(self) -> None:
        self._jx_ledger = MemoLedger()
        self._jx_session = None
        self.globals_ref: dict[int, Any] = {}
