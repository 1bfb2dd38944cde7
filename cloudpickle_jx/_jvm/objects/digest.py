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
        self._digest = helper().Digest(helper().classes, graph.reduced)
        self._count = self._digested = 0

    def token_of(self, obj: Any) -> Any:
        """What Python sees of the object: its wrapper, and which of the roots it is."""
        cls = type(obj)
        if is_customized(cls) and cls not in self._graph.reducers:
            return NotImplemented
        if isinstance(obj, _VALUES):
            return cls.__name__, None if jpype.JClass("java.util.Objects").isNull(obj) else str(
                obj.toString()
            )
        number = int(self._digest.addRoot(obj))
        self._count = max(self._count, number + 1)
        part = internals.slice_of(obj) if number >= 0 and isinstance(obj, internals.ARRAY) else None
        return cls.__name__, number, part, *sorted(vars(obj).items())

    def remainder(self) -> Any:
        """The new roots' digest, and the Python objects inside them. Those may hold further roots."""
        if self._digested == self._count:
            return None
        self._digested = self._count
        text = str(self._digest.take())
        jars = packing.available_jars() if packing.has_jars() else ()
        return text, *(jar.digest for jar in jars), *map(self._supplied, self._digest.takeExternals() or ())

    def _supplied(self, external: Any) -> Any:
        # The other arguments of the call say where the object goes, by numbers that differ between JVMs.
        _, (*_, supplied) = self._graph.reduce_external(external)
        return supplied
