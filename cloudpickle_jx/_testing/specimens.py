"""The classes whose objects `graphs` builds. They are importable, so that every pickler carries them."""

from __future__ import annotations

from typing import Any


class Graph(list[Any]):
    """The roots of a generated graph. It prints as the code that built it."""

    source = ""

    def __repr__(self) -> str:
        return self.source or super().__repr__()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Hypothesis would otherwise print it as a list."""
        for line in self.source.splitlines():
            printer.break_()
            printer.text(line)


class Holder:
    """Holds other objects, and hashes by identity. Java can call it as a Supplier."""

    def __init__(self, *children: Any) -> None:
        self.children = list(children)

    def get(self) -> int:
        return len(self.children)


class Named(Holder):
    """Java hashes it by calling Python for its name, which a load sets only after its children."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def hashCode(self) -> int:
        return sum(map(ord, getattr(self, "name", "")))
