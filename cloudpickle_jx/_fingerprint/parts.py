"""Takes one object apart, by the reducers that a dump would use."""

from __future__ import annotations

import pickle
import sys
import weakref
from collections.abc import Mapping
from itertools import chain
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from cloudpickle_jx._core.carrier import Carrier
from cloudpickle_jx._core.destination import Destination
from cloudpickle_jx._core.names import Names
from cloudpickle_jx._core.pickler import Pickler
from cloudpickle_jx._core.standins import StandIn
from cloudpickle_jx._core.upstream import CLOUDPICKLE, Upstream
from cloudpickle_jx._reducers.attributes import definer, has_own_reduce
from cloudpickle_jx._reducers.code.essence import essence_of


class Node(NamedTuple):
    kind: str
    #: A tuple or a list.
    children: Any
    #: A value is as good as an equal one. For anything else it counts which references share the object.
    is_value: bool
    is_ordered: bool = True


class _Untracked(Upstream):
    """The id that a dump has given a class is random."""

    tracked_by_class: Mapping[type, str] = {}

    def tracking_id(self, obj: object) -> str:
        return ""


class _Fingerprint(Destination):
    upstream = _Untracked(CLOUDPICKLE.module)
    is_fingerprint = True


class _Pickler(Pickler):
    _jx_destination = _Fingerprint


def refuse(obj: object) -> None:
    """Raises the refusal, with its path, that a dump of `obj` ends in, if it ends in one."""
    _Pickler.chunks_of(obj)


class Parts:
    """Serves one fingerprint."""

    def __init__(self, root: object) -> None:
        self._dump = _Pickler.dump_for(root)
        # In a spawned worker the script has this other name.
        self._dump.names = Names(__mp_main__="__main__")
        self._carriers: dict[type, Carrier | None] = {}
        self._traits: dict[type, _Traits] = {}

    def carrier_of(self, cls: type) -> Carrier | None:
        if cls not in self._carriers:
            self._dump.choose(cls)
            carriers = [] if issubclass(cls, StandIn) else self._dump.carriers.values()
            self._carriers[cls] = next((each for each in carriers if each.reducer_for(cls)), None)
        return self._carriers[cls]

    def remainders(self) -> list[Any]:
        """What the carriers have kept back since they were last asked."""
        kept = (carrier.fingerprint_remainder() for carrier in self._dump.carriers.values())
        return [each for each in kept if each is not None]

    def node_of(self, obj: Any) -> Node:
        cls = type(obj)
        if cls is tuple or cls is list:
            return Node(cls.__name__, obj, cls is tuple)
        if cls is dict:
            return Node("dict", list(chain.from_iterable(obj.items())), False)
        if cls is set or cls is frozenset:
            return Node(cls.__name__, list(obj), cls is frozenset, is_ordered=False)
        if cls is bytearray:
            return Node("bytearray", [pickle.PickleBuffer(obj)], False)
        if cls is CodeType:
            return Node("code", essence_of(obj), True)
        if cls is StandIn:  # A carrier's anchor.
            return Node("anchor", (), True)
        if (carrier := self.carrier_of(cls)) is not None:
            part = carrier.fingerprint(obj)
            if part is not NotImplemented:
                return Node("carried", [part], True)
        return without_layout(obj) or self._reduced(obj)

    def _reduced(self, obj: Any) -> Node:
        cls = type(obj)
        reducer = self._dump.reducers[cls]
        reduction = NotImplemented if reducer is None else reducer(obj)
        if reduction is NotImplemented:
            if cls is FunctionType or issubclass(cls, type):
                return Node("name", (obj.__module__, obj.__qualname__), True)
            registered = self._dump.dispatch_table.get(cls)
            reduction = obj.__reduce_ex__(5) if registered is None else registered(obj)
        if isinstance(reduction, str):
            return Node("name", (pickle.whichmodule(obj, reduction), reduction), True)  # type: ignore[attr-defined]
        function, arguments, state, items, pairs, setter = (*reduction, None, None, None, None)[:6]
        traits = self._traits.get(cls) or self._traits.setdefault(cls, _Traits.of(cls))
        if traits.lists_members:
            arguments = cls, frozenset(obj)
        if setter is None and not traits.sets_state:
            state = _attributes(state)
        # One flat node is hashed much faster than several nested ones. Each run comes after its length.
        children = [function, setter]
        for run in (arguments or (), tuple(items or ()), tuple(chain.from_iterable(pairs or ()))):
            children += len(run), *run
        if type(state) is tuple:
            children += len(state), *state
        else:
            children += None, state
        return Node("object", children, traits.is_value)


class _Traits(NamedTuple):
    #: Whether its reduction lists a set's members, which it does in hash order.
    lists_members: bool
    sets_state: bool
    is_value: bool

    @staticmethod
    def of(cls: type) -> _Traits:
        is_set = issubclass(cls, (set, frozenset, weakref.WeakSet))
        hashes_by_value = definer(cls, "__hash__") is not object and cls.__hash__ is not None
        return _Traits(
            is_set and not has_own_reduce(cls, weakref.WeakSet),
            definer(cls, "__setstate__") is not None,
            (issubclass(cls, StandIn) or hashes_by_value) and not issubclass(cls, type),
        )


def _attributes(state: Any) -> Any:
    """An object's attributes are part of it, and the order in which they were set means nothing."""
    if type(state) is tuple:
        return tuple(map(_attributes, state))
    if type(state) is dict and {str}.issuperset(map(type, state)):
        return "attributes", *chain.from_iterable(sorted(state.items()))
    return state


def _typed_values(pandas: Any, column: Any) -> tuple[Any, ...]:
    """Of a Series or an Index. A dtype that keeps caches counts by its text."""
    arrays, dtype = pandas.arrays, column.dtype
    if isinstance(column.array, getattr(arrays, "ArrowExtensionArray", ())):
        return repr(dtype), column.tolist()  # A slice would bring the buffers of the whole.
    if isinstance(column.array, (arrays.IntegerArray, arrays.FloatingArray, arrays.BooleanArray)):
        # Anything may lie under a missing value.
        return repr(dtype), column.array.isna(), column.array.to_numpy(dtype.numpy_dtype, na_value=0)
    if getattr(dtype, "tz", None):  # Times count in UTC, since the dtype has their zone.
        return dtype, pandas.DatetimeIndex(column).tz_convert(None).values
    return dtype, column.values


def _pandas_node(pandas: Any, obj: Any) -> Node | None:
    """A frame's blocks tell in what steps it was built, and an index's caches how it has been used."""
    cls = type(obj)
    if cls is pandas.DataFrame or cls is pandas.Series:
        is_frame = cls is pandas.DataFrame
        series = [column for _, column in obj.items()] if is_frame else [obj]
        columns = tuple(_typed_values(pandas, column) for column in series)
        labels = obj.index, obj.columns if is_frame else obj.name
        return Node(cls.__name__, (*labels, columns, obj.attrs, obj.flags.allows_duplicate_labels), False)
    if cls in (pandas.Index, pandas.DatetimeIndex, pandas.TimedeltaIndex):
        frequency = getattr(obj, "freq", None)
        return Node("index", (obj.name, frequency, _typed_values(pandas, obj)), True)
    return None


def without_layout(obj: Any) -> Node | None:
    """For the libraries whose reductions tell how or where their data lies in memory."""
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    if str(type(obj).__module__).partition(".")[0] == "pandas":
        return _pandas_node(sys.modules["pandas"], obj)
    if type(obj) is getattr(numpy, "ndarray", None):
        if obj.dtype.names:  # The gaps between its fields may hold anything.
            return Node("array", (obj.dtype, obj.shape, *(obj[name] for name in obj.dtype.names)), False)
        if obj.dtype.hasobject:
            return Node("array", (obj.dtype, obj.shape, obj.flatten().tolist()), False)
        data = obj.reshape(-1) if obj.flags.c_contiguous else obj.flatten()
        raw = pickle.PickleBuffer(data.view("uint8")) if obj.nbytes else b""
        return Node("array", (obj.dtype, obj.shape, raw), False)
    if torch is not None and type(obj).__module__ == "torch.storage" and hasattr(obj, "untyped"):
        untyped = getattr(obj, "_untyped_storage", obj)
        data = torch.empty(0, dtype=torch.uint8, device=untyped.device).set_(untyped).cpu().numpy()
        return Node("storage", (getattr(obj, "dtype", None), str(untyped.device), data), False)
    return None
