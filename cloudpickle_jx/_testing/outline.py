"""A graph as plain data, which stays as it is when the graph changes and can come from another process."""

from __future__ import annotations

import dataclasses
from collections.abc import Container
from typing import Any, NamedTuple, Union

#: A node's position in its outline, or the text of a value that has no identity, such as a number.
Reference = Union[int, str]


class Numbers(NamedTuple):
    """The contents of an array, in C order."""

    #: Of one element, for the `struct` module.
    format: str
    shape: tuple[int, ...]
    data: bytes


class Entry(NamedTuple):
    """A member of a set, or a key with its value."""

    key: Any
    value: Any
    #: Whether the table finds the key. One whose hash changed after it went in is listed but not found.
    is_found: bool


@dataclasses.dataclass
class Node:
    """One object. It is made holding the objects that it refers to, which then become references."""

    kind: str
    #: By the step that leads to each, such as ".health".
    parts: dict[str, Any] = dataclasses.field(default_factory=dict)
    items: list[Any] = dataclasses.field(default_factory=list)
    entries: list[Entry] = dataclasses.field(default_factory=list)
    #: Whether the order of the entries means something.
    is_ordered: bool = False
    numbers: Numbers | None = None
    #: False for what cannot change, such as a tuple: one shared object is then as good as two equal ones.
    has_identity: bool = True


class Text(NamedTuple):
    """Among a node's objects, a value that is already spelled out."""

    text: str


class Outline(NamedTuple):
    root: Reference
    nodes: list[Node]


#: Stands for the value of a set's member.
NO_VALUE = Text("")


def numbers_in(buffer: Any) -> Numbers:
    view = memoryview(buffer)
    return Numbers(view.format, tuple(view.shape or ()), view.tobytes())


def finds(table: Container[Any], key: Any) -> bool:
    try:
        return key in table
    except Exception:
        return False
