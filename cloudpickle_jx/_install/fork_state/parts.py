"""Looks inside a value that could not be pickled, so that only the part at fault stays behind."""

from __future__ import annotations

import collections
import contextlib
import functools
import operator
import sys
from collections.abc import Iterator
from types import FunctionType, MemberDescriptorType, MethodType, SimpleNamespace
from typing import Any, Callable

from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._install.fork_state.missing import Step
from cloudpickle_jx.errors import type_name

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})
_SEQUENCES = (list, tuple, collections.deque)
_SMALL_BYTES = 1 << 16
_STEPS_SHOWN = 20


def is_small_and_plain(value: Any) -> bool:
    """Whether it is a little data of built-in types, which costs nothing to send."""
    pending, size = [value], 0
    while pending:
        each = pending.pop()
        cls = type(each)
        if cls not in ATOMS and cls not in (list, tuple, set, frozenset, dict):
            return False
        size += sys.getsizeof(each)
        if size > _SMALL_BYTES:
            return False
        if cls not in ATOMS:
            pending += [*each, *each.values()] if cls is dict else each
    return True


def opaque_parts(
    value: Any, steps: tuple[Step, ...], is_own: Callable[[Any], bool]
) -> Iterator[tuple[Any, Callable[[], tuple[Step, ...]]]]:
    """The libraries' objects that containers and the program's own objects hold, and the way to each.

    A library's object is never taken apart, as its code might pass over a missing piece in silence.
    """
    # A way is the one before it and some more steps, so that a long chain's are not copied at each link.
    pending: list[tuple[Any, Any]] = [(value, (None, steps))]
    seen = {id(value)}
    while pending:
        each, way = pending.pop()
        inside = parts_of(each, is_own)
        if inside is None:
            yield each, functools.partial(_steps_of, way)
        for more, part in inside or ():
            if type(part) not in ATOMS and id(part) not in seen:
                seen.add(id(part))
                pending.append((part, (way, more)))


def _steps_of(way: Any) -> tuple[Step, ...]:
    backwards: list[Step] = []
    while way is not None:
        way, more = way
        backwards += reversed(more)
    return tuple(reversed(backwards))


def is_opaque(obj: Any, is_own: Callable[[Any], bool]) -> bool:
    """Whether it is a library's object, and no container."""
    return not issubclass(type(obj), (set, frozenset)) and parts_of(obj, is_own) is None


def parts_of(obj: Any, is_own: Callable[[Any], bool]) -> list[tuple[tuple[Step, ...], Any]] | None:
    cls = type(obj)
    parts: list[tuple[tuple[Step, ...], Any]] = []
    if issubclass(cls, dict):
        parts += ((((operator.getitem, _plain(key)),), part) for key, part in dict.items(obj))
    elif issubclass(cls, _SEQUENCES):
        parts += ((((operator.getitem, index),), part) for index, part in enumerate(obj))
    elif cls is FunctionType and is_own(obj):
        parts += ((((getattr, name),), getattr(obj, name)) for name in ("__defaults__", "__kwdefaults__"))
        for index, cell in enumerate(obj.__closure__ or ()):
            way = (getattr, "__closure__"), (operator.getitem, index), (getattr, "cell_contents")
            with contextlib.suppress(ValueError):
                parts.append((way, cell.cell_contents))
    elif cls is MethodType:
        return [(((getattr, "__self__"),), obj.__self__)]
    elif cls is functools.partial:
        return [(((getattr, name),), getattr(obj, name)) for name in ("func", "args", "keywords")]
    elif not (is_own(obj) or cls is SimpleNamespace or type_name(cls) == "argparse.Namespace"):
        return None
    attributes = attributes_of(obj).items()
    return parts + [(((getattr, name),), part) for name, part in attributes if not _is_machinery(name, part)]


def held_by(function: FunctionType) -> Iterator[Any]:
    """Its defaults, its attributes and the contents of its closure."""
    yield from (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    yield from vars(function).values()
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):
            yield cell.cell_contents


def attributes_of(obj: Any) -> dict[str, Any]:
    """Those in its `__dict__` and its `__slots__`."""
    found = dict(vars(obj)) if type(obj).__dictoffset__ else {}
    for base in type(obj).__mro__:
        for name, descriptor in own_attributes(base).items() if "__slots__" in vars(base) else ():
            if type(descriptor) is MemberDescriptorType:
                with contextlib.suppress(AttributeError):
                    found[name] = descriptor.__get__(obj)
    return found


def _is_machinery(name: str, value: Any) -> bool:
    return name == "_abc_impl" or type(value).__name__ in ("getset_descriptor", "member_descriptor")


def _plain(key: Any) -> Any:
    """Another key may not be picklable itself, and its repr could print the values of its fields."""
    return key if type(key) in ATOMS else ...


def spell(module: str, steps: tuple[Step, ...]) -> str:
    words = [f".{key}" if move is getattr else f"[{key!r:.80}]" for move, key in steps]
    if len(words) > 2 * _STEPS_SHOWN:
        words[_STEPS_SHOWN:-_STEPS_SHOWN] = [f"<{len(words) - 2 * _STEPS_SHOWN} more steps>"]
    return module + "".join(words)
