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


class ApartPickler(PicklerCore, pickle.Pickler):
    """Follows the outer pickler's reducers and persistent ids, and calls no object's hook a second time.

    An object that `shares` accepts is left to the outer dump. Its persistent id is its position in `shared`.
    """

    _jx_base = pickle.Pickler

    def __init__(self, outer: Dump, shares: Callable[[Any], bool] = lambda obj: False) -> None:
        self._jx_outer = outer.lookahead
        self._pickler = self._jx_outer.pickler
        self._shares = shares
        self._file = io.BytesIO()
        self.shared: list[Any] = []
        super().__init__(self._file, outer.protocol)
        self.dispatch_table = outer.dispatch_table

    def dumps(self, obj: Any) -> bytes:
        """These pickles share a memo. One that fails leaves no trace."""
        self._file.seek(0)
        self._file.truncate()
        count = len(self.shared)
        try:
            self.dump(obj)
        except BaseException:
            del self.shared[count:]
            raise
        return self._file.getvalue()

    def _jx_destination(self) -> Destination:  # type: ignore[override]
        destination: Destination = self._pickler._jx_destination()
        destination.is_apart = True
        return destination

    def persistent_id(self, obj: Any) -> str | None:
        if is_persistent(obj, self._pickler) or (not issubclass(type(obj), StandIn) and self._shares(obj)):
            self.shared.append(obj)
            return str(len(self.shared) - 1)
        return None

    def reducer_override(self, obj: Any) -> Any:
        pickler = self._pickler
        if pickler._jx_has_our_override():
            return super().reducer_override(obj)
        # The user's own override passes what it does not handle on to ours, which must serve this dump.
        before = pickler._jx_dispatch, pickler._jx_reducers
        dispatch = self._jx_dispatch or self._jx_begin_dispatch()
        pickler._jx_dispatch, pickler._jx_reducers = dispatch, dispatch.reducers
        try:
            return pickler.reducer_override(obj)
        finally:
            pickler._jx_dispatch, pickler._jx_reducers = before
