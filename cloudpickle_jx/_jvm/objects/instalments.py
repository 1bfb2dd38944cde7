"""Writes Java objects for a pickler that is not ours, and so tells us of no start or end of a dump.

Our own pickler puts all records at the head of the stream. Here each Java object comes with the
records that the stream does not have yet, and the first of them opens the table.
"""

from __future__ import annotations

import copyreg
import pickle
from typing import Any

from cloudpickle_jx._core.pickler import Pickler, dumps
from cloudpickle_jx._core.standins import Reduced, Reducer, Reduction, StandIn, call, last_of
from cloudpickle_jx._jvm.objects import handles, memo_state, reductions, table
from cloudpickle_jx._jvm.objects.graph import JavaGraph
from cloudpickle_jx._jvm.objects.registered import java_reducers
from cloudpickle_jx._jvm.process import status
from cloudpickle_jx.errors import RefusedError, refusal, type_name, without_type_error

_COPYREG: Any = copyreg.dispatch_table  # type: ignore[attr-defined]


class Request:
    """One Java object, Java class or primitive; or None, for the table alone. See `memo_state.Request`."""

    __slots__ = ("_obj", "_protocol")

    def __init__(self, obj: Any, protocol: int = pickle.DEFAULT_PROTOCOL) -> None:
        self._obj = obj
        self._protocol = protocol

    def new_state(self) -> _Stream:
        return _Stream()

    def with_state(self, stream: _Stream) -> Reduction:
        if stream.has_failed:
            return self.after_failure()
        try:
            return stream.reduce(self._obj, self._protocol)
        except BaseException as error:
            stream.has_failed = True
            if isinstance(error, RefusedError):
                raise without_type_error(_with_python_path(error, stream)) from error.__cause__
            raise

    def without_memo(self) -> Reduction:
        # Externals find their table through the memo, so they need a pickler that has one.
        if self._obj is None:
            return self.with_state(_Stream())
        try:
            return pickle.loads, (dumps(self._obj, self._protocol),)
        except RefusedError as error:
            raise without_type_error(error) from error.__cause__

    def after_failure(self) -> Reduction:
        reason = "an earlier dump by this pickler failed, and its memo holds what was never written"
        raise without_type_error(refusal("a Java object", reason, "Use a new Pickler"))


def _with_python_path(error: RefusedError, stream: _Stream) -> RefusedError:
    """The refusal knows the way from the Java object that Python holds. This adds the way to that one.

    The pickler has memoized each list, dict and instance that it is inside, the outermost first. Our
    own pickler goes over those, meets the same refusal, and gives its path.
    """
    holders = [each for each in stream.memoized() if not _is_plumbing(each)]
    try:
        Pickler.chunks_of(holders)
    except Exception as found:
        if isinstance(found, RefusedError) and error.culprit and found.culprit == error.culprit:
            return refusal(error.culprit, error.reason, error.way_out, "obj" + found.path.partition("]")[2])
    return error


def _is_plumbing(obj: Any) -> bool:
    first = obj[0] if type(obj) is list and obj else obj
    return type(obj) is tuple or issubclass(type(first), StandIn)


class _Anchor(StandIn):
    """Loads as the table."""

    opener: StandIn

    def __reduce__(self) -> Reduction:
        return self.opener.__reduce__()


class _Graph(JavaGraph):
    def reduce_external(self, external: Any) -> Reduction:
        try:
            return super().reduce_external(external)
        except RefusedError as error:
            raise without_type_error(error) from error.__cause__


class _Stream(memo_state.State):
    """The Java objects that one pickler has written since its memo was last empty."""

    _graph: JavaGraph | None = None

    def __init__(self) -> None:
        self.has_failed = False
        self._anchor = _Anchor()
        self._reducers: dict[type, Reducer] = {}
        self._batches = 0
        self._class_path_version = 0
        self._has_externals = False

    def __del__(self) -> None:
        super().__del__()
        if self._graph is not None:
            self._graph.forget_externals()

    def reduce(self, obj: Any, protocol: int) -> Reduction:
        if status.is_forked():
            raise refusal(type_name(type(obj)), status.FORKED, "Or dump it before the fork")
        if self._graph is None:
            self._graph = _Graph(self._anchor, java_reducers(_COPYREG), protocol)
        graph = self._graph
        graph.protocol = protocol
        cls = type(obj)
        if cls not in self._reducers:
            self._reducers[cls] = self._reducer_for(graph, cls)
        reduction = self._reducers[cls](obj)
        steps = self._steps_before(graph)
        return last_of(*steps, Reduced(reduction))

    def _reducer_for(self, graph: JavaGraph, cls: type) -> Reducer:
        anchor = self._anchor
        if cls is type(None):
            return lambda _: last_of(anchor)
        if cls in handles.PRIMITIVES:
            return handles.reduce_primitive
        if issubclass(cls, type):
            return graph.reduce_class
        if cls in _COPYREG and cls not in graph.reducers and (late := java_reducers(_COPYREG).get(cls)):
            return late
        return graph.reducer_for(cls, with_attributes=False)

    def _steps_before(self, graph: JavaGraph) -> list[StandIn]:
        """The calls that give the table what the writer has written since the last ones."""
        anchor, batch = self._anchor, graph.take_batch()
        steps: list[StandIn] = []
        if not self._batches:
            anchor.opener = reductions.passing_on_install(reductions.open_table(batch))
            steps.append(anchor)
        else:
            if batch.classes or batch.class_path_version != self._class_path_version:
                require = call(anchor, table.REQUIRE, *reductions.requirements(batch))
                steps.append(reductions.after_embedding(batch, require))
            steps.append(call(anchor, table.READ, self._batches, *batch.records))
        self._batches += 1
        self._class_path_version = batch.class_path_version
        if graph.supplies and not self._has_externals:
            self._has_externals = True
            steps.append(call(anchor, table.CLOSE_WHEN_DROPPED))
        return steps
