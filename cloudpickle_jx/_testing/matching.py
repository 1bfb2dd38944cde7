"""Decides which entry of one table stands for which entry of another, where their order does not tell."""

from __future__ import annotations

import collections
import functools
from collections.abc import Hashable

from cloudpickle_jx._testing.outline import Entry, Outline, Reference

#: How many references away from a key to look, in turn, while some keys still look alike.
_DEPTHS = (0, 1, 2, 4, 8, 16, 32)


class Side:
    """One of the two graphs of a comparison."""

    def __init__(self, outline: Outline) -> None:
        self.nodes = outline.nodes
        #: By position: a number that the node shares with its partner in the other graph.
        self.pairs: dict[int, int] = {}

    @functools.cached_property
    def _neighbours(self) -> list[list[tuple[Hashable, Reference]]]:
        """For each node, what it refers to and what refers to it, each with the role of that reference."""
        neighbours: list[list[tuple[Hashable, Reference]]] = [[] for _ in self.nodes]
        for position, node in enumerate(self.nodes):
            references: list[tuple[Hashable, Reference]] = [*node.parts.items(), *enumerate(node.items)]
            for key, value, _ in node.entries:
                references += [("key", key), (("value", key if type(key) is str else None), value)]
            for role, target in references:
                neighbours[position].append((role, target))
                if type(target) is int and self.nodes[target].has_identity:
                    neighbours[target].append((("held as", role), position))
        return neighbours

    def look_of(self, reference: Reference, depth: int, known: dict[tuple[int, int], Hashable]) -> Hashable:
        """Equal for two objects that cannot be told apart within `depth` references."""
        if isinstance(reference, str):
            return reference
        if reference in self.pairs:
            return "pair", self.pairs[reference]
        node = self.nodes[reference]
        if depth == 0:
            return (node.kind,)
        if (reference, depth) not in known:
            around = collections.Counter(
                (role, self.look_of(target, depth - 1, known)) for role, target in self._neighbours[reference]
            )
            known[reference, depth] = hash((node.kind, node.numbers, frozenset(around.items())))
        return known[reference, depth]


def alike_entries(
    left: Side, ours: list[Entry], right: Side, theirs: list[Entry]
) -> list[tuple[list[int], ...]]:
    """The positions of the entries, in groups of those on the left and those on the right that look alike."""
    known: tuple[dict[tuple[int, int], Hashable], ...] = {}, {}

    def split(group: tuple[list[int], ...], depths: tuple[int, ...]) -> list[tuple[list[int], ...]]:
        if not depths or not all(group):
            return [group]
        by_look: dict[Hashable, tuple[list[int], ...]] = collections.defaultdict(lambda: ([], []))
        for index, (side, entries) in enumerate([(left, ours), (right, theirs)]):
            for position in group[index]:
                key, value, _ = entries[position]
                look = side.look_of(key, depths[0], known[index])
                by_look[look, depths[0] and side.look_of(value, depths[0] - 1, known[index])][index].append(
                    position
                )
        groups, rest = [], ([], [])  # type: ignore[var-annotated]
        for each in by_look.values():
            if depths is not _DEPTHS and not all(each):
                # They differ here, but were alike so far, so comparing them will tell where.
                rest[0].extend(each[0])
                rest[1].extend(each[1])
            else:
                groups += [each] if max(map(len, each)) == 1 else split(each, depths[1:])
        return [*groups, rest]

    return split((list(range(len(ours))), list(range(len(theirs)))), _DEPTHS)
