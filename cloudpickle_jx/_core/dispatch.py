"""Decides, once per type and dump, which reducer an object goes to."""

from __future__ import annotations

import sys
from collections.abc import Mapping

from cloudpickle_jx._core.carrier import Carrier
from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.registry import PYTHON_RULES, carriers
from cloudpickle_jx._core.standins import Reducer, StandIn
from cloudpickle_jx.errors import refusal, type_name

# The pure-Python picklers ask reducer_override about these too. The compiled ones never do.
_BUILT_IN = frozenset(
    {type(None), bool, int, float, str, bytes, bytearray, tuple, list, dict, set, frozenset}
)


class Dispatch:
    """Asks the carriers first, then our rules for Python objects, then cloudpickle's."""

    def __init__(self, dump: Dump, anchors: Mapping[str, StandIn]) -> None:
        self.dump = dump
        self.anchors = anchors
        #: The choices so far. None leaves the type to pickle.
        self.reducers: dict[type, Reducer | None] = {}
        #: By backend name: the carriers that have been asked anything.
        self.carriers: dict[str, Carrier] = {}

    def choose(self, cls: type) -> Reducer | None:
        reducer = None
        if cls not in _BUILT_IN and not issubclass(cls, StandIn):
            reducer = self.carried_by(cls) or self._python_reducer(cls)
        self.reducers[cls] = reducer
        return reducer

    def carried_by(self, cls: type) -> Reducer | None:
        for name, carrier in carriers().items():
            reducer = self.carrier(name).reducer_for(cls) if carrier.module in sys.modules else None
            if reducer is None:
                continue
            if name not in self.anchors:
                raise refusal(type_name(cls), "its library was first imported during this dump", "Dump again")
            return reducer
        return None

    def carrier(self, name: str) -> Carrier:
        if name not in self.carriers:
            self.carriers[name] = carriers()[name].begin(self.dump, self.anchors.get(name) or StandIn())
        return self.carriers[name]

    def _python_reducer(self, cls: type) -> Reducer | None:
        dump = self.dump
        upstream = dump.destination.upstream
        registered = dump.dispatch_table.get(cls)
        if registered is not None and upstream.is_stock(registered):
            registered = None
        for rules in PYTHON_RULES:
            if (reducer := rules(dump, cls, registered)) is not None:
                return reducer
        return upstream.reducers.get(cls)
