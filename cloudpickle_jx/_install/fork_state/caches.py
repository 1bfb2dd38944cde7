"""The entries of `functools.lru_cache`, which may be objects that the program has changed since."""

from __future__ import annotations

import contextlib
import functools
import gc
from typing import Any

from cloudpickle_jx._core.standins import Reduction
from cloudpickle_jx.errors import RefusedError

Cached: Any = type(functools.cache(int))
#: A call's arguments, its keyword arguments and its result.
Entry = tuple[tuple[Any, ...], dict[str, Any], Any]


class _Fillable:
    """The function behind a cache. An entry gets into one only as the result of a call."""

    def __init__(self, function: Any) -> None:
        self.function = function
        self.results: list[Any] = []

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        return self.results.pop() if self.results else self.function(*arguments, **options)


def reduce_empty(cached: Any) -> Reduction:
    state = {
        name: value
        for name, value in vars(cached).items()
        if name not in ("cache_parameters", "__annotate__")
    }
    return _make, (cached.cache_parameters(),), (cached.__wrapped__, state), None, None, _set_up


def _make(parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(_Fillable(None))


def _set_up(cached: Any, state: tuple[Any, dict[str, Any]]) -> None:
    _fillable_of(cached).function, attributes = state
    del cached.function, cached.results  # The decorator copied them.
    vars(cached).update(attributes)


def _fillable_of(cached: Any) -> _Fillable:
    return next(each for each in gc.get_referents(cached) if type(each) is _Fillable)


def entries_of(cached: Any) -> list[Entry]:
    """From the least recently used on. Only the garbage collector is shown them."""
    held, parameters = gc.get_referents(cached), cached.cache_parameters()
    table, separator = _table_of(cached), _separator()
    if parameters["maxsize"] is None:
        pairs = list(table.items())
    else:
        links = {type(link) for link in table.values()}
        flat = [each for each in held if type(each) is not type or each not in (Cached, *links)]
        pairs = list(zip(flat[0::2], flat[1::2]))[: len(table)]
    return [(*_call_of(key, separator, parameters["typed"]), result) for key, result in pairs]


def _table_of(cached: Any) -> dict[Any, Any]:
    # The results of a bounded cache come first, and may themselves be dicts.
    held = reversed(gc.get_referents(cached))
    return next(each for each in held if type(each) is dict and each is not vars(cached))


@functools.cache
def _separator() -> object:
    probe: Any = functools.cache(dict)
    probe(keyword=1)
    return next(iter(_table_of(probe)))[0]


def _call_of(key: Any, separator: object, typed: bool) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """A key is the arguments, then the separator and each keyword with its value, then the types."""
    if type(key) is not tuple:
        return (key,), {}
    count = next((index for index, each in enumerate(key) if each is separator), None)
    if count is None:
        return key[: len(key) // 2] if typed else key, {}
    rest = key[count + 1 :]
    rest = rest[: (len(rest) - count) // 3 * 2] if typed else rest
    return key[:count], dict(zip(rest[0::2], rest[1::2]))


def fill(cached: Any, entries: list[Entry]) -> None:
    # The function or an argument may be one that the worker lacks.
    with contextlib.suppress(StopIteration, RefusedError):
        results = _fillable_of(cached).results
        for arguments, options, result in entries:
            results.append(result)
            try:
                cached(*arguments, **options)
            finally:
                results.clear()
