"""Makes the outline of a graph over both heaps."""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._jvm.process import status
from cloudpickle_jx._testing.outline import Entry, Node, Outline, Reference, Text
from cloudpickle_jx._testing.python_nodes import python_node, python_text


def outline_of(root: Any) -> Outline:
    walk = _MixedWalk() if status.is_running() else _Walk()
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
        #: By id: the position, and the object, which is kept so that no other takes its id.
        self._known: dict[int, tuple[int, Any]] = {}

    def reference_to(self, obj: Any) -> Reference:
        text = obj.text if type(obj) is Text else python_text(obj)
        if text is not None:
            return text
        if id(obj) not in self._known:
            self._known[id(obj)] = len(self.nodes), obj
            self.nodes.append(self._node_of(obj))
        return self._known[id(obj)][0]

    def _node_of(self, obj: Any) -> Node:
        return python_node(obj)


class _MixedWalk(_Walk):
    def __init__(self) -> None:
        from cloudpickle_jx._testing import java_nodes

        super().__init__()
        self._java = java_nodes
        self._positions = java_nodes.JavaPositions()

    def reference_to(self, obj: Any) -> Reference:
        if type(obj) is not self._java.JavaHeld:
            return self._java.java_text(obj) or super().reference_to(obj)
        if text := self._java.java_text(obj.obj):
            return text
        position = self._positions.setdefault(obj.obj, len(self.nodes))
        if position == len(self.nodes):
            self.nodes.append(self._java.java_node(obj.obj))
        return position

    def _node_of(self, obj: Any) -> Node:
        return self._java.wrapper_node(obj) or python_node(obj)
