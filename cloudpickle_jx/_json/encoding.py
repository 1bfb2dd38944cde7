"""Turns any object into a tree that strict JSON can hold."""

from __future__ import annotations

import base64
import io
import math
import re
from typing import Any, Callable

from cloudpickle_jx import format
from cloudpickle_jx._core.pickler import Pickler, dumps
from cloudpickle_jx._json import MARKER
from cloudpickle_jx.errors import RefusedError, refusal, type_name

#: A parser would join two of these into one character.
_SURROGATE = re.compile("[\ud800-\udfff]")
#: Python refuses to read integers of more than 4300 digits.
_MAX_INT_BITS = 14_000
_PROTOCOL = 5
_STR = frozenset([str])


def _is_text(value: Any) -> bool:
    return type(value) is str and (value.isascii() or not _SURROGATE.search(value))


def _are_texts(keys: Any) -> bool:
    return _STR.issuperset(map(type, keys)) and _is_text("".join(keys))


class Encoder:
    def __init__(self, default: Callable[[Any], Any] | None) -> None:
        self._default = default
        #: By id: each container, and its path in the document, as (the path to its parent, key, ...).
        self._containers: dict[int, tuple[Any, Any]] = {}
        self._embedded: list[Any] = []
        self._first_marker: dict[str, Any] = {}

    def document_for(self, root: Any) -> Any:
        try:
            document = self._encode(root, None)
        except RecursionError:
            raise refusal(
                type_name(type(root)), "it is nested too deeply for JSON", "Use a pickle", "obj"
            ) from None
        if self._embedded:
            self._embed(root)
        return document

    def _encode(self, value: Any, path: Any) -> Any:
        cls = type(value)
        if cls is str and _is_text(value):
            return value
        if value is None or cls is bool or (cls is int and value.bit_length() < _MAX_INT_BITS):
            return value
        if cls is float:
            return value if math.isfinite(value) else {MARKER: "float", "value": repr(value)}
        if cls not in (list, tuple, dict):
            return self._encode_object(value, path)
        if id(value) in self._containers and value != ():
            return {MARKER: "same", "as": _spelled(self._containers[id(value)][1])}
        self._containers[id(value)] = value, path
        if cls is list:
            return self._encode_items(value, path)
        if cls is tuple:
            return {MARKER: "tuple", "items": self._encode_items(value, (path, "items"))}
        if MARKER not in value and _are_texts(value):
            encoded = {}
            for key, item in value.items():
                encoded[key] = self._encode(item, (path, key))
            return encoded
        pairs = [
            self._encode_items(pair, ((path, "items"), index)) for index, pair in enumerate(value.items())
        ]
        return {MARKER: "dict", "items": pairs}

    def _encode_items(self, items: Any, path: Any) -> list[Any]:
        encoded = []
        for index, item in enumerate(items):
            encoded.append(self._encode(item, (path, index)))
        return encoded

    def _encode_object(self, value: Any, path: Any) -> Any:
        if self._default is not None:
            try:
                replacement = self._default(value)
            except TypeError:
                replacement = value
            if replacement is not value:
                return self._encode(replacement, path)
        marker = {MARKER: "object", "type": type_name(type(value)), "index": len(self._embedded)}
        self._first_marker = self._first_marker or marker
        self._embedded.append(value)
        return marker

    def _embed(self, root: Any) -> None:
        """One pickle for all, so that they keep what they share, with each other and with the tree."""
        file = io.BytesIO()
        pickler = Pickler(file, _PROTOCOL)
        try:
            pickler.dump(self._embedded)
        except RefusedError:
            # The path should start at the user's object, and not at our list.
            dumps(root, _PROTOCOL)
            raise
        # A second dump refers to the containers that the objects hold too, so the loader can tell which.
        memo = pickler.memo.copy()
        shared = [entry for key, entry in self._containers.items() if key in memo]
        pickler.dump([container for container, _ in shared])
        self._first_marker.update(
            version=format.VERSION,
            shared=[_spelled(path) for _, path in shared],
            pickle=base64.b64encode(file.getvalue()).decode("ascii"),
        )


def _spelled(path: Any) -> list[Any]:
    keys = []
    while path is not None:
        path, key = path
        keys.append(key)
    return keys[::-1]
