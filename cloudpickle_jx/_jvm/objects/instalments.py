"""Writes Java objects for a pickler that is not ours, and so tells us of no start or end of a dump.

Our own pickler puts all records at the head of the stream. Here each Java object comes with the
records that the stream does not have yet, and the first of them opens the table.
"""

from __future__ import annotations

import copyreg
import functools
import pickle
import weakref
from typing import Any

import jpype

from cloudpickle_jx import dumps
from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.objects import handles, memo_state, other_refusals, reductions, table
from cloudpickle_jx._jvm.objects.batches import PACKET_START, inbox, take_batch
from cloudpickle_jx._jvm.objects.graph import JavaGraph
from cloudpickle_jx._jvm.objects.registered import is_customized, java_reducers, reduce_customized
from cloudpickle_jx._jvm.process import status
from cloudpickle_jx.errors import RefusedError, refusal, type_name, without_type_error
from cloudpickle_jx.extend import Reduced, Reduction, StandIn, call, last_of

_COPYREG: Any = copyreg.dispatch_table  # type: ignore[attr-defined]


class OnDemand(StandIn):
    """Loads as a Java class, or for None as the table, whichever pickler writes it."""

    def __init__(self, cls: Any) -> None:
        self._cls = cls

    def __reduce__(self) -> Reduction:
        return memo_state.with_state(Stream, self._cls)


#: The class itself needs copyreg, which a pickler's own table may leave out.
class_stand_in = functools.cache(OnDemand)


class Anchor(StandIn):
    """Loads as the table."""

    opener: StandIn
    #: Set by a pickler that is known to write any function, which saves looking for it.
    writes_functions = False

    def __reduce__(self) -> Reduction:
        return self.opener.__reduce__()


class _Graph(JavaGraph):
    stream: weakref.ref[Stream]

    def class_argument(self, cls: Any) -> StandIn:
        return class_stand_in(cls)

    def function_argument(self, function: Any) -> StandIn:
        return call(pickle.loads, dumps(function))

    def reduce_external(self, external: Any) -> Reduction:
        """Pickle's own error for a lambda has no path, and may be an AttributeError."""
        stream, callback = self.stream(), external.object
        assert stream is not None
        if not self.anchor.writes_functions and other_refusals.has_no_name(callback):
            if other_refusals.needs_a_name(stream.find_pickler()[0], callback):
                error = other_refusals.nameless(callback, f"obj{self.path_to(external.node)}")
                raise stream.fail(error, callback)
            self.anchor.writes_functions = True
        try:
            return super().reduce_external(external)
        except RefusedError as error:
            raise stream.fail(error) from error.__cause__


class Stream(memo_state.State):
    """The Java objects that one pickler has written since its memo was last empty."""

    def __init__(self) -> None:
        self._anchor = Anchor()
        self._read_packet = call(self._anchor, table.PACKET_READER)
        #: The wrapper classes so far whose objects may need nothing but their records.
        self._plain: set[type] = set()
        self._class_path_version = 0
        self._has_externals = False

    @functools.cached_property
    def _graph(self) -> _Graph:
        graph = _Graph(self._anchor, java_reducers(_COPYREG), pickle.DEFAULT_PROTOCOL)
        graph.stream = weakref.ref(self)
        return graph

    def reduce(self, obj: Any, protocol: int) -> Reduction:
        """For a Java object, Java class or primitive; or with None, for the table alone."""
        cls = type(obj)
        if self.has_failed:
            reason = "an earlier dump by this pickler failed, and its memo holds what was never written"
            raise without_type_error(refusal("a Java object", reason, "Use a new Pickler"))
        try:
            if status.is_forked():
                raise refusal(type_name(cls), status.FORKED, "Or dump it before the fork")
            if not self.has_memo and obj is not None:
                # Externals find their table through the memo, so they need a pickler that has one.
                return pickle.loads, (dumps(obj, protocol),)
            graph = self._graph
            graph.protocol = protocol
            if cls not in self._plain or self._has_externals:
                reduction = self._reduce_any(graph, obj)
            elif end := graph.port.addAndEnd(obj, cls, inbox.address):
                graph.root_count += 1
                return self._read_packet, (inbox.memory[PACKET_START:end],)
            else:
                reduction = graph.reduce_added(obj, graph.port.isSimple())
            return last_of(*self._steps_before(graph), Reduced(reduction))
        except BaseException as error:
            failure = self._graph.refusal_for(error, obj) if isinstance(error, jpype.JException) else error
            raise self.fail(failure) from failure.__cause__

    def fail(self, error: BaseException, callback: Any = None) -> BaseException:
        """What to raise for an error in the middle of a dump."""
        self.has_failed = True
        if isinstance(error, RefusedError):
            return other_refusals.with_whole_path(error, self.find_pickler()[1], callback)
        return error

    def _reduce_any(self, graph: JavaGraph, obj: Any) -> Reduction:
        cls: Any = type(obj)
        if obj is None:
            return last_of(self._anchor)
        if cls in handles.PRIMITIVES:
            return handles.reduce_primitive(obj)
        if issubclass(cls, type):
            return graph.reduce_class(obj)
        if cls not in graph.reducers:
            # The writer does not look out for these classes.
            if cls in _COPYREG and (registered_since := java_reducers(_COPYREG).get(cls)):
                return registered_since(obj)
            if is_customized(cls):
                return reduce_customized(obj)
        if not issubclass(cls, internals.ARRAY):
            self._plain.add(cls)
        return graph.reduce_added(obj, graph.port.addAs(obj, cls))

    def _steps_before(self, graph: JavaGraph) -> list[StandIn]:
        """The calls that give the table what the writer has written since the last ones."""
        anchor, batch = self._anchor, take_batch(graph.port)
        steps: list[StandIn] = []
        if not batch.position:
            anchor.opener = reductions.open_table(batch)
            steps.append(anchor)
        else:
            if batch.classes or batch.class_path_version != self._class_path_version:
                require = call(anchor, table.REQUIRE, *reductions.requirements(batch))
                steps.append(reductions.after_embedding(batch, require))
            steps.append(call(anchor, table.READ, batch.position, batch.records, batch.checksum))
        self._class_path_version = batch.class_path_version
        if graph.supplies and not self._has_externals:
            self._has_externals = True
            steps.append(call(anchor, table.CLOSE_WHEN_DROPPED))
        return steps
