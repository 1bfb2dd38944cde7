"""Looks inside built-in containers, for libraries that treat those themselves."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

from cloudpickle_jx._jvm.process import fork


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


def holds_java(value: Any) -> bool:
    return fork.is_running() and any(
        issubclass(type(leaf), sys.modules["_jpype"]._JObject) for leaf in leaves(value)
    )
