"""Gives a library's classes a copy.copy and copy.deepcopy for as long as install() is in force."""

from __future__ import annotations

from types import FunctionType
from typing import Any, Callable

from cloudpickle_jx._install.patches import Patches


def teach_copy(
    patches: Patches,
    cls: type,
    *,
    copy: Callable[[Any], Any],
    deepcopy: Callable[[Any, dict[Any, Any]], Any],
) -> None:
    """Has `copy(obj)` and `deepcopy(obj, memo)` make the copies of a class and of its subclasses.

    `memo` lasts for one whole copy.deepcopy. What the copied objects share is kept by way of it.
    """
    patches.set(cls, "__copy__", _as_method(copy))
    patches.set(cls, "__deepcopy__", _as_method(deepcopy))


def _as_method(function: Callable[..., Any]) -> Any:
    return function if type(function) is FunctionType else lambda *arguments: function(*arguments)
