"""Makes the outline of a graph over both heaps."""

from __future__ import annotations

from typing import Any, Callable

from cloudpickle_jx._jvm.process import status
from cloudpickle_jx._testing.outline import Entry, Node, Outline, Reference, Text
from cloudpickle_jx._testing.python_nodes import python_node, python_text


def outline_of(root: Any) -> Outline:
    walk = _Walk()
    reference = walk.reference_to(root)
    # The list grows during the loop, so that depth needs no recursion.
    for node in walk.nodes:
        node.parts = {step: walk.reference_to(part) for step, part in node.parts.items()}
        node.items = [walk.reference_to(item) for item in node.items]
        node.entries = [
            Entry(walk.reference_to(key), walk.reference_to(value), is_found)
            for key, value, is_found in node.entries
        ]
    return Outline(reference, walk.nodes)


class _Walk:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        #: By identity: the position, and the object, which is kept so that no other takes its id.
        self._known: dict[Any, tuple[int, Any]] = {}
        self._java: Any = None
        if status.is_running():
            from cloudpickle_jx._testing import java_nodes

            # JPype makes a new wrapper at each access, so `id` will not do for Java's objects.
            self._java, self._numbers = java_nodes, java_nodes.JClass("java.util.IdentityHashMap")()

    def reference_to(self, obj: Any) -> Reference:
        java = self._java
        if java and type(obj) is java.JavaHeld:
            return java.java_text(obj.obj) or self._position(self._java_id(obj.obj), obj.obj, java.java_node)
        text = obj.text if type(obj) is Text else java and java.java_text(obj) or python_text(obj)
        return text if text is not None else self._position(id(obj), obj, self._node_in_python)

    def _java_id(self, obj: Any) -> str:
        self._numbers.putIfAbsent(obj, str(len(self.nodes)))
        return str(self._numbers.get(obj))

    def _node_in_python(self, obj: Any) -> Node:
        return self._java and self._java.wrapper_node(obj) or python_node(obj)

    def _position(self, identity: Any, obj: Any, node_of: Callable[[Any], Node]) -> int:
        if identity not in self._known:
            self._known[identity] = len(self.nodes), obj
            self.nodes.append(node_of(obj))
        return self._known[identity][0]
