"""How a path such as `['units'][0].health` is spelled, whichever language its objects are of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from cloudpickle_jx.errors import type_name

#: The steps to a key of a mapping, and to an element of a set.
KEY = ".<key>"
ELEMENT = ".<element>"

_KEY_LENGTH = 80
_STEPS_SHOWN = 12


def attribute(name: str) -> str:
    return f".{name}"


def index(position: int) -> str:
    return f"[{position}]"


def key(obj: Any) -> str:
    """The step to the value at a key. Only plain keys are shown: another's repr could print its fields."""
    is_plain = type(obj) in (str, int, float, bool, type(None))
    return named_key(repr(obj) if is_plain else f"<{type_name(type(obj))}>")


def named_key(text: str) -> str:
    return f"[{text if len(text) <= _KEY_LENGTH else text[:_KEY_LENGTH] + '...'}]"


def join(steps: Sequence[str]) -> str:
    """Leaves out the middle of a long path, and never asks `steps` for it."""
    count = len(steps)
    if count <= 2 * _STEPS_SHOWN:
        return "".join(map(steps.__getitem__, range(count)))
    first, last = range(_STEPS_SHOWN), range(count - _STEPS_SHOWN, count)
    gap = f"<{count - 2 * _STEPS_SHOWN} more steps>"
    return gap.join("".join(steps[position] for position in part) for part in (first, last))
