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
        self._roots = helper().DigestRoots()
        self._count = self._digested = 0
        #: What the reducers of Java classes have returned. Each runs once, for the object with that number.
        self._reduced: list[Any] = []
        self._reduced_objects: Any = None

    def token_of(self, obj: Any) -> Any:
        """What Python sees of the object: its wrapper, and which of the roots it is."""
        cls = type(obj)
        if is_customized(cls) and cls not in self._graph.reducers:
            return NotImplemented
        if isinstance(obj, _VALUES):
            return cls.__name__, None if jpype.JClass("java.util.Objects").isNull(obj) else str(
                obj.toString()
            )
        number = int(self._roots.numberOf(obj))
        self._count = max(self._count, number + 1)
        part = internals.slice_of(obj) if number >= 0 and isinstance(obj, internals.ARRAY) else None
        return cls.__name__, number, part, *sorted(vars(obj).items())

    def remainder(self) -> Any:
        """The roots' digest, and the Python objects inside them. Those may hold further roots."""
        if self._digested == self._count:
            return None
        self._digested = self._count
        java = helper()
        digest = java.Digest(java.classes, [cls.class_ for cls in self._graph.reducers] or None)
        text = str(digest.of(self._roots.toArray()))
        jars = packing.available_jars() if packing.has_jars() else ()
        return text, *(jar.digest for jar in jars), *map(self._python_side, digest.externals() or ())

    def _python_side(self, external: Any) -> Any:
        if external.reducer < 0:
            return self._supplied(external)
        self._reduced_objects = self._reduced_objects or helper().DigestRoots()
        number = int(self._reduced_objects.numberOf(external.object))
        if number == len(self._reduced):
            self._reduced.append(self._supplied(external))
        return self._reduced[number]

    def _supplied(self, external: Any) -> Any:
        # The other arguments of the call say where the object goes, by numbers that differ between JVMs.
        _, (*_, supplied) = self._graph.reduce_external(external)
        return supplied
