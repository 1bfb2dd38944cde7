"""Compares two graphs by their outlines."""

from __future__ import annotations

import collections
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from cloudpickle_jx._core.tracing import spelling
from cloudpickle_jx._core.tracing.paths import Path, spell
from cloudpickle_jx._testing.matching import Side, alike_entries
from cloudpickle_jx._testing.outline import NO_VALUE, Entry, Node, Numbers, Outline, Reference
from cloudpickle_jx._testing.outlining import outline_of

_LINES_SHOWN = 20
_TEXT_SHOWN = 80


class Difference(NamedTuple):
    """A `path`, such as `obj['units'][0].health`, and a `reason` that says how the graphs differ there."""

    path: str
    reason: str

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


class Diff(list[Difference]):
    """A list of each `Difference`, which prints as a line for each."""

    def __str__(self) -> str:
        more = [f"and {len(self) - _LINES_SHOWN} more"] if len(self) > _LINES_SHOWN else []
        return "\n".join([*map(str, self[:_LINES_SHOWN]), *more]) or "no differences"

    __repr__ = __str__


def diff(a: Any, b: Any) -> Diff:
    """The paths at which two graphs differ, in values or in sharing. It is false if there are none.

    It looks at attributes and fields, private and transient ones too, in Python and Java alike. Collections
    count by their contents, by whether they find their keys, and by their order if they promise one. Classes
    and modules count by name, so static state is not compared. Whether two equal strings, numbers or tuples
    are one object does not count. Locks, threads and whatever else cannot be copied count by their class.
    """
    return compare(outline_of(a), outline_of(b))


def compare(left: Outline, right: Outline) -> Diff:
    return _Comparison(left, right).differences


class _Comparison:
    def __init__(self, left: Outline, right: Outline) -> None:
        self.differences = Diff()
        self._left, self._right = Side(left), Side(right)
        #: By the number of a pair of nodes: where it was first met.
        self._paths: list[Path] = []
        self._compared_values: set[tuple[int, int]] = set()
        self._waiting = collections.deque[tuple[Path, Reference, Reference]]([(None, left.root, right.root)])
        #: Tables go last. By then, keys that look alike may have partners that tell them apart.
        self._tables = collections.deque[tuple[Path, Node, Node]]()
        self._compare_waiting()
        while self._tables:
            self._compare_entries(*self._tables.popleft())

    def _report(self, path: Path, reason: str) -> None:
        self.differences.append(Difference(spell(path), reason))

    def _compare_waiting(self) -> None:
        while self._waiting:
            path, ours, theirs = self._waiting.popleft()
            if isinstance(ours, str) or isinstance(theirs, str):
                if ours != theirs:
                    self._report(path, f"{_shown(self._left, ours)} != {_shown(self._right, theirs)}")
            elif self._left.nodes[ours].kind != self._right.nodes[theirs].kind:
                self._report(path, f"{_shown(self._left, ours)} != {_shown(self._right, theirs)}")
            elif self._is_new_pair(path, ours, theirs):
                self._compare_nodes(path, self._left.nodes[ours], self._right.nodes[theirs])

    def _is_new_pair(self, path: Path, ours: int, theirs: int) -> bool:
        if not self._left.nodes[ours].has_identity:
            is_new = (ours, theirs) not in self._compared_values
            self._compared_values.add((ours, theirs))
            return is_new
        our_pair, their_pair = self._left.pairs.get(ours), self._right.pairs.get(theirs)
        if our_pair is None and their_pair is None:
            self._left.pairs[ours] = self._right.pairs[theirs] = len(self._paths)
            self._paths.append(path)
            return True
        if our_pair != their_pair:
            which, pair = ("second", their_pair) if our_pair is None else ("first", our_pair)
            self._report(path, f"is the same object as {spell(self._paths[pair or 0])} only in the {which}")
        return False

    def _compare_nodes(self, path: Path, ours: Node, theirs: Node) -> None:
        for step in {**ours.parts, **theirs.parts}:
            if step in ours.parts and step in theirs.parts:
                self._waiting.append(((path, step), ours.parts[step], theirs.parts[step]))
            else:
                self._report((path, step), f"is only in the {'first' if step in ours.parts else 'second'}")
        if len(ours.items) != len(theirs.items):
            self._report(path, f"length {len(ours.items)} != {len(theirs.items)}")
        for index, pair in enumerate(zip(ours.items, theirs.items)):
            self._waiting.append(((path, spelling.index(index)), *pair))
        if ours.numbers and theirs.numbers and ours.numbers != theirs.numbers:
            step, reason = _first_difference(ours.numbers, theirs.numbers)
            self._report((path, step), reason)
        if ours.entries or theirs.entries:
            self._tables.append((path, ours, theirs))

    def _compare_entries(self, path: Path, ours: Node, theirs: Node) -> None:
        matches = []
        for left, right in self._matches(ours, theirs):
            if left is not None and right is not None:
                matches.append((left, right))
                self._compare_entry(path, ours.entries[left], theirs.entries[right])
            elif left is not None:
                self._report(path, f"{_shown(self._left, ours.entries[left].key)} is only in the first")
            elif right is not None:
                self._report(path, f"{_shown(self._right, theirs.entries[right].key)} is only in the second")
        order = [right for _, right in sorted(matches)]
        if ours.is_ordered and order != sorted(order):
            self._report(path, "has its keys in another order")

    def _matches(self, ours: Node, theirs: Node) -> Iterator[tuple[int | None, int | None]]:
        """Positions of entries. Each match has to be compared before the next, since it may decide others."""
        for lefts, rights in alike_entries(self._left, ours.entries, self._right, theirs.entries):
            unmatched = dict.fromkeys(rights)
            by_key = {theirs.entries[each].key: each for each in rights}
            partners = {}
            for left in lefts:
                pair = self._left.pairs.get(ours.entries[left].key)
                if pair is not None and pair not in partners:
                    partners = {self._right.pairs.get(key): each for key, each in by_key.items()}
                right = partners.get(pair) if pair is not None else None
                right = right if right in unmatched else next(iter(unmatched), None)
                unmatched.pop(right, None)  # type: ignore[arg-type]
                yield left, right
            yield from ((None, right) for right in unmatched)

    def _compare_entry(self, path: Path, ours: Entry, theirs: Entry) -> None:
        is_member = ours.value == NO_VALUE.text
        key_path = path, spelling.ELEMENT if is_member else spelling.KEY
        if ours.is_found != theirs.is_found:
            self._report(
                key_path, f"is found by its table only in the {'first' if ours.is_found else 'second'}"
            )
        self._waiting.append((key_path, ours.key, theirs.key))
        key = _shown(self._left, ours.key)
        if key.startswith("String("):
            key = key.removeprefix("String(").removesuffix(")")
        self._waiting.append(((path, spelling.named_key(key)), ours.value, theirs.value))
        self._compare_waiting()


def _shown(side: Side, reference: Reference) -> str:
    if isinstance(reference, int):
        return f"<{side.nodes[reference].kind}>"
    return reference if len(reference) <= _TEXT_SHOWN else reference[:_TEXT_SHOWN] + "..."


def _first_difference(ours: Numbers, theirs: Numbers) -> tuple[str, str]:
    """The step to the first element that differs, and how it does."""
    if ours.shape != theirs.shape:
        return "", f"shape {ours.shape} != {theirs.shape}"
    if ours.format != theirs.format:
        return "", f"element type {ours.format!r} != {theirs.format!r}"
    width = struct.calcsize(ours.format)
    flat = next(at for at, (our, their) in enumerate(zip(ours.data, theirs.data)) if our != their) // width
    values = (struct.unpack_from(each.format, each.data, flat * width)[0] for each in (ours, theirs))
    reason = " != ".join(map(repr, values))
    indexes = []
    for length in reversed(ours.shape):
        flat, index = divmod(flat, length)
        indexes.append(index)
    return "".join(spelling.index(index) for index in reversed(indexes)), reason
