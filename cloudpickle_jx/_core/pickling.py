"""What all our picklers do, whichever of pickle's engines writes the opcodes."""

from __future__ import annotations

import contextlib
import copyreg
import pickle
from collections.abc import Iterator, Mapping
from typing import Any

from cloudpickle_jx._core import stream
from cloudpickle_jx._core.carrier import has_given_anchor
from cloudpickle_jx._core.destination import Destination
from cloudpickle_jx._core.dispatch import Dispatch
from cloudpickle_jx._core.dump import Dump, Session
from cloudpickle_jx._core.memo import EngineMemo, Reservation, anchor_of, first_reservation
from cloudpickle_jx._core.registry import active_carriers
from cloudpickle_jx._core.series import Series
from cloudpickle_jx._core.standins import Reducer, call
from cloudpickle_jx._core.stream import Chunks
from cloudpickle_jx._core.tracer import Tracer
from cloudpickle_jx._core.upstream import CloudPickler
from cloudpickle_jx.errors import BackendError

_DEFAULT_TABLE = CloudPickler.dispatch_table
_COPYREG: dict[type, Any] = copyreg.dispatch_table  # type: ignore[attr-defined]
_UNSEEN: Any = object()


def memo_property(engine: Any) -> Any:
    """Lets the pickler notice when a caller reaches into a compiled engine's memo."""

    def get(self: PicklerCore) -> Any:
        if self._jx_series is not None:
            self._jx_series.ledger.note_exposed()
        return engine.memo.__get__(self)

    def set_(self: PicklerCore, memo: Any) -> None:
        engine.memo.__set__(self, memo)
        self._jx_start_over()

    return property(get, set_)


class PicklerCore:
    """A mixin, placed before the engine. Its attributes have a prefix to stay clear of subclasses'."""

    _jx_engine: Any
    _jx_destination = Destination
    dispatch_table: Any = _DEFAULT_TABLE
    proto: int
    fast: bool

    #: None in the pickler of `chunks_of`, which has no file and no second dump.
    _jx_series: Series | None = None
    _jx_session: Session | None = None
    #: During a dump: its object, and its carriers' memo indexes.
    _jx_current: tuple[Any, Reservation] | None = None
    #: Made at the dump's first object that is not of a built-in type.
    _jx_dispatch: Dispatch | None = None
    #: The dispatch's choices, one lookup closer.
    _jx_reducers: Mapping[type, Reducer | None] = {}

    def __init__(self, file: Any, protocol: int | None = None, buffer_callback: Any = None) -> None:
        series = self._jx_series = Series(file, buffer_callback, EngineMemo(self._jx_engine))
        self._jx_start_over()
        self._jx_start_engine(series.body, protocol, series.buffers)

    def _jx_start_engine(self, body: Chunks, protocol: int | None, buffer_callback: Any) -> None:
        if protocol is None or protocol < 0:
            protocol = pickle.HIGHEST_PROTOCOL
        self._jx_engine.__init__(self, body, protocol, buffer_callback=buffer_callback)
        self.proto = protocol

    @classmethod
    def chunks_of(cls, obj: Any, protocol: int | None = None, buffer_callback: Any = None) -> Chunks:
        """One dump by a pickler that is then thrown away. For compiled engines only."""
        self = cls.__new__(cls)
        body = Chunks()
        self._jx_start_engine(body, protocol, buffer_callback)
        reservation, entries = first_reservation(active_carriers())
        if entries:
            self._jx_engine.memo.__set__(self, entries)
        return self._jx_pickle(obj, body, reservation)

    def dump(self, obj: Any) -> None:
        series = self._jx_series
        if series is None:
            raise pickle.PicklingError(
                f"Pickler.__init__() was not called by {type(self).__name__}.__init__()"
            )
        if self._jx_current is not None:
            raise RuntimeError("this Pickler is in the middle of a dump")
        if series.ledger.was_emptied(self):
            self._jx_start_over()
        reservation = series.begin(self)
        try:
            self._jx_pickle(obj, series.body, reservation)
        except BaseException:
            series.roll_back(self)
            raise

    def _jx_pickle(self, obj: Any, body: Chunks, reservation: Reservation) -> Chunks:
        """Every dump goes through here. Returns the whole stream, after writing it if there is a file."""
        if self.dispatch_table is not _COPYREG:
            self._jx_give_engine_its_table()
        self._jx_current = obj, reservation
        try:
            try:
                self._jx_engine.dump(self, obj)
            except Exception as error:
                Tracer(self, obj, self._jx_trace).explain(error)
                raise
            dispatch = self._jx_dispatch
            if dispatch is not None and (openers := self._jx_openers(dispatch, body, reservation)):
                body = stream.assemble(body, self.proto, openers, reservation.fresh)
            elif reservation.fresh:
                self._jx_settle_unused(body, reservation.fresh)
            if self._jx_series is not None:
                self._jx_series.commit(body)
                for carrier in dispatch.carriers.values() if dispatch is not None else ():
                    carrier.commit()
            return body
        finally:
            # These lead back to this pickler, and the cycle would keep the graph until a collection.
            self._jx_current = None
            if self._jx_dispatch is not None:
                del self._jx_dispatch, self._jx_reducers

    def _jx_openers(self, dispatch: Dispatch, body: Chunks, reservation: Reservation) -> dict[int, Any]:
        """Appends the carriers' closers to the body, and returns their openers by memo index."""
        openers = {}
        for name, index in reservation.indexes.items():
            carrier = dispatch.carrier(name)
            closer = carrier.closer()
            if closer is not None:
                with stream.discarding_next(body):
                    self._jx_engine.dump(self, closer)
            opener = carrier.opener()
            if opener is not None:
                openers[index] = opener
            elif has_given_anchor(carrier) and stream.refers_to(body, index):
                raise BackendError(
                    f"the carrier of backend {name!r} used its anchor, but its opener() returned None, so "
                    "the stream could not be loaded: return the object that the anchor is to stand for"
                )
        return openers

    def _jx_settle_unused(self, body: Chunks, fresh: tuple[int, ...]) -> None:
        """No carrier has carried anything, and the reader's memo must still match the writer's."""
        compiled = self._jx_engine is pickle.Pickler
        if fresh[0] or not (
            self.fast or stream.drop_reserved(body, self.proto, len(fresh), compiled=compiled)
        ):
            stream.fill_reserved(body, self.proto, len(fresh))
        elif self._jx_series is not None:
            self._jx_series.ledger.drop_reserved(self)

    def _jx_give_engine_its_table(self) -> None:
        table = self.dispatch_table
        # cloudpickle's ChainMap costs the engine two Python calls per object. Our own
        # reducer_override already covers its first map, which leaves a plain dict.
        if table is _DEFAULT_TABLE and type(self).reducer_override is PicklerCore.reducer_override:
            table = _COPYREG
        descriptor = getattr(self._jx_engine, "dispatch_table", None)
        if descriptor is not None:
            descriptor.__set__(self, table)

    def reducer_override(self, obj: Any) -> Any:
        reduce = self._jx_reducers.get(type(obj), _UNSEEN)
        if reduce is None:
            return NotImplemented
        if reduce is _UNSEEN:
            reduce = (self._jx_dispatch or self._jx_begin_dispatch()).choose(type(obj))
        return NotImplemented if reduce is None else reduce(obj)

    def _jx_begin_dispatch(self) -> Dispatch:
        # A caller may also use reducer_override by itself, outside any dump.
        root, reservation = self._jx_current or (None, Reservation({}, ()))
        if self._jx_session is None:
            self._jx_session = Session(getattr(self, "globals_ref", {}), reusable=self._jx_series is not None)
        dump = self._jx_new_dump(self._jx_session, Tracer(self, root, self._jx_trace))
        dispatch = Dispatch(dump, {name: anchor_of(name) for name in reservation.indexes})
        self._jx_dispatch, self._jx_reducers = dispatch, dispatch.reducers
        return dispatch

    def _jx_new_dump(self, session: Session, tracer: Tracer, **mode: bool) -> Dump:
        table = _DEFAULT_TABLE if self.dispatch_table is _COPYREG else self.dispatch_table
        return Dump(self.proto, table, self._jx_destination(), session, tracer, **mode)

    @contextlib.contextmanager
    def _jx_trace(self, tracer: Tracer, follows_weak: bool) -> Iterator[Dispatch]:
        """While this lasts, reducer_override answers for a pass that writes nothing."""
        outer = self._jx_dispatch or self._jx_begin_dispatch()
        dump = self._jx_new_dump(Session({}), tracer, tracing=True, follows_weak=follows_weak)
        # No memo holds the real anchors for a trace, so these can be pickled by themselves.
        dispatch = Dispatch(dump, dict.fromkeys(outer.anchors, call(tuple)))
        self._jx_dispatch, self._jx_reducers = dispatch, dispatch.reducers
        try:
            yield dispatch
        finally:
            self._jx_dispatch, self._jx_reducers = outer, outer.reducers

    def clear_memo(self) -> None:
        self._jx_engine.clear_memo(self)
        self._jx_start_over()

    def _jx_start_over(self) -> None:
        if self._jx_series is not None:
            self._jx_series.start_over()
        self._jx_session = None
        self.globals_ref: dict[int, Any] = {}
