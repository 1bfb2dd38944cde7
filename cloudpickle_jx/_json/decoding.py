"""Turns a parsed document back into the object that it was made from."""

from __future__ import annotations

import base64
import binascii
import io
from typing import Any

from cloudpickle_jx import format
from cloudpickle_jx._core.unpickler import Unpickler
from cloudpickle_jx._json import MARKER

_CONTAINERS = frozenset([dict, list])


def _malformed(detail: str) -> ValueError:
    return ValueError(f"this document has a {MARKER} entry that cannot be read: {detail}")


class Decoder:
    def __init__(self, document: Any, marked: list[Any], object_hook: Any, object_pairs_hook: Any) -> None:
        """`marked` are the document's dicts that have the marker."""
        self._marked = marked
        self._document = document
        self._object_hook = object_hook
        self._object_pairs_hook = object_pairs_hook
        #: By the id of a node of the document: what it became.
        self._decoded: dict[int, Any] = {}
        #: By the same ids: containers that embedded objects hold too.
        self._shared: dict[int, Any] = {}
        self._embedded: list[Any] = []

    def value(self) -> Any:
        holders = [node for node in self._marked if "pickle" in node]
        if len(holders) > 1:
            raise _malformed("it holds the objects of several documents; load each by itself")
        for holder in holders:
            self._unpickle(holder)
        return self._decode(self._document)

    def _unpickle(self, holder: dict[str, Any]) -> None:
        format.check_version(int(_field(holder, "version")))
        try:
            data = base64.b64decode(_field(holder, "pickle", str), validate=True)
        except binascii.Error as error:
            raise _malformed(f"its pickle is not base64 ({error})") from None
        unpickler = Unpickler(io.BytesIO(data))
        self._embedded = unpickler.load()
        for keys, container in zip(_field(holder, "shared", list), unpickler.load()):
            self._shared[id(self._at(keys))] = container

    def _at(self, keys: Any) -> Any:
        node = self._document
        try:
            for key in keys:
                node = node[key if type(node) is dict else int(key)]
        except (LookupError, TypeError, ValueError):
            raise _malformed(f"nothing stands at {keys!r}, which it refers to") from None
        if type(node) not in (dict, list) or (type(node) is dict and node.get(MARKER) == "same"):
            raise _malformed(f"no container stands at {keys!r}, which it refers to")
        return node

    def _decode(self, node: Any) -> Any:
        if type(node) not in _CONTAINERS:
            return node
        if id(node) in self._decoded:
            return self._decoded[id(node)]
        if type(node) is list:
            items = self._empty(node, list)
            items += node if _CONTAINERS.isdisjoint(map(type, node)) else map(self._decode, node)
            return items
        if MARKER not in node:
            mapping = self._empty(node, dict)
            for key, value in node.items():
                mapping[key] = self._decode(value) if type(value) in _CONTAINERS else value
            return self._apply_object_hook(node, mapping)
        kind = node[MARKER]
        if kind == "dict":
            return self._fill(node, _field(node, "items", list))
        if kind == "tuple":
            return self._tuple(node)
        if kind == "float":
            return float(_field(node, "value", str))
        if kind == "same":
            return self._decode(self._at(_field(node, "as", list)))
        if kind == "object":
            index = int(_field(node, "index"))
            if not 0 <= index < len(self._embedded):
                raise _malformed("the entry that holds the pickle of its objects is gone")
            return self._embedded[index]
        raise _malformed(f"its kind {kind!r} is unknown; if a newer version wrote it, upgrade cloudpickle_jx")

    def _empty(self, node: Any, cls: Any) -> Any:
        """The document's text is the truth, so a shared container is filled from it afresh."""
        container = self._shared.get(id(node), cls())
        if type(container) is not cls:
            raise _malformed(f"a shared {type(container).__name__} has been replaced by a {cls.__name__}")
        container.clear()
        self._decoded[id(node)] = container
        return container

    def _fill(self, node: Any, pairs: Any) -> dict[Any, Any]:
        mapping = self._empty(node, dict)
        for key, value in pairs:
            mapping[self._decode(key)] = self._decode(value)
        return mapping

    def _tuple(self, node: dict[str, Any]) -> tuple[Any, ...]:
        items = tuple(map(self._decode, _field(node, "items", list)))
        shared = self._shared.get(id(node))
        if shared is not None and not _same_items(shared, items):
            raise _malformed("a tuple that an embedded object also holds has been edited")
        # A cycle through a list may have finished this tuple already.
        return self._decoded.setdefault(id(node), items if shared is None else shared)

    def _apply_object_hook(self, node: Any, mapping: dict[Any, Any]) -> Any:
        if self._object_pairs_hook is not None:
            self._decoded[id(node)] = self._object_pairs_hook(list(mapping.items()))
        elif self._object_hook is not None:
            self._decoded[id(node)] = self._object_hook(mapping)
        return self._decoded[id(node)]


def _same_items(stored: Any, written: tuple[Any, ...]) -> bool:
    scalars = (type(None), bool, int, float, str)
    return len(stored) == len(written) and all(
        type(old) not in scalars or str(old) == str(new) for old, new in zip(stored, written)
    )


def _field(marker: dict[str, Any], name: str, cls: type = object) -> Any:
    if marker.get(name) is None or not isinstance(marker[name], cls):
        raise _malformed(f"its {name!r} is missing or of the wrong type")
    return marker[name]
