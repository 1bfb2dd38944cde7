"""The dumping side: hands Java objects to the helper's writer, and pickles what the writer cannot.

Those leftovers are "externals": Python callbacks, reducer results, large arrays and objects of
earlier dumps. They go into the pickle just before the Java object that first led to them, so that
Python code never meets an unfinished Java object outside a cycle.
"""

from __future__ import annotations

import functools
import operator
import pickle
import weakref
from collections.abc import Sequence
from typing import Any

import jpype

from cloudpickle_jx._jvm import declarations, internals
from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.left_out import LeftOut
from cloudpickle_jx._jvm.objects import buffers, java_paths, table, ways_out
from cloudpickle_jx._jvm.objects.callbacks import proxy_behind
from cloudpickle_jx._jvm.objects.registered import is_customized, reduce_customized
from cloudpickle_jx.errors import also_a, refusal
from cloudpickle_jx.extend import Reduced, Reducer, Reduction, StandIn, call, last_of

#: How often a graph may cross from Python into Java and back before the rest waits in a queue.
NESTING = 8
#: From this many roots in a row on, each is fetched as "the next one" and not by its number.
_LONG_RUN = 16


class JavaGraph:
    """The Java objects of one dump.

    A "root" is a Java object that Python holds. Roots are numbered in the order of the dump, and the
    pickle fetches each by calling `anchor`, which loads as the table, with that number.
    """

    #: The tables of earlier dumps, as pickle has memoized them.
    earlier: Sequence[StandIn] = ()
    tracing = False
    #: Whether every reduction is sure to be written, once and in the order in which it was made.
    writes_in_order = False
    #: The roots so far, and the first of the last ones that needed nothing but their number.
    root_count = _first_of_run = 0
    #: Once that run is long: the reduction that all its further roots share.
    _next_of_run: Reduction = None
    #: The class of the last root's wrapper.
    _wrapper_class: Any = None
    #: How many roots are in the middle of writing their externals.
    _depth = 0
    #: How many calls of `copy_without` the stream has repeated.
    _classes_told = 0

    def __init__(
        self,
        anchor: Any,
        reducers: dict[Any, Reducer],
        protocol: int,
        *,
        history: Any = None,
        port: Any = None,
    ) -> None:
        java = helper()
        self.anchor = anchor
        self.protocol = protocol
        self.reducers = reducers
        self.reduced = [cls.class_ for cls in reducers] if reducers else None
        self.port = port or java.Port(java.classes, history, self.reduced)
        #: By node: the step that writes each external found so far.
        self.supplies: dict[int, _Supply] = {}
        #: The steps that the outermost root has yet to write.
        self._queue: list[StandIn] = []
        #: The nodes below it that `copy_without` applies to.
        self._incomplete: list[int] = []

    @functools.cached_property
    def writer(self) -> Any:
        return self.port.writer

    def reducer_for(self, cls: Any) -> Reducer:
        """For the roots whose wrapper is of this class. A wrapper may have Python attributes of its own."""
        if cls not in self.reducers and is_customized(cls):
            # The methods are inherited or were set by hand, so the writer does not look out for the class.
            return reduce_customized
        add = self.port.add
        is_array = issubclass(cls, internals.ARRAY)

        def reduce(obj: Any) -> Reduction:
            try:
                if self._wrapper_class is cls:
                    simple = add(obj)
                else:
                    self._wrapper_class = cls
                    simple = self.port.addAs(obj, cls)
            except jpype.JException as error:
                raise self.refusal_for(error, obj) from None
            if simple and not is_array and not obj.__dict__:
                self.root_count += 1
                return self._next_of_run or self._reduce_simple()
            return *self.reduce_added(obj, simple), obj.__dict__ or None

        return reduce

    def _reduce_simple(self) -> Reduction:
        if self.root_count - self._first_of_run < _LONG_RUN or not self.writes_in_order:
            return self.anchor, (self.root_count - 1,)
        # A call with no arguments takes no place in the memo, and loads with no Python code run.
        self._next_of_run = call(self.anchor, table.ROOTS_FROM, self.root_count - 1), ()
        return self._next_of_run

    def reduce_added(self, obj: Any, simple: bool) -> Reduction:
        """For the root that the port has just been given, apart from its wrapper's attributes."""
        number = self.root_count
        self._next_of_run = None
        self._first_of_run = self.root_count = number + 1
        reduction = (self.anchor, (number,)) if simple else self._reduce_root(type(obj), number)
        part = internals.slice_of(obj) if isinstance(obj, internals.ARRAY) else None
        return reduction if part is None else (operator.getitem, (Reduced(reduction), part))

    def class_argument(self, cls: Any) -> Any:
        """What stands for a Java class in a call of the table."""
        return cls

    def function_argument(self, function: Any) -> Any:
        """What stands for a function of the user's there."""
        return function

    def path_to(self, node: int) -> str:
        """From the root that first reached the node."""
        return java_paths.spell(self.writer.pathTo(node))

    def reduce_class(self, cls: Any) -> Reduction:
        try:
            return self.anchor, (table.CLASS, str(self.writer.types.mention(cls.class_)))
        except jpype.JException as error:
            raise self.refusal_for(error) from None

    def refusal_for(self, error: Any, root: Any = None) -> Exception:
        if isinstance(error, jpype.JClass("java.lang.OutOfMemoryError")):
            return MemoryError(f"the JVM ran out of memory during the dump (raise -Xmx): {error}")
        if not isinstance(error, helper().Refusal):
            return also_a(TypeError)(f"cannot pickle a Java object: {error}")
        # A trace only wants the path.
        way_out = ways_out.USUAL if root is None or self.tracing else ways_out.for_graph(root, self.reduced)
        path = f"obj{self.path_to(error.node())}"
        explained = refusal(str(error.typeName() or "a Java class"), str(error.getMessage()), way_out, path)
        explained.__cause__ = error.getCause()
        return explained

    def _reduce_root(self, cls: Any, number: int) -> Reduction:
        """For the root just added, if it leads to externals or Python sees it as another class.

        An external is a Python object, so it may hold further roots, whose externals may lead back here.
        What is loaded `first`, before the root is fetched, depends on where the root stands:

        - The outermost root writes every external that turns up below it, and then has the reader
          finish all that waited for them.
        - An inner root that the reader has to replace (readResolve) cannot be given out unfinished,
          so it writes every external that it leads to.
        - Any other inner root writes its own externals if they are apart from the unfinished ones,
          so that Python code sees it complete. If not, it is in a cycle, and is given out as a shell.
        """
        port = self.port
        new = [_Supply(self, external) for external in self.writer.externals.takeNew()]
        self.supplies.update((supply.node, supply) for supply in new)
        told = self._take_omissions()
        if self.tracing:
            self.writer.externals.close(self.writer)
            return len, ((*new, *told),)
        # Arrays refer to nothing, so they can be in place before any cycle starts.
        new.sort(key=lambda supply: not supply.is_array)
        # An inner root's are queued too. If it writes them itself, the memo makes the second time free.
        self._queue += [*new, *told]
        first: list[Any] | None = None
        if not self._depth:
            if new or self._incomplete:
                self._depth, first = 1, [_Round(self, 1)]
        elif port.isLate():
            first = [self.supplies[node] for node in self.writer.externalsOfLastRoot()]
        elif new and self._depth < NESTING and not self.writer.externals.isEntangled():
            self._depth += 1
            first = [*new, _Leave(self)]
        reduction = self.anchor, (number,) if first is None else (table.FINISH, number, *first)
        if node := port.externalNode():
            # The root is itself an external, and Python gets the very object that it supplied.
            reduction = last_of(Reduced(reduction), self.supplies[node])
        if port.isCast():
            reduction = self.anchor, (table.CAST, Reduced(reduction), self.class_argument(cls))
        return reduction

    def _take_omissions(self) -> list[StandIn]:
        """The steps that tell the loader what `copy_without` has said about the newly met classes."""
        omissions = self.writer.omissions
        if omissions is None:
            return []
        if not self.tracing:
            self._incomplete += map(int, omissions.take())
        names = list(omissions.classNames())[self._classes_told :]
        self._classes_told += len(names)
        return [_LeaveOut(self, declarations.declared(LeftOut, str(name))) for name in names]

    def reduce_external(self, external: Any) -> Reduction:
        """A call that hands the table an object of an earlier dump, a rebuilt one, an array or a callback."""
        node = int(external.node)
        if external.earlier is not None:
            dump, earlier_node = map(int, external.earlier)
            return self.anchor, (table.SUPPLY_EARLIER, node, self.earlier[dump], earlier_node)
        obj = external.object
        if external.reducer >= 0:
            reducer = list(self.reducers.values())[external.reducer]
            return self.anchor, (table.SUPPLY, node, rebuilt(obj, reducer))
        interfaces = [jpype.JClass(each) for each in external.pythonInterfaces()]
        if not interfaces:
            return self.reduce_array(node, obj)
        if not (isinstance(obj, internals.PROXY) and external.isFaceOf(obj)):
            proxy = proxy_behind(external, obj)
            interface = self.class_argument(interfaces[0])
            obj = call(self.anchor, table.FUNCTIONAL, interface, obj) if proxy is None else proxy
        return self.anchor, (table.SUPPLY, node, obj)

    def reduce_array(self, node: int, array: Any) -> Reduction:
        if self.tracing:
            return tuple, ()
        memory = helper().Memory
        data, checksum = buffers.filled(memory.byteSize(array), functools.partial(memory.export, array))
        name = str(self.writer.types.mention(array.getClass()))
        payload = pickle.PickleBuffer(data) if self.protocol >= 5 else data
        return self.anchor, (table.SUPPLY_ARRAY, node, name, payload, checksum)

    def take_queue(self) -> list[StandIn]:
        queue, self._queue = self._queue, []
        return queue

    def leave(self) -> None:
        self._depth -= 1

    def release(self) -> Reduction:
        self._depth = 0
        incomplete, self._incomplete = self._incomplete, []
        return self.anchor, (table.RELEASE, int(self.writer.externals.close(self.writer)), *incomplete)


def rebuilt(obj: Any, reducer: Reducer) -> StandIn:
    reduction = reducer(obj)
    if not isinstance(reduction, tuple):
        raise refusal(
            type(obj).__name__, "its reducer did not return a tuple", "Return (function, arguments)"
        )
    return Reduced(reduction)


class _Supply(StandIn):
    """Loads one external and hands it to the table."""

    def __init__(self, graph: JavaGraph, external: Any) -> None:
        # The graph holds its supplies, and a cycle would keep large arrays until a collection.
        self._graph = weakref.proxy(graph)
        self._external = external
        self._reduction = None
        self.node = int(external.node)
        self.is_array = external.isLargeArray()
        if graph.tracing:
            self.label = graph.path_to(self.node)

    def __reduce__(self) -> Reduction:
        # A cycle can ask twice, and a reducer must run once.
        if self._reduction is None:
            self._reduction = self._graph.reduce_external(self._external)
        return self._reduction


class _LeaveOut(StandIn):
    """Repeats a call of `copy_without` in the loader."""

    label = ".<then of copy_without>"

    def __init__(self, graph: JavaGraph, said: LeftOut) -> None:
        self._graph = weakref.proxy(graph)
        self._said = said

    def __reduce__(self) -> Reduction:
        graph, said = self._graph, self._said
        then = None if said.then is None else graph.function_argument(said.then)
        return graph.anchor, (table.LEAVE_OUT, said.name, " ".join(sorted(said.fields)), then)

    def __deepcopy__(self, memo: Any) -> None:
        """A copy stays in the process that has made the call."""


class _Round(StandIn):
    """Writes the queued externals, which may queue more.

    Pickle takes a list whole before it writes the items, so a list cannot grow as it goes. Each
    round is followed by twice as many, which keeps the nesting logarithmic.
    """

    def __init__(self, graph: JavaGraph, followers: int) -> None:
        self._graph = graph
        self._followers = followers

    def __reduce__(self) -> Reduction:
        graph, followers = self._graph, self._followers
        steps = graph.take_queue()
        if followers and not steps:
            return graph.release()
        if followers:
            steps += [*(_Round(graph, 0) for _ in range(followers - 1)), _Round(graph, 2 * followers)]
        return len, (steps,)


class _Leave(StandIn):
    """Marks where a nested root's externals end."""

    def __init__(self, graph: JavaGraph) -> None:
        self._graph = graph

    def __reduce__(self) -> Reduction:
        self._graph.leave()
        return tuple, ()
