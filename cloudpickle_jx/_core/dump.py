"""Decides, once per type and dump, which reducer an object goes to."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from types import ModuleType
from typing import Any, Callable

from cloudpickle_jx._backends.registry import CARRYING, Carrier
from cloudpickle_jx._core.standins import Reducer, StandIn
from cloudpickle_jx._core.upstream import CLOUDPICKLE, Upstream
from cloudpickle_jx._reducers import reducer_for
from cloudpickle_jx._reducers.modules import ImportCheck
from cloudpickle_jx.errors import refusal, type_name

# The pure-Python picklers ask reducer_override about these too. The compiled ones never do.
_BUILT_IN = frozenset(
    {type(None), bool, int, float, str, bytes, bytearray, tuple, list, dict, set, frozenset}
)


class Session:
    """What lasts as long as a pickler's memo."""

    def __init__(self, namespaces: dict[int, Any]) -> None:
        #: By id: the stand-in for a function's globals. This is cloudpickle's `globals_ref`.
        self.namespaces = namespaces
        #: By id: (the original, which keeps the id taken, and its stand-in).
        self.shells: dict[int, tuple[Any, Any]] = {}
        #: By backend name: whatever its carrier keeps from one dump to the next.
        self.kept: dict[str, Any] = {}


class Dump:
    """One pass over one graph. Nothing outlives it, so later imports and reducers are seen."""

    upstream: Upstream = CLOUDPICKLE
    #: Whether the stream goes straight to a worker, and is not stored.
    for_worker = False
    #: A trace only follows the graph, to explain a failure or to try something out.
    tracing = False
    #: Off in the trace that finds out what the graph holds strongly.
    follows_weak = True
    #: Whether an object could be pickled here. The pickler sets this and `holds`.
    can_pickle: Callable[[Any], bool]
    #: Whether the graph keeps an object alive.
    holds: Callable[[Any], bool]

    def __init__(
        self, session: Session, table: Mapping[type, Any], protocol: int, anchors: Mapping[str, StandIn]
    ) -> None:
        self.session = session
        self.table = table
        self.protocol = protocol
        self.anchors = anchors
        #: Whether the same pickler may dump again.
        self.reusable = False
        self.reducers: dict[type, Reducer | None] = {}
        self.carriers: dict[str, Carrier] = {}
        #: By name: each module that came up, and whether the loader is to import it.
        self.modules: dict[str, bool] = {}
        #: By id: what the graph holds strongly. Filled at the first weak reference.
        self.held: dict[int, Any] = {}
        #: Objects, by id, that a reducer has marked for another reducer.
        self.marked: dict[int, Any] = {}
        self._imports: ImportCheck | None = None

    def choose(self, cls: type) -> Reducer | None:
        """The reducer for objects of exactly this type, or None to leave them to pickle."""
        reducer = self.reducers[cls] = self._choose(cls)
        return reducer

    def _choose(self, cls: type) -> Reducer | None:
        if cls in _BUILT_IN or issubclass(cls, StandIn):
            return None
        for name, carrier in CARRYING.items():
            reducer = self.carrier(name).reducer_for(cls) if carrier.module in sys.modules else None
            if reducer is None:
                continue
            if name not in self.anchors:
                raise refusal(type_name(cls), "its library was first imported during this dump", "Dump again")
            return reducer
        registered = self.table.get(cls)
        if registered is not None and self.upstream.is_stock(registered):
            registered = None
        return reducer_for(self, cls, registered) or self.upstream.reducers.get(cls)

    def carrier(self, name: str) -> Carrier:
        if name not in self.carriers:
            self.carriers[name] = CARRYING[name].begin(self, self.anchors.get(name) or StandIn())
        return self.carriers[name]

    def travels_by_name(self, obj: Any, name: str | None = None) -> bool:
        """Whether the loader can import this function, class or other named object."""
        found = self.upstream.find_name(obj, name)
        return found is not None and self.module_travels_by_name(found[0])

    def module_travels_by_name(self, module: ModuleType) -> bool:
        name = module.__name__
        if name not in self.modules:
            if self._imports is None:
                self._imports = ImportCheck.current()
            self.modules[name] = (
                name in sys.modules
                and not self.upstream.is_registered_by_value(module)
                and self._imports.can_import(name)
            )
        return self.modules[name]

    def adapt_function(self, function: Any, reduction: tuple[Any, ...]) -> tuple[Any, ...]:
        """A last say on a function that goes by value."""
        return reduction

    def close(self) -> None:
        """Breaks the cycles, so that the graph is freed without waiting for the collector."""
        self.reducers.clear()
        self.carriers.clear()
        del self.can_pickle, self.holds
