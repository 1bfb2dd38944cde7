"""Spells the part of a path that lies inside the JVM."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jpype

from cloudpickle_jx.extend import spelling


def spell(path: Any) -> str:
    """`path` is the helper's `Path`."""
    return spelling.join(_Steps(path))


def key(obj: Any) -> str:
    """The step to the value at this key of a Java map."""
    if obj is None:
        return spelling.named_key("null")
    if isinstance(obj, (str, jpype.JString)):
        return spelling.key(str(obj))
    if isinstance(obj, jpype.JClass("java.lang.Enum")):
        return spelling.named_key(str(obj.name()))
    # JPype's boxed numbers, booleans and characters are Python's too.
    if isinstance(obj, (int, float)):
        return spelling.named_key(str(obj.toString()))  # type: ignore[union-attr]
    return spelling.named_key(f"<{type(obj).__name__}>")


class _Steps(Sequence[str]):
    """Each is looked for only when it is wanted, since a linked list makes a path of any length."""

    def __init__(self, path: Any) -> None:
        self._path = path

    def __len__(self) -> int:
        return int(self._path.stepCount())

    def __getitem__(self, position: Any) -> Any:
        step = self._path.step(position)
        kind = str(step.kind)
        if kind == "field":
            return spelling.attribute(str(step.which))
        if kind == "index":
            return spelling.index(int(step.which))
        if kind == "value":
            return key(step.which)
        return spelling.KEY if kind == "key" else ""
