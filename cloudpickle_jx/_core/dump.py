"""One pass over a graph: which reducer each object goes to, and what that reducer may ask."""

from __future__ import annotations

import copyreg
import functools
import operator
from collections import ChainMap
from collections.abc import Iterator, Mapping
from types import BuiltinFunctionType, FunctionType
from typing import Any, TypeVar

from cloudpickle_jx._core import hooks
from cloudpickle_jx._core.destination import Destination
from cloudpickle_jx._core.names import Names
from cloudpickle_jx._core.standins import Reduced, Reducer, Reduction, StandIn, anchor_of, call
from cloudpickle_jx._core.tracing import paths
from cloudpickle_jx._core.upstream import CloudPickler
from cloudpickle_jx.errors import refusal, type_name

State = TypeVar("State")

ATOMS = frozenset({type(None), bool, int, float, str, bytes})
# The pure-Python picklers ask reducer_override about these too. The compiled ones never do.
BUILT_IN = ATOMS | {bytearray, tuple, list, dict, set, frozenset}
DEFAULT_DISPATCH_TABLE = CloudPickler.dispatch_table
COPYREG: dict[type, Any] = copyreg.dispatch_table  # type: ignore[attr-defined]
_CODE_TYPES = frozenset({FunctionType, BuiltinFunctionType, type})
_MOST_NAMES = 4096
_REDUCTION = operator.attrgetter("reduction")


class _States:
    _states: dict[Any, Any]

    def state(self, kind: type[State]) -> State:
        """This object's own instance of `kind`, made with no arguments at the first call."""
        state = self._states.get(kind)
        if state is None:
            state = self._states[kind] = kind()
        return state

    def notes(self, topic: str) -> dict[Any, Any]:
        """This object's own dict for the topic."""
        return self._states.setdefault(topic, {})


class Session(_States):
    """Holds the state that must last exactly as long as a pickler's memo, over any number of dumps."""

    def __init__(self, globals_ref: dict[int, Any], reusable: bool = False) -> None:
        self._states = {}
        #: cloudpickle's map from the id of a function's globals to what is pickled in their place.
        self.globals_ref = globals_ref
        #: Whether the pickler may dump again, and then refer to the objects of this dump.
        self.reusable = reusable


class Traced:
    """What a dump's traces have found. Each dict has objects by their ids."""

    def __init__(self) -> None:
        self.held: dict[int, Any] = {}
        #: The rest of the walk that fills `held`. It goes only as far as a question needs.
        self.unvisited: Iterator[paths.Visit] | None = None
        self.picklable: dict[int, Any] = {}
        self.unpicklable: dict[int, Any] = {}
        #: The names of the modules that the objects tried so far would have the loader import.
        self.imports: set[str] = set()


class Dump(_States):
    """One pass over one graph. Its state ends with it, so the next sees new imports and reducers."""

    #: Chooses a reducer, given a dump, a type and the user's reducer for it. A layer above supplies it.
    python_rules: Any
    #: Whether this is a trace: a pass that writes nothing, but looks ahead or finds the path for an error.
    tracing = False
    #: Whether this is the trace of `explain`, after which each carrier is asked for its findings.
    surveying = False
    #: False in the trace that finds out what the graph holds strongly.
    follows_weak = True
    #: Dumps share it, since most of their names are those of the dump before.
    names = Names()

    def __init__(self, pickler: Any, root: Any, session: Session, reserved: Mapping[str, int]) -> None:
        self._states = {}
        self.pickler, self.root, self.session = pickler, root, session
        self.protocol: int = pickler.proto
        #: The reducers that the user has registered, with the pickler or with copyreg.
        self.dispatch_table: Mapping[type, Reducer] = pickler.dispatch_table
        if self.dispatch_table is COPYREG:  # The base pickler gets this part alone, which is quicker.
            self.dispatch_table = DEFAULT_DISPATCH_TABLE
        destination: Destination = pickler._jx_destination()
        self.destination = destination
        self.upstream = destination.upstream
        #: Whether the stream may be kept, and so meet another Python.
        self.is_stored = not (destination.is_worker or destination.is_fingerprint)
        if len(Dump.names) > _MOST_NAMES:
            Dump.names = Names()
        self.names = Dump.names
        #: By backend name: the memo index of each carrier that was active when the dump began.
        self.reserved = reserved
        #: By backend name: the carriers that have been asked anything.
        self.carriers: dict[str, Any] = {}
        #: The choices so far. None leaves the type to pickle.
        self.reducers: dict[type, Reducer | None] = {Reduced: _REDUCTION}

    def close(self) -> None:
        """These lead back to this pass, and the cycles would keep the graph alive until a collection."""
        self.reducers.clear()
        self.carriers.clear()
        self._states.clear()

    def choose(self, cls: type) -> Reducer | None:
        """Asks the carriers first, then our rules for Python objects, then cloudpickle's."""
        reducer = None
        if cls in _CODE_TYPES and not self.reserved and self.dispatch_table is DEFAULT_DISPATCH_TABLE:
            reducer = Dump.python_rules(self, cls, COPYREG.get(cls))  # The usual case, by a shorter way.
        elif cls not in BUILT_IN and not issubclass(cls, StandIn):
            reducer = self._carried_by(cls) or self._python_reducer(cls)
        self.reducers[cls] = reducer
        return reducer

    def carrier(self, name: str) -> Any:
        if name not in self.carriers:
            # No memo holds the real anchor for a trace, so it gets one that can be pickled by itself.
            anchor = call(tuple) if self.tracing else anchor_of(name)
            self.carriers[name] = self.pickler._jx_carriers()[name].begin(self, anchor)
        return self.carriers[name]

    def _carried_by(self, cls: type) -> Reducer | None:
        for name in self.pickler._jx_carriers():
            if (reducer := self.carrier(name).reducer_for(cls)) is not None:
                if name in self.reserved:
                    return reducer
                raise refusal(type_name(cls), "its library was first imported during this dump", "Dump again")
        return None

    def _python_reducer(self, cls: type) -> Reducer | None:
        in_table = _look_up(self.dispatch_table, cls)
        registered = None if in_table is None or self.upstream.is_stock(in_table) else in_table
        reducer: Reducer | None = Dump.python_rules(self, cls, registered) or self.upstream.reducers.get(cls)
        is_users = reducer is not None and reducer is registered
        has_hooks = is_users or (in_table is None and hooks.has_hooks(cls))
        if not (has_hooks and self.pickler._jx_calls_hooks()):
            return reducer
        if reducer is None or is_users:
            return self._once("reduce", reducer or operator.methodcaller("__reduce_ex__", self.protocol))
        return lambda obj: self.reduce_ex(obj) if (found := reducer(obj)) is NotImplemented else found

    def _once(self, topic: str, hook: Reducer) -> Reducer:
        writer = None if self.tracing else self.destination
        return functools.partial(hooks.call_once, self.notes(topic), writer, hook)

    def reduce_ex(self, obj: Any) -> Reduction:
        """For a reducer to use in place of `obj.__reduce_ex__`, which then runs once for all passes."""
        return self._once("reduce", operator.methodcaller("__reduce_ex__", self.protocol))(obj)

    def getstate(self, obj: Any) -> Any:
        """The same for `obj.__getstate__`."""
        # In a tuple of its own, a state cannot be taken for a reduction.
        return self._once("getstate", lambda obj: (obj.__getstate__(),))(obj)[0]

    def share_hook_results(self, other: Dump) -> None:
        self._states.update(reduce=other.notes("reduce"), getstate=other.notes("getstate"))

    def ask(self, pickler: Any, obj: Any) -> Reduction:
        """What this pickler's reducer_override gives in this pass. A subclass's own may call ours."""
        before = pickler._jx_dump, pickler._jx_reducers
        pickler._jx_dump, pickler._jx_reducers = self, self.reducers
        try:
            return pickler.reducer_override(obj)
        finally:
            pickler._jx_dump, pickler._jx_reducers = before

    def trace(self, follows_weak: bool = True) -> Dump:
        """A new pass that writes nothing, to use in a `with` statement."""
        trace = Dump(self.pickler, self.root, Session({}), self.reserved)
        trace.tracing, trace.is_stored, trace.follows_weak = True, False, follows_weak
        trace.share_hook_results(self)
        if follows_weak:
            trace._states[Traced] = self.state(Traced)
        trace.reducers.update({cls: None for cls, reducer in self.reducers.items() if reducer is None})
        return trace

    def __enter__(self) -> Dump:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def can_carry(self, part: Any) -> bool:
        """Whether to write a part that cloudpickle leaves out, which must not make the dump fail."""
        kind = type(part)
        if kind in ATOMS or (kind in (list, tuple, set) and ATOMS.issuperset(map(type, part))):
            return True
        if self.tracing and not self.surveying:
            # It cannot be the cause of a failure, but the graph does hold it.
            return not self.follows_weak
        return self.can_pickle(part)

    def can_pickle(self, obj: Any) -> bool:
        """Whether this pickler could write the object."""
        traced = self.state(Traced)
        if id(obj) not in traced.picklable and id(obj) not in traced.unpicklable:
            with self.trace() as trace:
                try:
                    traced.picklable.update(paths.try_pickle(obj, trace, traced.picklable))
                    traced.imports.update(trace.destination.modules)
                except Exception:
                    traced.unpicklable[id(obj)] = obj
        return id(obj) not in traced.unpicklable

    def holds(self, obj: Any) -> bool:
        """Whether the dumped graph keeps the object alive."""
        traced = self.state(Traced)
        traced.unvisited = traced.unvisited or self._strongly_held(self.root)
        while id(obj) not in traced.held and (visit := next(traced.unvisited, None)):
            traced.held[id(visit.obj)] = visit.obj
        return id(obj) in traced.held

    def leads_to(self, start: Any, obj: Any) -> bool:
        """Whether a dump of `start` would come to the object."""
        return any(visit.obj is obj for visit in self._strongly_held(start))

    def _strongly_held(self, start: Any) -> Iterator[paths.Visit]:
        with self.trace(follows_weak=False) as trace:
            yield from paths.walk(start, trace)

    def is_carried(self, cls: type) -> bool:
        """Whether a carrier takes the objects of this type."""
        with self.trace() as trace:
            return trace._carried_by(cls) is not None


def _look_up(table: Mapping[type, Reducer], cls: type) -> Reducer | None:
    # ChainMap's own get takes five times as long.
    for mapping in table.maps if type(table) is ChainMap else (table,):
        if cls in mapping:
            return mapping[cls]
    return None
