"""Objects that exist only to be pickled: each stands for something computed at load time."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable
from typing import Any, Callable

Reduction = Any
Reducer = Callable[[Any], Reduction]


class StandIn:
    """An object that exists only to be pickled. A subclass's __reduce__ says what it loads as."""

    __slots__ = ()

    #: What an error path shows for this step.
    label = ""

    def __reduce__(self) -> Reduction:
        raise NotImplementedError

    def __call__(self, *arguments: Any) -> Any:
        # Pickle accepts only callables as the function of a reduction.
        raise TypeError("a stand-in is called only once it is loaded")


class Reduced(StandIn):
    """Whatever a given reduction builds."""

    __slots__ = ("reduction",)

    def __init__(self, reduction: Reduction) -> None:
        self.reduction = reduction

    def __reduce__(self) -> Reduction:
        return self.reduction


@functools.cache
def anchor_of(backend: str) -> StandIn:
    """What a backend's carrier calls in its reductions. The memo holds it, so it is never reduced."""
    return StandIn()


def call(function: Any, *arguments: Any) -> StandIn:
    """A stand-in that loads as `function(*arguments)`."""
    return Reduced((function, arguments))


def last_of(*values: Any) -> Reduction:
    """A reduction to the last value. The others are loaded first, for their effects."""
    return operator.getitem, (values, -1)


def build_then(
    function: Any, arguments: Any, steps: Iterable[Any], items: Any = None, pairs: Any = None
) -> Any:
    """A reduction that builds the object, adds its items, and then runs steps which may refer to it."""
    # Loading the state is all the work, so any harmless function of two arguments sets it.
    return function, arguments, tuple(steps), items, pairs, operator.is_
