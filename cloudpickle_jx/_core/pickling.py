"""What all our picklers do, whichever base pickler writes the opcodes: compiled or pure-Python."""

from __future__ import annotations

import contextlib
import copyreg
import io
import pickle
from collections.abc import Iterator, Mapping
from typing import Any

from cloudpickle_jx._core.carrier import has_given_anchor
from cloudpickle_jx._core.destination import Destination
from cloudpickle_jx._core.dispatch import Dispatch
from cloudpickle_jx._core.dump import Dump, Session
from cloudpickle_jx._core.registry import active_carriers
from cloudpickle_jx._core.standins import Reducer
from cloudpickle_jx._core.stream import splicing
from cloudpickle_jx._core.stream.chunks import Chunks
from cloudpickle_jx._core.stream.memo import Reservation, first_reservation
from cloudpickle_jx._core.stream.series import Series
from cloudpickle_jx._core.tracing.tracer import Tracer
from cloudpickle_jx._core.upstream import CloudPickler
from cloudpickle_jx.errors import BackendError

DEFAULT_DISPATCH_TABLE = CloudPickler.dispatch_table
_COPYREG: dict[type, Any] = copyreg.dispatch_table  # type: ignore[attr-defined]
_HIGHEST = pickle.HIGHEST_PROTOCOL
_UNSEEN: Any = object()


def _is_in_this_package(function: Any) -> bool:
    return str(getattr(function, "__module__", "")).startswith("cloudpickle_jx.")


def is_compiled(base: Any) -> bool:
    """PyPy's pickle.Pickler is not."""
    return hasattr(base, "memo")


def memo_property(base: Any) -> Any:
    """Lets the pickler notice when a caller reaches into a compiled pickler's memo."""

    def get(self: PicklerCore) -> Any:
        if self._jx_series is not None:
            self._jx_series.ledger.note_exposed(self)
        return base.memo.__get__(self)

    def set_(self: PicklerCore, memo: Any) -> None:
        base.memo.__set__(self, memo)
        self._jx_start_over()

    return property(get, set_)


class PicklerCore:
    """A mixin, placed before the base pickler. Its attributes' prefix keeps them clear of subclasses'."""

    _jx_base: Any
    _jx_destination = Destination
    dispatch_table: Any = DEFAULT_DISPATCH_TABLE
    memo: Any
    proto: int
    fast: bool

    #: None in the pickler of `chunks_of`, which has no file and no second dump.
    _jx_series: Series | None = None
    _jx_session: Session | None = None
    #: During a dump: its object, and its carriers' memo indexes.
    _jx_current: tuple[Any, Mapping[str, int]] | None = None
    #: Made at the dump's first object that is not of a built-in type.
    _jx_dispatch: Dispatch | None = None
    #: The same as `_jx_dispatch.reducers`, kept here to save an attribute lookup for each object.
    _jx_reducers: Mapping[type, Reducer | None] = {}
    #: In an `ApartPickler`: the outer dump's tracer.
    _jx_outer: Any = None
    #: cloudpickle's attribute, which users fill to choose the globals of functions by value.
    globals_ref: dict[int, Any]

    def __init__(self, file: Any, protocol: int | None = None, buffer_callback: Any = None) -> None:
        series = self._jx_series = Series(file, buffer_callback, self._jx_base)
        self._jx_session = None
        self.globals_ref = {}
        if protocol is None or protocol < 0:
            protocol = _HIGHEST
        self._jx_base.__init__(self, series.body, protocol, buffer_callback=series.buffers)
        self.proto = protocol

    @classmethod
    def chunks_of(
        cls, obj: Any, protocol: int | None = None, buffer_callback: Any = None, body: Chunks | None = None
    ) -> Chunks:
        """One dump, into `body`, by a pickler that is then thrown away."""
        self, base = cls.__new__(cls), cls._jx_base
        if body is None:
            body = Chunks()
        if protocol is None or protocol < 0:
            protocol = _HIGHEST
        base.__init__(self, body, protocol, buffer_callback=buffer_callback)
        self.proto = protocol
        reservation, entries = first_reservation(active_carriers())
        if entries and is_compiled(base):
            base.memo.__set__(self, entries)
        elif entries:
            self.memo = dict(entries)
        self._jx_pickle(obj, body, reservation)
        return body

    @classmethod
    def dispatch_for(cls, root: Any) -> Dispatch:
        """The reducers of a dump of `root`, for a caller that walks the graph itself."""
        self = cls(io.BytesIO())
        self._jx_current = root, first_reservation(active_carriers())[0][0]
        return self._jx_begin_dispatch()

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
        reservation = series.ledger.begin(self, active_carriers())
        try:
            self._jx_pickle(obj, series.body, reservation)
        except BaseException:
            series.roll_back(self)
            raise

    def _jx_pickle(self, obj: Any, body: Chunks, reservation: Reservation) -> None:
        """Every dump goes through here. Leaves the stream in `body`, or writes it if there is a file."""
        indexes, fresh = reservation
        if self.dispatch_table is not _COPYREG:
            self._jx_pass_on_dispatch_table()
        self._jx_current = obj, indexes
        try:
            try:
                self._jx_base.dump(self, obj)
            except Exception as error:
                tracer: Any = (self._jx_dispatch or self._jx_begin_dispatch()).dump.lookahead
                tracer.raise_with_path(error)
                raise
            dispatch = self._jx_dispatch
            if indexes and dispatch is not None and (openers := self._jx_openers(dispatch, body)):
                splicing.assemble(body, self.proto, openers, fresh)
            elif fresh:
                self._jx_settle_unused(obj, body, fresh)
            if self._jx_series is not None:
                self._jx_series.commit()
                for carrier in dispatch.carriers.values() if dispatch is not None else ():
                    carrier.commit()
        finally:
            # These lead back to this pickler, and the cycle would keep the graph until a collection.
            tracer = self._jx_current = None
            if self._jx_dispatch is not None:
                del self._jx_dispatch, self._jx_reducers

    def _jx_openers(self, dispatch: Dispatch, body: Chunks) -> dict[int, Any]:
        """Appends the carriers' closers to the body, and returns their openers by memo index."""
        # All closers come first, since one may hold objects for another carrier's opener.
        for name in dispatch.reserved:
            closer = dispatch.carrier(name).closer()
            if closer is not None:
                with splicing.discarding_next(body):
                    self._jx_base.dump(self, closer)
        openers = {}
        for name, index in dispatch.reserved.items():
            carrier = dispatch.carriers[name]
            opener = carrier.opener()
            if opener is not None:
                openers[index] = opener
            elif has_given_anchor(carrier) and splicing.refers_to(body, index):
                raise BackendError(
                    f"the carrier of backend {name!r} used its anchor, but its opener() returned None, so "
                    "the stream could not be loaded: return the object that the anchor is to stand for"
                )
        return openers

    def _jx_settle_unused(self, obj: Any, body: Chunks, fresh: tuple[int, ...]) -> None:
        """For a dump that reserved memo indexes for carriers, none of which carried anything.

        The reader's memo must match the writer's. So both drop those indexes, or the stream fills them.
        """
        is_first, compiled = fresh[0] == 0, self._jx_base is pickle.Pickler and is_compiled(pickle.Pickler)
        # A class's pickle, with any pickle inside it, is compared between processes, of which only some may
        # have imported JPype.
        is_compared = issubclass(type(obj), type) or self._jx_outer is not None
        is_dropped = is_first and (
            self.fast
            or splicing.drop_reserved(body, self.proto, len(fresh), compiled)
            or (is_compared and splicing.renumber_without_reserved(body, len(fresh)))
        )
        if not is_dropped:
            splicing.fill_reserved(body, self.proto, len(fresh))
        elif self._jx_series is not None:
            self._jx_series.ledger.drop_reserved(self)

    def _jx_pass_on_dispatch_table(self) -> None:
        """A compiled pickler reads the attribute only in __init__, and users also set it later."""
        table = self.dispatch_table
        # cloudpickle's ChainMap costs the base pickler two Python calls per object. Our own
        # reducer_override already covers its first map, which leaves a plain dict.
        if table is DEFAULT_DISPATCH_TABLE and type(self).reducer_override is PicklerCore.reducer_override:
            table = _COPYREG
        descriptor = getattr(self._jx_base, "dispatch_table", None)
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
        root, indexes = self._jx_current or (None, {})
        session = self._jx_session
        if session is None:
            reusable = self._jx_series is not None
            session = self._jx_session = Session(self.globals_ref if reusable else {}, reusable)
        tracer = Tracer(self, root, PicklerCore._jx_trace)
        if self._jx_outer is not None:
            tracer.borrow_results(self._jx_outer)
        return self._jx_switch_to(session, tracer, indexes, False, True)

    def _jx_switch_to(
        self, session: Session, tracer: Tracer, indexes: Mapping[str, int], tracing: bool, follows_weak: bool
    ) -> Dispatch:
        """Starts a pass, for which reducer_override answers from now on."""
        table = self.dispatch_table
        table = DEFAULT_DISPATCH_TABLE if table is _COPYREG else table
        dump = Dump(self.proto, table, self._jx_destination(), session, tracer, tracing, follows_weak)
        # A user's reducer_override may have its own plans for what ours leaves to pickle. And a
        # fast pickler has no memo, so it must not hold on to anything.
        calls_hooks = self._jx_has_our_override() and not self.fast
        dispatch = self._jx_dispatch = Dispatch(dump, indexes, tracer.hooks_for if calls_hooks else None)
        self._jx_reducers = dispatch.reducers
        return dispatch

    def _jx_has_our_override(self) -> bool:
        override = type(self).reducer_override
        return override is PicklerCore.reducer_override or _is_in_this_package(override)

    @contextlib.contextmanager
    def _jx_trace(self, tracer: Tracer, follows_weak: bool) -> Iterator[Dispatch]:
        """While this lasts, reducer_override answers for a pass that writes nothing."""
        outer = self._jx_dispatch or self._jx_begin_dispatch()
        try:
            yield self._jx_switch_to(Session({}), tracer, outer.reserved, True, follows_weak)
        finally:
            self._jx_dispatch, self._jx_reducers = outer, outer.reducers

    @contextlib.contextmanager
    def _jx_survey(self, root: Any) -> Iterator[Dispatch]:
        """A trace outside any dump, in which carriers gather their findings."""
        self._jx_current = root, first_reservation(active_carriers())[0][0]
        try:
            with self._jx_trace(Tracer(self, root, PicklerCore._jx_trace), True) as dispatch:
                dispatch.dump.surveying = True
                yield dispatch
        finally:
            self._jx_current, self._jx_dispatch, self._jx_reducers = None, None, {}

    def clear_memo(self) -> None:
        self._jx_base.clear_memo(self)
        self._jx_start_over()

    def _jx_start_over(self) -> None:
        if self._jx_series is not None:
            self._jx_series.ledger.start_over()
        self._jx_session = None
        self.globals_ref = {}
