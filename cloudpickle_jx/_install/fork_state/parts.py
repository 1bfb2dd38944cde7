"""Looks inside a value that could not be pickled, so that only the part at fault stays behind."""

from __future__ import annotations

import collections
import contextlib
import functools
import operator
import sys
from collections.abc import Iterator
from types import CellType, FunctionType, MemberDescriptorType, MethodType, SimpleNamespace
from typing import Any, Callable

from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.tracing import spelling
from cloudpickle_jx._install.fork_state.modules import ATOMS
from cloudpickle_jx.errors import type_name

#: The moves from an object to a part of it. Each is `getattr` or `operator.getitem`, and its argument.
Steps = tuple[tuple[Callable[[Any, Any], Any], Any], ...]
#: The standard classes that only hold what the program gives them, and where, if not in their `__dict__`.
_HOLDERS: dict[type, tuple[str, ...]] = {
    SimpleNamespace: (),
    CellType: ("cell_contents",),
    MethodType: ("__self__",),
    functools.partial: ("func", "args", "keywords"),
}
_OF_FUNCTION = ("__defaults__", "__kwdefaults__", "__closure__")


def opaque_parts(value: Any, is_own: Callable[[Any], bool]) -> Iterator[tuple[Any, Steps]]:
    """The libraries' objects that containers and the program's own objects hold, and the way to each.

    A library's object is never taken apart, as its code might pass over a missing piece in silence.
    """
    pending: list[tuple[Any, Steps]] = [(value, ())]
    seen = {id(value)}
    while pending:
        each, steps = pending.pop()
        inside = parts_of(each, is_own)
        if inside is None:
            yield each, steps
        # Pickle gives up before it comes deeper than this.
        for move, key, part in inside if inside and len(steps) < sys.getrecursionlimit() else ():
            if type(part) not in ATOMS and id(part) not in seen:
                seen.add(id(part))
                pending.append((part, (*steps, (move, key))))


def parts_of(obj: Any, is_own: Callable[[Any], bool]) -> list[tuple[Any, Any, Any]] | None:
    """The move, its argument and the part, for each part. None for a library's object."""
    cls = type(obj)
    items: Any = ()
    if issubclass(cls, dict):
        # Another key may not be picklable itself.
        items = ((key if type(key) in ATOMS else ..., part) for key, part in dict.items(obj))
    elif issubclass(cls, (list, tuple, collections.deque)):
        items = enumerate(obj)
    elif not (is_own(obj) or cls in _HOLDERS or type_name(cls) == "argparse.Namespace"):
        return None
    attributes = [(getattr, *each) for each in _attributes_of(obj).items()]
    return [*((operator.getitem, *each) for each in items), *attributes]


def _attributes_of(obj: Any) -> dict[str, Any]:
    found = dict(vars(obj)) if type(obj).__dictoffset__ else {}
    for name in _OF_FUNCTION if type(obj) is FunctionType else _HOLDERS.get(type(obj), ()):
        with contextlib.suppress(ValueError):  # An empty cell.
            found[name] = getattr(obj, name)
    for base in type(obj).__mro__:
        for name, slot in own_attributes(base).items() if "__slots__" in vars(base) else ():
            if type(slot) is MemberDescriptorType:
                with contextlib.suppress(AttributeError):
                    found[name] = slot.__get__(obj)
    # A class has these from Python, and is pickled without them.
    machinery = type(FunctionType.__code__), MemberDescriptorType
    return {name: each for name, each in found.items() if name != "_abc_impl" and type(each) not in machinery}


def spell(steps: Steps) -> str:
    return spelling.join([f".{key}" if move is getattr else spelling.key(key) for move, key in steps])
