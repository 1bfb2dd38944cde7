"""`copy_without`: Java fields that stay out of every copy, and what completes each copy instead."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Callable, NamedTuple


class LeftOut(NamedTuple):
    fields: tuple[str, ...]
    then: Callable[[Any], Any] | None


#: By class name.
_in_force: dict[str, LeftOut] = {}


def complete(copies: Iterable[Any]) -> None:
    """Calls `then` with each of these finished copies. A superclass's comes first."""
    from cloudpickle_jx._jvm.helper import helper

    for copy in copies:
        for name in helper().LeftOut.of(copy.getClass()).declaredFor:
            then = _in_force[str(name)].then
            if then is not None:
                then(copy)
