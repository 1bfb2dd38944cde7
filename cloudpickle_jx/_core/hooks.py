"""Lets a dump look ahead without calling any object's __reduce__ or __getstate__ a second time.

Such a hook may be slow, or may count, drain or close something. So the dump, and not pickle, calls the
hooks that are written in Python, and shares their results between its traces and the pass that writes.
"""

from __future__ import annotations

import contextvars
import copy
import functools
import itertools
import operator
import sys
import weakref
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodDescriptorType
from typing import Any, Callable

from cloudpickle_jx._core.importable import is_standard
from cloudpickle_jx._core.standins import Reducer, Reduction

_NAMES = frozenset({"__reduce__", "__reduce_ex__", "__getstate__", "__getnewargs__", "__getnewargs_ex__"})
_HEAP_TYPE = 1 << 9
#: The fourth and fifth parts of a reduction that has no iterators.
_NO_ITEMS = ((), (None, None), (None,))

_answers: weakref.WeakKeyDictionary[type, bool] = weakref.WeakKeyDictionary()
#: While one of our reducers runs: its object, and the hooks of the pass that it serves.
_reducing: contextvars.ContextVar[tuple[Any, Hooks] | None] = contextvars.ContextVar("reducing", default=None)


def has_hooks(cls: type, ignored_module: str = "") -> bool:
    """Whether reducing an instance runs a method that is neither compiled nor the standard library's."""
    if not cls.__flags__ & _HEAP_TYPE:
        return False
    answer = _answers.get(cls)
    if answer is None:
        answer = _answers[cls] = not issubclass(cls, type) and any(
            not _is_harmless(vars(base)[name])
            for base in cls.__mro__
            if base.__module__ != ignored_module
            for name in vars(base).keys() & _NAMES
        )
    return answer


def is_python_function(obj: Any) -> bool:
    """On PyPy, built-in methods have the same type."""
    return type(obj) is FunctionType and type(obj.__code__) is CodeType


def _is_harmless(hook: Any) -> bool:
    if is_python_function(hook):
        # A named tuple's __getnewargs__ is one of the standard library's, though its class is not.
        return is_standard(sys.modules.get(hook.__globals__.get("__name__", "")))
    return type(hook) is MethodDescriptorType


def reduce_ex(obj: Any, protocol: int) -> Reduction:
    """For a reducer to use in place of `obj.__reduce_ex__(protocol)`."""
    current = _reducing.get()
    return current[1].reduce_ex(obj) if current and current[0] is obj else obj.__reduce_ex__(protocol)


def get_state(obj: Any) -> Any:
    """For a reducer to use in place of `obj.__getstate__()`."""
    current = _reducing.get()
    return current[1].get_state(obj) if current and current[0] is obj else obj.__getstate__()


class _Raised:
    """In the place of a result: what the hook raised."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class _Replayable(tuple):  # type: ignore[type-arg]
    """A reduction whose list items and dict items can be gone through any number of times."""


def _kept(result: Any) -> Any:
    """A hook's result in a form that `_replay` can hand out again and again. Iterators would run dry."""
    if type(result) is not tuple or not any(isinstance(part, Iterator) for part in result[3:5]):
        return result
    items = [itertools.tee(part, 1)[0] if isinstance(part, Iterator) else part for part in result[3:5]]
    return _Replayable((*result[:3], *items, *result[5:]))


def _replay(kept: Any) -> Any:
    if type(kept) is _Raised:
        raise kept.error
    if type(kept) is not _Replayable:
        return kept
    items = [copy.copy(part) if isinstance(part, Iterator) else part for part in kept[3:5]]
    return (*kept[:3], *items, *kept[5:])


class Results:
    """The results of one kind of hook, for a dump and all its traces."""

    def __init__(self) -> None:
        #: Each object that was written, followed by its result. Few dumps have a trace to read this.
        self._log: list[Any] = []
        #: By id: the object, which keeps the id taken, and its result. A trace fills it from the log.
        self._written: dict[int, tuple[Any, Any]] = {}
        #: The same, for the objects that only a trace has come to.
        self._ahead: dict[int, tuple[Any, Any]] = {}

    def for_writing(self, hook: Callable[[Any], Any], obj: Any) -> Any:
        # Pickle asks again if a reduction's arguments lead back to its object. The old result could
        # then hold a container that is only half loaded, so no result is written twice.
        if self._ahead and id(obj) in self._ahead:
            result = self._ahead.pop(id(obj))[1]
        else:
            result = hook(obj)
            if type(result) is not tuple or result[3:5] in _NO_ITEMS:
                self._log += obj, result
                return result
            result = _kept(result)
        self._log += obj, result
        return _replay(result)

    def for_tracing(self, hook: Callable[[Any], Any], obj: Any) -> Any:
        if log := self._log:
            self._written.update({id(entry[0]): entry for entry in zip(log[::2], log[1::2])})
            log.clear()
        entry = self._written.get(id(obj)) or self._ahead.get(id(obj))
        if entry is None:
            try:
                result = _kept(hook(obj))
            except RecursionError:
                raise  # This tells of the trace's own depth, and not of the object.
            except Exception as error:
                result = _Raised(error)
            entry = self._ahead[id(obj)] = obj, result
        return _replay(entry[1])


class BorrowedResults(Results):
    """For a dump inside another, of objects that the outer one may trace or write too."""

    def __init__(self, outer: Results) -> None:
        self._outer = outer
        self._taken: set[int] = set()

    def for_writing(self, hook: Callable[[Any], Any], obj: Any) -> Any:
        if id(obj) in self._taken:
            return hook(obj)
        self._taken.add(id(obj))
        return self._outer.for_tracing(hook, obj)

    def for_tracing(self, hook: Callable[[Any], Any], obj: Any) -> Any:
        return self._outer.for_tracing(hook, obj)


class Hooks:
    """Calls hooks for one pass."""

    def __init__(self, reductions: Results, states: Results, protocol: int, tracing: bool) -> None:
        self._reduction = reductions.for_tracing if tracing else reductions.for_writing
        self._state = states.for_tracing if tracing else states.for_writing
        self.reduce_ex = self.once(operator.methodcaller("__reduce_ex__", protocol))

    def once(self, reducer: Reducer) -> Reducer:
        """Wraps a reducer of the user's, which like a hook is called once for each object."""
        return functools.partial(self._reduction, reducer)

    def get_state(self, obj: Any) -> Any:
        # In a tuple of its own, a state cannot be taken for a reduction.
        return self._state(lambda obj: (obj.__getstate__(),), obj)[0]

    def around(self, reducer: Reducer, *, falls_back: bool) -> Reducer:
        """Wraps a reducer of ours, which may call hooks, or leave the object to its own __reduce_ex__."""

        def reduce(obj: Any) -> Reduction:
            token = _reducing.set((obj, self))
            try:
                reduction = reducer(obj)
            finally:
                _reducing.reset(token)
            return self.reduce_ex(obj) if reduction is NotImplemented and falls_back else reduction

        return reduce
