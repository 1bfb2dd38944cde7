"""Takes what JPype hands out from a dump by our own pickler, and opens the stream's Java table."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any, Callable

import jpype

from cloudpickle_jx import format
from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.embedded import packing
from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.objects import handles, reductions, table
from cloudpickle_jx._jvm.objects.alone import Begun, dumps_alone
from cloudpickle_jx._jvm.objects.batches import take_batch
from cloudpickle_jx._jvm.objects.digest import JavaDigest
from cloudpickle_jx._jvm.objects.graph import JavaGraph
from cloudpickle_jx._jvm.objects.registered import is_customized, java_reducers
from cloudpickle_jx._jvm.objects.survey import SurveyedGraph
from cloudpickle_jx._jvm.process import description, status
from cloudpickle_jx._jvm.process.usage import any_uses_java
from cloudpickle_jx.errors import refusal, type_name
from cloudpickle_jx.extend import (
    Carrier,
    Finding,
    Reduced,
    Reducer,
    Reduction,
    call,
    carried_link,
    has_own_reduce,
    last_of,
    module_origin,
)


class _EarlierDumps:
    """For a session: the Java objects that its dumps have written, to which a later one may refer."""

    def __init__(self) -> None:
        #: Each dump's closing call. It is memoized and returns that dump's table.
        self.closers: list[Any] = []
        self._history: Any = None
        self._unmerged: list[Any] = []

    def add(self, writer: Any, closer: Any) -> None:
        # Merging takes as long as the dump did, so it waits until there is a next one.
        self._unmerged.append(writer)
        self.closers.append(closer)

    def history(self) -> Any:
        while self._unmerged:
            if self._history is None:
                self._history = helper().History()
            self._history.add(self._unmerged.pop())
        return self._history


_NO_EARLIER_DUMPS = _EarlierDumps()
#: The Java classes met so far that need no reducer of their own. JPype's subclass checks are slow.
_ordinary_wrappers: set[type] = set()


def _is_users(module: str) -> bool:
    return not module.startswith("cloudpickle") and module_origin(module) in ("program", "installed")


class JavaCarrier(Carrier):
    _graph: JavaGraph | None = None
    _closer: Any = None
    _digest: JavaDigest | None = None

    alone = staticmethod(dumps_alone)

    def reducer_for(self, cls: type) -> Reducer | None:
        if cls in _ordinary_wrappers and not status.is_forked():
            return self._java().reducer_for(cls)
        if cls is Begun:
            return self._go_on
        if not issubclass(cls, internals.handed_out_types()):
            return None
        if status.is_forked():
            raise refusal(type_name(cls), status.FORKED, "Or dump it before the fork")
        if cls in handles.PRIMITIVES:
            return handles.reduce_primitive
        if issubclass(cls, BaseException) and issubclass(cls, internals.OBJECT) and not is_customized(cls):
            return functools.partial(self._reduce_exception, self._java().reducer_for(cls))
        if issubclass(cls, internals.OBJECT):
            if not issubclass(cls, BaseException):
                _ordinary_wrappers.add(cls)
            return self._java().reducer_for(cls)
        if issubclass(cls, internals.CLASS):
            return self._reduce_class
        if issubclass(cls, internals.PROXY):
            return self._reduce_proxy
        if issubclass(cls, internals.PACKAGE):
            return self._reduce_package
        return functools.partial(reductions.reduce_member, self.anchor)

    def _java(self) -> JavaGraph:
        if self._graph is None:
            if not status.is_running():
                raise refusal("a JPype object", "no JVM is running", "Dump it while the JVM runs")
            dump = self.dump
            earlier = dump.session.state(_EarlierDumps) if dump.session.reusable else _NO_EARLIER_DUMPS
            self._graph = (SurveyedGraph if dump.surveying else JavaGraph)(
                self.anchor, java_reducers(dump.dispatch_table), dump.protocol, history=earlier.history()
            )
            self._graph.earlier, self._graph.tracing = earlier.closers, dump.tracing
            # A Pickler of the user's may have no memo, or may call a reducer and drop the result.
            self._graph.writes_in_order = not (dump.session.reusable or dump.tracing)
        return self._graph

    def _go_on(self, begun: Begun) -> Reduction:
        if self.dump.tracing:
            return last_of(begun.obj)
        self._graph = JavaGraph(self.anchor, {}, self.dump.protocol, port=begun.port)
        return last_of(Reduced(self._graph.reduce_added(begun.obj, begun.port.isSimple())))

    def _reduce_class(self, cls: Any) -> Reduction:
        if handles.is_part_of_jpype(cls):
            if status.is_running():
                self._java()
            return NotImplemented
        return self._java().reduce_class(cls)

    def _reduce_exception(self, reduce: Reducer, error: BaseException) -> Reduction:
        """Java carries its own causes, of which JPype's chain is a mirror. `raise ... from` adds another."""
        function, arguments, *rest = reduce(error)
        state = rest[0] if rest else None
        cause = error.__cause__
        is_mirror = isinstance(cause, jpype.JException) or (cause and cause.args == ("Java Exception",))
        if cause is not None and not is_mirror and not self.dump.tracing:
            state = {**(state or {}), "__cause__": carried_link(self.dump, cause)}
        return function, arguments, state

    def _reduce_package(self, package: Any) -> Reduction:
        if not status.is_running():
            return jpype.JPackage, (package.__name__,)
        self._java()
        return reductions.reduce_package(self.anchor, package)

    def _reduce_proxy(self, proxy: Any) -> Reduction:
        self._java()
        cls = type(proxy)
        if cls in self.dump.dispatch_table:
            return self.dump.dispatch_table[cls](proxy)
        if has_own_reduce(cls, internals.PROXY):
            return self.dump.reduce_ex(proxy)
        return reductions.reduce_proxy(self.anchor, proxy, self.dump)

    def closer(self) -> Any:
        # A Pickler that dumps again may refer to these Java objects. The closing call is memoized and
        # returns the table, which lets that later dump reach it.
        if self._graph is not None and (self._graph.supplies or self.dump.session.reusable):
            self._closer = call(self.anchor, table.CLOSE)
        return self._closer

    def opener(self) -> Any:
        if self._graph is None and not status.is_usable():
            return None
        modules = self._imported() if self.dump.destination.modules else []
        later = self.dump.destination.imported_later
        has_java_code = (
            bool(modules or later)
            and packing.has_jars()
            and (any_uses_java([*modules, *filter(_is_users, later)]) or bool(packing.jars_for(later)))
        )
        if self._graph is not None or has_java_code:
            batch = take_batch(self._java().port)
            return reductions.open_table(batch, " ".join(modules), has_java_code=has_java_code)
        described = (
            description.for_workers() if self.dump.destination.is_worker and any_uses_java(modules) else None
        )
        return described and reductions.passing_on_install(
            call(format.expect_java, format.VERSION, described)
        )

    def _imported(self) -> list[str]:
        """The user's modules that the loader will import."""
        return [
            name for name, by_name in self.dump.destination.modules.items() if by_name and _is_users(name)
        ]

    def findings(self, path_of: Callable[[Any], str]) -> Iterable[Finding]:
        return self._graph.findings(path_of) if isinstance(self._graph, SurveyedGraph) else ()

    def fingerprint(self, obj: Any) -> Any:
        if type(obj) in handles.PRIMITIVES or not isinstance(obj, internals.OBJECT):
            return NotImplemented
        self._digest = self._digest or JavaDigest(self._java())
        return self._digest.token_of(obj)

    def fingerprint_remainder(self) -> Any:
        return None if self._digest is None else self._digest.remainder()

    def commit(self) -> None:
        if self._graph is not None:
            self.dump.session.state(_EarlierDumps).add(self._graph.writer, self._closer)
