"""The Java objects of one fingerprint."""

from __future__ import annotations

from typing import Any

import jpype

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.embedded import packing
from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.objects.graph import JavaGraph
from cloudpickle_jx._jvm.objects.registered import is_customized

#: Strings and boxes. Whether two equal ones are one object means nothing.
_VALUES = (jpype.JString, internals.INTEGER, internals.FLOAT, internals.BOOLEAN, internals.CHAR)


class JavaDigest:
    """Numbers the objects that Python holds, and digests them together, since they may share parts."""

    def __init__(self, graph: JavaGraph) -> None:
        self._graph = graph
        self._roots = jpype.JClass("java.util.ArrayList")()
        self._digested = 0
        #: By Java identity: JPype makes a new wrapper at each access.
        self._numbers = jpype.JClass("java.util.IdentityHashMap")()
        #: What the reducers of Java classes have returned, and by Java identity its position. Each runs once.
        self._reduced: list[Any] = []
        self._reduced_positions = jpype.JClass("java.util.IdentityHashMap")()

    def token_of(self, obj: Any) -> Any:
        """What Python sees of the object: its wrapper, and which of the roots it is."""
        cls = type(obj)
        if is_customized(cls) and cls not in self._graph.reducers:
            return NotImplemented
        if jpype.JClass("java.util.Objects").isNull(obj):
            return cls, None
        if isinstance(obj, _VALUES):
            return cls, str(obj.toString())
        count = len(self._roots)
        number = self._numbers.putIfAbsent(obj, jpype.JInt(count))
        if number is None:
            self._roots.add(jpype.JObject(obj, jpype.JObject))
        part = internals.slice_of(obj) if isinstance(obj, internals.ARRAY) else None
        return cls, count if number is None else int(number), part, tuple(sorted(vars(obj).items()))

    def remainder(self) -> Any:
        """The roots' digest, and the Python objects inside them. Those may hold further roots."""
        if self._digested == len(self._roots):
            return None
        self._digested = len(self._roots)
        java = helper()
        digest = java.Digest(java.classes, [cls.class_ for cls in self._graph.reducers] or None)
        text = str(digest.of(self._roots.toArray()))
        code = tuple(jar.digest for jar in packing.available_jars()) if packing.has_jars() else ()
        return text, code, *map(self._python_side, digest.externals())

    def _python_side(self, external: Any) -> Any:
        if external.reducer < 0:
            return self._supplied(external)
        position = self._reduced_positions.putIfAbsent(external.object, jpype.JInt(len(self._reduced)))
        if position is None:
            self._reduced.append(self._supplied(external))
        return self._reduced[-1 if position is None else int(position)]

    def _supplied(self, external: Any) -> Any:
        # The other arguments of the call say where the object goes, by numbers that differ between JVMs.
        _, (*_, supplied) = self._graph.reduce_external(external)
        return supplied
