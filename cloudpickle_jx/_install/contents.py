"""Finds other runtimes' objects in a value, for libraries that take it apart themselves."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from typing import Any

from cloudpickle_jx._install import messages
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


def reaches_foreign(value: Any) -> bool:
    """Whether pickling the value would come to an object of another runtime."""
    try:
        if running_runtimes():
            _Search.chunks_of(value, pickle.HIGHEST_PROTOCOL, lambda buffer: None)
    except _Found:
        return True
    except Exception:
        pass
    return False


class _Found(BaseException):
    """Not an Exception, for which the pickler would look for a path."""


class _Search(messages.Pickler):
    _runtimes = None

    def reducer_override(self, obj: Any) -> Any:
        self._runtimes = self._runtimes or running_runtimes()
        if any(runtime.owns(obj) for runtime in self._runtimes):
            raise _Found
        return super().reducer_override(obj)
