"""Finds other runtimes' objects in a value, for libraries that take it apart themselves."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from cloudpickle_jx._install.registry import running_runtimes


def leaves(value: Any) -> Iterator[Any]:
    """Everything in nested lists, tuples, sets and dicts that is not itself one of these."""
    pending, seen = [value], set()
    while pending:
        each = pending.pop()
        if not issubclass(type(each), (list, tuple, set, frozenset, dict)):
            yield each
        elif id(each) not in seen:
            seen.add(id(each))
            pending += [*each, *each.values()] if isinstance(each, dict) else each


def holds_foreign(value: Any) -> bool:
    """Whether the value, or any of its `leaves`, belongs to another runtime, as a Java object does."""
    return any(any(map(runtime.owns, leaves(value))) for runtime in running_runtimes())
