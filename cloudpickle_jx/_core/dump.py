"""What a reducer is told about the dump that it serves, and where it keeps its own state."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol, TypeVar

from cloudpickle_jx._core.destination import Destination

State = TypeVar("State")


class _States:
    __slots__ = ("_states",)

    _states: dict[type, Any]

    def state(self, kind: type[State]) -> State:
        """This object's own instance of `kind`, made with no arguments at the first call."""
        state = self._states.get(kind)
        if state is None:
            state = self._states[kind] = kind()
        return state


class Session(_States):
    """Holds the state that must last exactly as long as a pickler's memo, over any number of dumps."""

    __slots__ = ("globals_ref", "reusable")

    def __init__(self, globals_ref: dict[int, Any], reusable: bool = False) -> None:
        self._states = {}
        #: cloudpickle's map from the id of a function's globals to what is pickled in their place.
        self.globals_ref = globals_ref
        #: Whether the pickler may dump again, and then refer to the objects of this dump.
        self.reusable = reusable


class Lookahead(Protocol):
    """Answers questions about parts of the graph that the pickler may not have reached yet."""

    #: The object that is being dumped.
    root: Any

    def can_pickle(self, obj: Any) -> bool:
        """Whether this pickler could write the object."""

    def holds(self, obj: Any) -> bool:
        """Whether the dumped graph keeps the object alive."""

    def leads_to(self, start: Any, obj: Any) -> bool:
        """Whether a dump of `start` would come to the object."""

    def is_carried(self, cls: type) -> bool:
        """Whether a carrier takes the objects of this type."""


class Dump(_States):
    """One pass over one graph. Its state ends with it, so the next sees new imports and reducers."""

    __slots__ = (
        "destination",
        "dispatch_table",
        "follows_weak",
        "lookahead",
        "names",
        "protocol",
        "session",
        "surveying",
        "tracing",
    )

    def __init__(
        self,
        protocol: int,
        dispatch_table: Mapping[type, Any],
        destination: Destination,
        session: Session,
        lookahead: Lookahead,
        tracing: bool = False,
        follows_weak: bool = True,
    ) -> None:
        self._states = {}
        self.protocol = protocol
        #: The reducers that the user has registered, with the pickler or with copyreg.
        self.dispatch_table = dispatch_table
        self.destination = destination
        self.session = session
        self.lookahead = lookahead
        #: The reducers' table of strings, which they need too often to ask `state` for it.
        self.names: Any = None
        #: A trace writes nothing. It follows the graph to look ahead, or to explain a failure.
        self.tracing = tracing
        #: Whether this is the trace of `explain`, after which each carrier is asked for its findings.
        self.surveying = False
        #: False in the trace that finds out what the graph holds strongly.
        self.follows_weak = follows_weak
