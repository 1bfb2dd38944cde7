"""Hashes a graph in an order that depends on its contents alone.

A pickle will not do: it lists a set in hash order, and shows which equal strings are one object.
Here each reference becomes a token. A value's token is the hash of its contents. Any other object's
is its number, in the order of first visits, and its contents are hashed later, so that cycles and
long chains need no recursion.
"""

from __future__ import annotations

import collections
import hashlib
import marshal
import pickle
from collections.abc import Iterable, Sequence
from typing import Any

from cloudpickle_jx._fingerprint.parts import Node, Parts

_ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})
#: marshal's last format that writes equal atoms alike, whether or not they are interned or shared.
_PLAIN_MARSHAL = 2
#: A value that lies deeper than this within values is numbered, to bound the recursion.
_VALUE_DEPTH = 64
#: How far to look into the members of a set, in turn, while some of them still look alike.
_PREVIEW_DEPTHS = (2, 4, 8, 16, 32, 64)


def _hash(kind: str, tokens: Iterable[bytes]) -> bytes:
    # Every token shows where it ends, so joining them loses nothing.
    return b"H" + hashlib.sha256(b"%s:%s" % (kind.encode(), b"".join(tokens))).digest()


def _atom_token(obj: Any) -> bytes | None:
    cls = type(obj)
    if cls in _ATOMS:
        return marshal.dumps(obj, _PLAIN_MARSHAL)
    return b"B" + hashlib.sha256(obj.raw()).digest() if cls is pickle.PickleBuffer else None


def _hash_of_atoms(node: Node) -> bytes | None:
    """The quick way, if the node holds nothing else."""
    if not _ATOMS.issuperset(map(type, node.children)):
        return None
    if node.is_ordered:
        return _hash(node.kind, [marshal.dumps(node.children, _PLAIN_MARSHAL)])
    return _hash(node.kind, sorted(marshal.dumps(each, _PLAIN_MARSHAL) for each in node.children))


class Walk:
    """Makes one digest."""

    def __init__(self, root: Any, *, is_preview: bool = False) -> None:
        self._root = root
        self._parts = Parts(root)
        self._is_preview = is_preview
        #: By id. It keeps each object alive, so that no other takes the id.
        self._nodes: dict[int, tuple[Any, Node]] = {}
        self._numbers: dict[int, bytes] = {}
        #: By id: a value's token, or None while its contents are being hashed.
        self._values: dict[int, bytes | None] = {}
        self._previews: dict[tuple[int, int], tuple[Any, bytes]] = {}
        self._waiting: collections.deque[Node] = collections.deque()
        #: Sets go last. By then, members that look alike may have numbers that tell them apart.
        self._waiting_sets: collections.deque[Node] = collections.deque()

    def digest(self) -> bytes:
        whole = hashlib.sha256()
        roots = [self._root]
        while roots:
            for each in roots:
                whole.update(self._token(each, 0))
            while queue := self._waiting or self._waiting_sets:
                whole.update(self._contents(queue.popleft(), 0))
            roots = self._parts.remainders()
        return whole.digest()

    def _node(self, obj: Any) -> Node:
        if id(obj) not in self._nodes:
            self._nodes[id(obj)] = obj, self._parts.node_of(obj)
        return self._nodes[id(obj)][1]

    def _token(self, obj: Any, depth: int) -> bytes:
        key = id(obj)
        token = self._numbers.get(key) or self._values.get(key) or _atom_token(obj)
        if token is not None:
            return token
        node = self._node(obj)
        if node.is_value and depth < _VALUE_DEPTH and key not in self._values:
            self._values[key] = None
            token = self._values[key] = self._contents(node, depth + 1)
            return self._numbers.get(key, token)
        (self._waiting if node.is_ordered else self._waiting_sets).append(node)
        token = self._numbers[key] = b"#%d;" % len(self._numbers)
        return token

    def _contents(self, node: Node, depth: int) -> bytes:
        if (quick := _hash_of_atoms(node)) is not None:
            return quick
        children = node.children if node.is_ordered else self._in_order(node.children)
        # A token stands in a tuple, which tells it from an atom that is bytes.
        parts = [each if type(each) in _ATOMS else (self._token(each, depth),) for each in children]
        return _hash(node.kind, [marshal.dumps(parts, _PLAIN_MARSHAL)])

    def _in_order(self, members: Sequence[Any]) -> list[Any]:
        """Sorts a set's members by their contents, without giving any of them a number."""
        keys: list[tuple[bytes, ...]] = [()] * len(members)
        for depth in _PREVIEW_DEPTHS:
            counts = collections.Counter(keys)
            if len(counts) == len(members):
                break
            keys = [
                (*key, self._numbers.get(id(member)) or self._preview(member, depth))
                if counts[key] > 1
                else key
                for key, member in zip(keys, members)
            ]
        return [members[position] for position in sorted(range(len(members)), key=keys.__getitem__)]

    def _preview(self, obj: Any, depth: int) -> bytes:
        """A hash of what lies within `depth` references of the object."""
        token = _atom_token(obj) or self._numbers.get(id(obj))
        if token is not None or not depth:
            return token or b"?"
        if (id(obj), depth) not in self._previews:
            if self._parts.carrier_of(type(obj)) is not None:
                # A carrier numbers what it is shown, so another walk has to show it.
                token = b"?" if self._is_preview else b"H" + Walk(obj, is_preview=True).digest()
            else:
                node = self._node(obj)
                token = _hash_of_atoms(node)
                if token is None:
                    tokens = [self._preview(child, depth - 1) for child in node.children]
                    token = _hash(node.kind, tokens if node.is_ordered else sorted(tokens))
            self._previews[id(obj), depth] = obj, token
        return self._previews[id(obj), depth][1]
