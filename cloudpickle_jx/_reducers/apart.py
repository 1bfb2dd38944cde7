"""Pickles of their own for parts of a graph, so that a load can pass over them or go on if they fail."""

from __future__ import annotations

import io
import pickle
from typing import Any, Callable

from cloudpickle_jx._core.destination import Destination
from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.pickling import PicklerCore
from cloudpickle_jx._core.standins import StandIn
from cloudpickle_jx._core.tracing.paths import is_persistent
from cloudpickle_jx._reducers import shipped


class ApartPickler(PicklerCore, pickle.Pickler):
    """Follows the outer pickler's reducers and persistent ids, and calls no object's hook a second time.

    An object that `shares` accepts is left to the outer dump. Its persistent id is its position in `shared`.
    """

    _jx_base = pickle.Pickler

    def __init__(self, outer: Dump, shares: Callable[[Any], bool] = lambda obj: False) -> None:
        self._outer, self._shares, self._file = outer, shares, io.BytesIO()
        self.shared: list[Any] = []
        super().__init__(self._file, outer.protocol)
        self.dispatch_table = outer.dispatch_table
        self._jx_calls_hooks = outer.pickler._jx_calls_hooks  # type: ignore[method-assign]

    def dumps(self, obj: Any) -> bytes:
        """These pickles share a memo. One that fails writes nothing, but may add to `shared`."""
        self._file.seek(0)
        self._file.truncate()
        self.dump(obj)
        return self._file.getvalue()

    def _jx_destination(self) -> Destination:  # type: ignore[override]
        destination: Destination = self._outer.pickler._jx_destination()
        destination.is_apart = True
        return destination

    def _jx_is_compared(self, obj: Any) -> bool:
        return True  # It may be a part of a class's pickle.

    def persistent_id(self, obj: Any) -> str | None:
        if is_persistent(obj, self._outer.pickler) or (
            not issubclass(type(obj), StandIn) and self._shares(obj)
        ):
            self.shared.append(obj)
            return str(len(self.shared) - 1)
        return None

    def reducer_override(self, obj: Any) -> Any:
        if self._jx_dump is None:
            self._jx_pass().share_hook_results(self._outer)
        return self._jx_pass().ask(self._outer.pickler, obj)


def loaded_apart(dump: Dump, value: Any, default: Any, shares: Callable[[Any], bool]) -> Any:
    """What loads as `value`, or as `default` where that fails. Raises if `value` cannot be pickled.

    The objects in it that `shares` accepts are loaded with the rest of the graph.
    """
    pickler = ApartPickler(dump, shares)
    data = pickler.dumps(value)
    return dump.destination.optional_call(shipped.LOAD_APART, data, tuple(pickler.shared), default)
