"""Follows a dump's graph without writing it, to look ahead or to explain a failure."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Any, Callable

from cloudpickle_jx._core.dispatch import Dispatch
from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.hooks import BorrowedResults, Hooks, Results
from cloudpickle_jx._core.tracing import paths


class Tracer:
    """The `Lookahead` of one dump."""

    __slots__ = ("_held", "_results", "_trace", "_tried", "pickler", "root")

    def __init__(
        self, pickler: Any, root: Any, trace: Callable[[Any, Tracer, bool], AbstractContextManager[Dispatch]]
    ) -> None:
        """While `trace(pickler, self, follows_weak)` is entered, the pickler's reducers serve a trace."""
        self.pickler = pickler
        self.root = root
        self._trace = trace
        self._held: dict[int, Any] | None = None
        #: By id: the objects that trials have written, and those whose trial has failed.
        self._tried: tuple[dict[int, Any], dict[int, Any]] | None = None
        self._results: tuple[Results, Results] | None = None

    def can_pickle(self, obj: Any) -> bool:
        if self._tried is None:
            self._tried = {}, {}
        written, failed = self._tried
        if id(obj) not in written and id(obj) not in failed:
            with self._trace(self.pickler, self, True):
                if paths.try_pickle(obj, self.pickler, written) is not None:
                    failed[id(obj)] = obj
        return id(obj) not in failed

    def holds(self, obj: Any) -> bool:
        if self._held is None:
            with self._trace(self.pickler, self, False):
                self._held = paths.reachable(self.root, self.pickler)
        return id(obj) in self._held

    def leads_to(self, start: Any, obj: Any) -> bool:
        with self._trace(self.pickler, self, False):
            return any(visit.obj is obj for visit in paths.walk(start, self.pickler))

    def is_carried(self, cls: type) -> bool:
        with self._trace(self.pickler, self, True) as dispatch:
            return dispatch.carried_by(cls) is not None

    def raise_with_path(self, error: Exception) -> None:
        """Raises a refusal that shows the path to what caused `error`, if that can be found."""
        with self._trace(self.pickler, self, True):
            paths.raise_with_path(error, self.root, self.pickler)

    def hooks_for(self, dump: Dump) -> Hooks:
        """The dump and its traces all see the same results."""
        return Hooks(*self._hook_results(), dump.protocol, dump.tracing)

    def borrow_results(self, outer: Tracer) -> None:
        """Makes this the tracer of a dump inside the one that `outer` serves."""
        reductions, states = outer._hook_results()
        self._results = BorrowedResults(reductions), BorrowedResults(states)

    def _hook_results(self) -> tuple[Results, Results]:
        if self._results is None:
            self._results = Results(), Results()
        return self._results
