"""The ways in which users say how to pickle a Java class: copyreg, and JPype's customizers."""

from __future__ import annotations

import copyreg
import functools
from collections.abc import Mapping
from typing import Any

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.objects import handles
from cloudpickle_jx.extend import Reducer, Reduction, lasting_patches

_PICKLE_METHODS = ("__reduce_ex__", "__reduce__", "__getstate__")
_NEW_OBJECT: Any = copyreg.__newobj__  # type: ignore[attr-defined]


class Redirect:
    """Takes a reducer's place in copyreg, so that other picklers come to us before they get to it."""

    def __init__(self, reducer: Reducer, instead: Any) -> None:
        self.reducer = reducer
        self._instead = instead

    def __call__(self, obj: Any) -> Reduction:
        return self._instead(obj)


def java_reducers(dispatch_table: Mapping[Any, Any]) -> dict[Any, Reducer]:
    """By Java class: its reducer. As in pickle, the dispatch table wins over a class's own methods."""
    found: dict[Any, Reducer] = {}
    for name in customized_names():
        if helper().classes.has(name):
            found[handles.find_class(name)] = reduce_customized
    for mapping in reversed(getattr(dispatch_table, "maps", [dispatch_table])):
        if internals.CLASS in map(type, list(mapping)):
            for cls, entry in list(mapping.items()):
                reducer = entry.reducer if type(entry) is Redirect else entry
                # tblib, which Dask uses, registers itself for every exception class that it meets.
                if is_java_class(cls) and not str(getattr(reducer, "__module__", "")).startswith("tblib"):
                    found[cls] = reducer
    return found


def is_java_class(cls: Any) -> bool:
    return type(cls) is internals.CLASS and not handles.is_part_of_jpype(cls)


def is_customized(cls: Any) -> bool:
    """Whether a customizer has given this class, or one of its supertypes, pickling methods."""
    stock = BaseException if issubclass(cls, BaseException) else object
    return (
        cls.__reduce__ is not stock.__reduce__
        or cls.__reduce_ex__ is not internals.OBJECT.__reduce_ex__
        or getattr(cls, "__getstate__", None) is not getattr(object, "__getstate__", None)
    )


def reduce_customized(obj: Any) -> Reduction:
    """What stock pickle would get from the customizer's methods."""
    is_ours = type(obj).__reduce_ex__ is internals.OBJECT.__reduce_ex__
    reduction = object.__reduce_ex__(obj, 4) if is_ours else obj.__reduce_ex__(4)
    if isinstance(reduction, tuple) and reduction[0] is _NEW_OBJECT:
        # Pickle accepts that function by name only from an instance, and a stand-in may deliver this.
        return functools.partial(_NEW_OBJECT), *reduction[1:]
    return reduction


@functools.cache
def customized_names() -> tuple[str, ...]:
    """Known before a dump starts, because an instance may be deep inside the Java graph."""
    internals.check()
    _watch_customizers()
    return tuple(
        name
        for name, hints in internals.hints_by_class.copy().items()
        for customizer in (*hints.implementations, *hints.bases)
        if not vars(customizer).keys().isdisjoint(_PICKLE_METHODS) and customizer.__module__ != "builtins"
    )


@functools.cache
def _watch_customizers() -> None:
    def register(original: Any, *arguments: Any) -> None:
        original(*arguments)
        customized_names.cache_clear()

    patches = lasting_patches()
    patches.on_undo(customized_names.cache_clear)
    patches.on_undo(_watch_customizers.cache_clear)
    patches.wrap(internals.HINTS, internals.ADD_IMPLEMENTATION, register)
    patches.wrap(internals.HINTS, internals.ADD_BASE, register)
