"""What all our picklers do, whichever base pickler writes the opcodes: compiled or pure-Python."""

from __future__ import annotations

import io
import pickle
from collections.abc import Mapping
from typing import Any

from cloudpickle_jx._core.destination import Destination
from cloudpickle_jx._core.dump import COPYREG, DEFAULT_DISPATCH_TABLE, Dump, Session
from cloudpickle_jx._core.registry import active_carriers
from cloudpickle_jx._core.standins import Reducer
from cloudpickle_jx._core.stream import splicing
from cloudpickle_jx._core.stream.chunks import Chunks
from cloudpickle_jx._core.stream.series import Series, first_reservation, set_memo
from cloudpickle_jx._core.tracing import paths
from cloudpickle_jx.errors import BackendError

_UNSEEN: Any = object()


def memo_property(base: Any) -> Any:
    """Lets the pickler notice when a caller reaches into a compiled pickler's memo."""

    def get(self: PicklerCore) -> Any:
        if self._jx_series is not None:
            self._jx_series.is_memo_exposed = True
        return base.memo.__get__(self)

    def set_(self: PicklerCore, memo: Any) -> None:
        base.memo.__set__(self, memo)
        self._jx_start_over()

    return property(get, set_)


class PicklerCore:
    """A mixin, placed before the base pickler. Its attributes' prefix keeps them clear of subclasses'."""

    _jx_base: Any
    _jx_destination = Destination
    _jx_carriers = staticmethod(active_carriers)
    dispatch_table: Any = DEFAULT_DISPATCH_TABLE
    proto: int
    fast: bool
    #: cloudpickle's attribute, which users fill to choose the globals of functions by value.
    globals_ref: dict[int, Any]

    #: None in the pickler of `dump_once`, which has no second dump.
    _jx_series: Series | None = None
    _jx_session: Session | None = None
    #: During a dump: its object, and its carriers' memo indexes.
    _jx_current: tuple[Any, Mapping[str, int]] | None = None
    #: Made at the dump's first object that is not of a built-in type.
    _jx_dump: Dump | None = None
    #: The same as `_jx_dump.reducers`, kept here to save an attribute lookup for each object.
    _jx_reducers: Mapping[type, Reducer | None] = {}

    def __init__(self, file: Any, protocol: int | None = None, buffer_callback: Any = None) -> None:
        series = self._jx_series = Series(file, buffer_callback)
        self._jx_session, self.globals_ref = None, {}
        self.proto = pickle.HIGHEST_PROTOCOL if protocol is None or protocol < 0 else protocol
        self._jx_base.__init__(self, series.body, self.proto, buffer_callback=series.buffers)

    @classmethod
    def chunks_of(cls, obj: Any, protocol: int | None = None, buffer_callback: Any = None) -> Chunks:
        """One dump, by a pickler that is then thrown away."""
        body = Chunks()
        cls.dump_once(obj, protocol, buffer_callback, body, active_carriers())
        return body

    @classmethod
    def dump_once(cls, obj: Any, protocol: int | None, callback: Any, body: Any, carriers: Any) -> None:
        """`body` must be `Chunks` if there are carriers, whose openers are put before the graph."""
        self = cls.__new__(cls)
        self.proto = pickle.HIGHEST_PROTOCOL if protocol is None or protocol < 0 else protocol
        cls._jx_base.__init__(self, body, self.proto, buffer_callback=callback)
        if carriers:
            indexes, entries = first_reservation(tuple(carriers))
            set_memo(self, entries)
            self._jx_pickle(obj, body, indexes, tuple(indexes.values()))
        else:
            self._jx_pickle(obj, body, carriers, ())

    @classmethod
    def dump_for(cls, root: Any) -> Dump:
        """The pass that a dump of `root` would be, for a caller that walks the graph itself."""
        return Dump(cls(io.BytesIO()), root, Session({}), first_reservation(tuple(active_carriers()))[0])

    def dump(self, obj: Any) -> None:
        series = self._jx_series
        if series is None:
            raise pickle.PicklingError(
                f"Pickler.__init__() was not called by {type(self).__name__}.__init__()"
            )
        if self._jx_current is not None:
            raise RuntimeError("this Pickler is in the middle of a dump")
        if series.is_memo_exposed and series.finds_memo_emptied(self):
            self._jx_start_over()
        self._jx_dump, self._jx_reducers = None, {}  # A caller may have used reducer_override by itself.
        indexes, fresh = series.begin(self, active_carriers())
        try:
            self._jx_pickle(obj, series.body, indexes, fresh)
        except BaseException:
            series.roll_back(self)
            raise

    def _jx_pickle(self, obj: Any, body: Chunks, indexes: Mapping[str, int], fresh: tuple[int, ...]) -> None:
        """Every dump goes through here. `fresh` are the indexes that no earlier dump has filled."""
        if self.dispatch_table is not COPYREG:
            self._jx_pass_on_dispatch_table()
        self._jx_current = obj, indexes
        try:
            try:
                self._jx_base.dump(self, obj)
            except Exception as error:
                with self._jx_pass().trace() as trace:
                    paths.raise_with_path(error, trace)
                raise
            dump, series = self._jx_dump, self._jx_series
            if indexes and dump is not None and (openers := self._jx_openers(dump, body)):
                splicing.assemble(body, self.proto, openers, fresh)
            elif fresh:
                self._jx_settle_unused(obj, body, fresh)
            if series is not None:
                series.commit()
                for carrier in dump.carriers.values() if dump is not None else ():
                    carrier.commit()
        finally:
            self._jx_current = None
            if self._jx_dump is not None:
                self._jx_dump.close()
                self._jx_dump = None

    def _jx_openers(self, dump: Dump, body: Chunks) -> dict[int, Any]:
        """Appends the carriers' closers to the body, and returns their openers by memo index."""
        # All closers come first, since one may hold objects for another carrier's opener.
        for name in dump.reserved:
            if (closer := dump.carrier(name).closer()) is not None:
                with splicing.discarding_next(body):
                    self._jx_base.dump(self, closer)
        openers = {}
        for name, index in dump.reserved.items():
            if (opener := dump.carriers[name].opener()) is not None:
                openers[index] = opener
            elif dump.carriers[name]._anchor_was_read:
                from cloudpickle_jx._core.stream.opcodes import refers_to

                if refers_to(b"".join(body.read()), index):
                    raise BackendError(
                        f"the carrier of backend {name!r} used its anchor, but its opener() returned None: "
                        "return the object that the anchor is to stand for"
                    )
        return openers

    def _jx_settle_unused(self, obj: Any, body: Chunks, fresh: tuple[int, ...]) -> None:
        """For a dump that reserved memo indexes for carriers, none of which carried anything.

        The reader's memo must match the writer's. So both drop those indexes, or the stream fills them.
        """
        count, is_compared = len(fresh), self._jx_is_compared(obj)
        is_compiled = self._jx_base is pickle.Pickler and hasattr(pickle.Pickler, "memo")
        if fresh[0] != 0 or not (
            self.fast or splicing.drop_reserved(body, self.proto, count, is_compiled, is_compared)
        ):
            splicing.fill_reserved(body, self.proto, count)
        elif self._jx_series is not None:
            self._jx_series.drop_reserved(self)

    def _jx_is_compared(self, obj: Any) -> bool:
        """A class's pickle is compared between processes, of which only some may have imported JPype."""
        return issubclass(type(obj), type)

    def _jx_pass_on_dispatch_table(self) -> None:
        """A compiled pickler reads the attribute only in __init__, and users also set it later."""
        table = self.dispatch_table
        # cloudpickle's ChainMap costs the base pickler two Python calls per object. Our own
        # reducer_override already covers its first map, which leaves a plain dict.
        if table is DEFAULT_DISPATCH_TABLE and type(self).reducer_override is PicklerCore.reducer_override:
            table = COPYREG
        if hasattr(self._jx_base, "dispatch_table"):
            self._jx_base.dispatch_table.__set__(self, table)

    def reducer_override(self, obj: Any) -> Any:
        reduce = self._jx_reducers.get(type(obj), _UNSEEN)
        if reduce is None:
            return NotImplemented
        if reduce is _UNSEEN:
            reduce = (self._jx_dump or self._jx_pass()).choose(type(obj))
        return NotImplemented if reduce is None else reduce(obj)

    def _jx_pass(self) -> Dump:
        """The pass for which reducer_override answers."""
        if self._jx_dump is None:
            if self._jx_session is None:
                is_reusable = self._jx_series is not None
                self._jx_session = Session(self.globals_ref if is_reusable else {}, is_reusable)
            root, indexes = self._jx_current or (None, {})
            self._jx_dump = Dump(self, root, self._jx_session, indexes)
            self._jx_reducers = self._jx_dump.reducers
        return self._jx_dump

    def _jx_calls_hooks(self) -> bool:
        """Whether the dump may call an object's hooks in the base pickler's stead, and keep the results.

        A user's reducer_override may have its own plans for what ours leaves to pickle. And a fast pickler
        has no memo, so it must not hold on to anything.
        """
        return not self.fast and str(type(self).reducer_override.__module__).startswith("cloudpickle_jx.")

    def clear_memo(self) -> None:
        self._jx_base.clear_memo(self)
        self._jx_start_over()

    def _jx_start_over(self) -> None:
        if self._jx_series is not None:
            self._jx_series.forget_memo_size()
        self._jx_session, self.globals_ref = None, {}
