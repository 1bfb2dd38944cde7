"""Sends a value that is nested deeper than pickle can recurse, such as a long chain of nodes."""

from __future__ import annotations

from types import MemberDescriptorType
from typing import Any, Callable

from cloudpickle_jx._core.standins import Reduction, call
from cloudpickle_jx._install.fork_state import instances, parts


def flatten(
    roots: list[Any], is_own: Callable[[Any], bool]
) -> tuple[dict[int, tuple[Any, Reduction]], list[Any]]:
    """Returns instances to be written empty, by id, and a list to dump before the roots.

    In the list every container comes after its parts, which are in the memo by then. The instances cut the
    cycles, and are filled by calls in the list.
    """
    empty: dict[int, tuple[Any, Reduction]] = {}
    ordered: list[Any] = []
    seen: set[int] = set()
    while roots:
        stack = [(roots.pop(), False)]
        while stack:
            obj, is_done = stack.pop()
            if is_done:
                ordered.append(obj)
            elif type(obj) is _Fill:
                stack += (call(_fill, obj.instance, obj.attributes), True), (obj.attributes, False)
            elif type(obj) not in parts.ATOMS and id(obj) not in seen:
                seen.add(id(obj))
                if is_own(type(obj)) and instances.can_be_filled_later(type(obj)):
                    empty[id(obj)] = obj, (object.__new__, (type(obj),))
                    roots.append(_Fill(obj))
                elif not callable(obj) and (inside := parts.parts_of(obj, is_own)):
                    stack.append((obj, True))
                    stack += ((part, False) for _, part in inside)
    return empty, ordered


class _Fill:
    def __init__(self, instance: Any) -> None:
        self.instance, self.attributes = instance, parts.attributes_of(instance)


def _fill(instance: Any, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        if type(getattr(type(instance), name, None)) is MemberDescriptorType:
            object.__setattr__(instance, name, value)
        else:
            object.__getattribute__(instance, "__dict__")[name] = value
