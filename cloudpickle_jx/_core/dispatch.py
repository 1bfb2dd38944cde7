"""Decides, once per type and dump, which reducer an object goes to."""

from __future__ import annotations

import operator
import sys
from collections import ChainMap
from collections.abc import Mapping
from typing import Callable

from cloudpickle_jx._core.carrier import Carrier
from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.hooks import Hooks, has_hooks
from cloudpickle_jx._core.registry import PYTHON_RULES, carriers
from cloudpickle_jx._core.standins import Reduced, Reducer, StandIn, call
from cloudpickle_jx._core.stream.memo import anchor_of
from cloudpickle_jx.errors import refusal, type_name

# The pure-Python picklers ask reducer_override about these too. The compiled ones never do.
BUILT_IN = frozenset({type(None), bool, int, float, str, bytes, bytearray, tuple, list, dict, set, frozenset})
_REDUCTION = operator.attrgetter("reduction")


class Dispatch:
    """Asks the carriers first, then our rules for Python objects, then cloudpickle's."""

    __slots__ = ("_hooks", "carriers", "dump", "reducers", "reserved")

    def __init__(
        self, dump: Dump, reserved: Mapping[str, int], hooks: Callable[[Dump], Hooks] | None
    ) -> None:
        """`hooks` is None if the pickler has to leave the calling of hooks to its base pickler."""
        self.dump = dump
        #: By backend name: the memo index of each carrier that was active when the dump began.
        self.reserved = reserved
        self._hooks = hooks
        #: The choices so far. None leaves the type to pickle.
        self.reducers: dict[type, Reducer | None] = {}
        #: By backend name: the carriers that have been asked anything.
        self.carriers: dict[str, Carrier] = {}

    def choose(self, cls: type) -> Reducer | None:
        reducer: Reducer | None = None
        if cls is Reduced:
            reducer = _REDUCTION
        elif cls not in BUILT_IN and not issubclass(cls, StandIn):
            reducer = self.carried_by(cls) or self._python_reducer(cls)
        self.reducers[cls] = reducer
        return reducer

    def carried_by(self, cls: type) -> Reducer | None:
        for name, kind in carriers().items():
            if kind.module not in sys.modules:
                continue
            reducer = (self.carriers.get(name) or self.carrier(name)).reducer_for(cls)
            if reducer is None:
                continue
            if name not in self.reserved:
                raise refusal(type_name(cls), "its library was first imported during this dump", "Dump again")
            return self._sharing_hooks(cls, reducer) if has_hooks(cls, kind.module) else reducer
        return None

    def carrier(self, name: str) -> Carrier:
        carrier = self.carriers.get(name)
        if carrier is None:
            # No memo holds the real anchor for a trace, so it gets one that can be pickled by itself.
            anchor = call(tuple) if self.dump.tracing else anchor_of(name)
            carrier = self.carriers[name] = carriers()[name].begin(self.dump, anchor)
        return carrier

    def _python_reducer(self, cls: type) -> Reducer | None:
        dump = self.dump
        upstream = dump.destination.upstream
        registered = _look_up(dump.dispatch_table, cls)
        if registered is not None and upstream.is_stock(registered):
            registered = None
        reducer = None
        for rules in PYTHON_RULES:
            reducer = reducer or rules(dump, cls, registered)
        if reducer is not None and reducer is registered:
            return reducer if self._hooks is None else self._hooks(dump).once(reducer)
        reducer = reducer or upstream.reducers.get(cls)
        return self._sharing_hooks(cls, reducer) if has_hooks(cls) else reducer

    def _sharing_hooks(self, cls: type, reducer: Reducer | None) -> Reducer | None:
        if self._hooks is None:
            return reducer
        hooks = self._hooks(self.dump)
        # Pickle would try the dispatch table before the object's own hook.
        falls_back = _look_up(self.dump.dispatch_table, cls) is None
        if reducer is None:
            return hooks.reduce_ex if falls_back else None
        return hooks.around(reducer, falls_back=falls_back)


def _look_up(table: Mapping[type, Reducer], cls: type) -> Reducer | None:
    if type(table) is not ChainMap:
        return table.get(cls)
    # ChainMap's own get takes five times as long.
    for mapping in table.maps:
        if cls in mapping:
            return mapping[cls]
    return None
