"""Walks a graph as pickle does, to say where an object is, or whether the graph holds it.

A dump that succeeds comes here only for parts that cloudpickle refuses or leaves out.
"""

from __future__ import annotations

import functools
import itertools
import pickle
import sys
import traceback
from collections import deque
from collections.abc import Iterable, Iterator
from types import FunctionType
from typing import Any, Callable, NamedTuple, Optional, Union

from cloudpickle_jx._core.importable import is_standard
from cloudpickle_jx._core.standins import StandIn
from cloudpickle_jx._core.tracing import spelling
from cloudpickle_jx.errors import RefusedError, also_a, refusal, type_name

#: Its text or, since few are ever shown, a function of `spelling` and its argument.
Step = Union[str, tuple[Callable[[Any], str], Any]]
#: (the path so far, one more step)
Path = Optional[tuple[Any, Step]]
Steps = Iterator[tuple[Step, Any]]

_ATOMS = frozenset({type(None), bool, int, float, str, bytes, bytearray, pickle.PickleBuffer})
_CONTAINERS = frozenset({list, tuple, dict, set, frozenset})
_LIBRARY_ERRORS = (TypeError, ValueError, RuntimeError, NotImplementedError, AttributeError)


class Visit(NamedTuple):
    obj: Any
    path: Path
    #: Why the object cannot be reduced, if so.
    error: Exception | None


def raise_with_path(error: Exception, root: Any, pickler: Any) -> None:
    """Raises a refusal that shows the path to what caused `error`, if that can be found."""
    if isinstance(error, RecursionError):
        raise refusal(
            type_name(type(root)),
            "excessively deep recursion is required",
            "Raise sys.setrecursionlimit, or look for a reducer whose arguments hold its own object",
            "obj",
        ) from error
    if isinstance(error, MemoryError):
        return
    try:
        found = next((visit for visit in walk(root, pickler) if visit.error is not None), None)
    except Exception:
        # A malformed reduction, of which pickle's own message says all there is.
        return
    if found is None or type(found.error) is not type(error):
        return
    path = spell(found.path)
    if isinstance(error, RefusedError) and error.culprit:
        inner = error.path[3:] if error.path.startswith("obj") else error.path
        raise refusal(
            error.culprit, error.reason, error.way_out, path + inner, type(error)
        ) from error.__cause__
    if type(error) in (TypeError, pickle.PicklingError) or is_library_refusal(error):
        kind: Any = type(error)
        raise refusal(type_name(type(found.obj)), str(error), path=path, kind=also_a(kind)) from error
    # The user's own exception stays theirs. From 3.14 on, pickle adds such notes itself.
    if sys.version_info < (3, 14):
        vars(error).setdefault("__notes__", []).append(f"when pickling {path}")


def is_library_refusal(error: Exception) -> bool:
    """The standard library also refuses with ValueError (ctypes) or RuntimeError (multiprocessing)."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    # Compiled code has no frame, so its errors seem to come from the pickler that called it.
    module = str(frame.f_globals.get("__name__"))
    in_library = module.startswith("cloudpickle_jx.") or is_standard(sys.modules.get(module))
    return in_library and type(error) in _LIBRARY_ERRORS


def reachable(root: Any, pickler: Any) -> dict[int, Any]:
    """By id, every object that a dump of `root` would meet, as far as it can be pickled."""
    return {id(visit.obj): visit.obj for visit in walk(root, pickler)}


class _Trial(pickle.Pickler):
    """Pickles as another pickler would, into nothing."""

    def __init__(self, pickler: Any, written: dict[int, Any]) -> None:
        self._pickler, self._written = pickler, written
        super().__init__(_Nowhere(), pickler.proto)
        self.dispatch_table = pickler.dispatch_table

    def reducer_override(self, obj: Any) -> Any:
        return self._pickler.reducer_override(obj)

    def persistent_id(self, obj: Any) -> Any:
        return "" if id(obj) in self._written or is_persistent(obj, self._pickler) else None


class _Nowhere:
    def write(self, data: Any) -> None:
        pass


def try_pickle(obj: Any, pickler: Any, written: dict[int, Any]) -> Exception | None:
    """The error, if there is one, of pickling `obj` as `pickler` would.

    `written` has by id what earlier trials have written. It gains this one's objects.
    """
    trial = _Trial(pickler, written)
    try:
        trial.dump(obj)
    except Exception as error:
        return error
    written.update(trial.memo.copy())
    return None


def is_persistent(obj: Any, pickler: Any) -> bool:
    return hasattr(pickler, "persistent_id") and pickler.persistent_id(obj) is not None


def walk(root: Any, pickler: Any) -> Iterator[Visit]:
    """Each object once, in pickle's order. The walk goes on past those that cannot be reduced."""
    seen: dict[int, Any] = {}
    stack: list[tuple[Path, Steps]] = [(None, iter([("", root)]))]
    has_persistent_ids = hasattr(pickler, "persistent_id")
    compiled_attributes: Callable[[type], list[str]] = functools.cache(_compiled_attributes)
    while stack:
        parent, steps = stack[-1]
        for step, obj in steps:
            cls = type(obj)
            if cls in _ATOMS or id(obj) in seen:
                continue
            seen[id(obj)] = obj
            path = (parent, step) if step else parent
            if issubclass(cls, StandIn) and obj.label:
                path = path, obj.label
            inner = error = None
            try:
                if has_persistent_ids and is_persistent(obj, pickler):
                    pass
                elif cls in _CONTAINERS:
                    inner = _contents(obj)
                elif (reduction := _reduce(obj, pickler)) is not None:
                    inner = _parts(obj, reduction, compiled_attributes(cls))
            except Exception as raised:
                error = raised
            yield Visit(obj, path, error)
            if inner is not None:
                stack.append((path, inner))
                break
        else:
            stack.pop()


def _contents(container: Any) -> Steps | None:
    """None if there is nothing inside to visit."""
    cls = type(container)
    if _ATOMS.issuperset(map(type, container)) and (
        cls is not dict or _ATOMS.issuperset(map(type, container.values()))
    ):
        return None
    if cls is dict:
        return _entries(container.items())
    return _items(container) if cls in (list, tuple) else zip(itertools.repeat(spelling.ELEMENT), container)


def _reduce(obj: Any, pickler: Any) -> tuple[Any, ...] | None:
    reduction = pickler.reducer_override(obj)
    if reduction is NotImplemented:
        reducer = pickler.dispatch_table.get(type(obj))
        if reducer is not None:
            reduction = reducer(obj)
        elif issubclass(type(obj), type) or type(obj) is FunctionType:
            return None
        else:
            reduction = obj.__reduce_ex__(pickler.proto)
    if isinstance(reduction, str):
        error = try_pickle(obj, pickler, {})
        if error is not None:
            raise error
        return None
    return reduction


def _parts(obj: Any, reduction: tuple[Any, ...], attributes: list[str]) -> Steps:
    function, arguments, state, items, entries, *_ = *reduction, None, None, None
    names = _steps_by_id(obj, attributes)
    yield ".__class__" if function is type(obj) else "", function
    yield from _flatten(obj, names, arguments, False)
    if items is not None:
        yield from _items(items)
    if entries is not None:
        yield from _entries(entries)
    yield from _flatten(obj, names, state, True)


def _flatten(obj: Any, names: dict[int, Step], value: Any, is_state: bool) -> Steps:
    """The containers that a reducer made up to hold the parts of `obj` are no steps of their own."""
    if id(value) in names:
        yield names[id(value)], value
    elif type(value) is tuple or (type(value) is list and issubclass(type(obj), StandIn)):
        for part in value:
            yield from _flatten(obj, names, part, is_state)
    elif type(value) is dict and is_state:
        for name, part in value.items():
            if name == "__closure__" and part and type(obj) is FunctionType:
                yield from zip([f".__closure__[{free!r}]" for free in obj.__code__.co_freevars], part)
            elif isinstance(name, str):
                yield (spelling.attribute, name), part
            else:
                yield from _entries([(name, part)])
    else:
        yield "", value


def _compiled_attributes(cls: type) -> list[str]:
    """Those that a reduction may hold by position, and that can be read without running any code."""
    usual = ("__self__", "__func__", "func", "args", "keywords", "fget", "fset", "__wrapped__")
    kinds = ("member_descriptor", "getset_descriptor")
    return (
        []
        if issubclass(cls, StandIn)
        else [name for name in usual if type(getattr(cls, name, None)).__name__ in kinds]
    )


def _steps_by_id(obj: Any, attributes: list[str]) -> dict[int, Step]:
    names: dict[int, Step] = {id(type(obj)): ".__class__"}
    for name in attributes:
        names[id(getattr(obj, name, None))] = spelling.attribute(name)
    # A subclass's reduction may hold its items anywhere.
    if issubclass(type(obj), dict):
        names.update({id(value): step for step, value in _entries(dict.items(obj))})
    elif issubclass(type(obj), (list, deque)):
        base: Any = list if issubclass(type(obj), list) else deque
        names.update({id(item): step for step, item in _items(base.__iter__(obj))})
    return names


def _items(items: Iterable[Any]) -> Steps:
    return (((spelling.index, index), item) for index, item in enumerate(items))


def _entries(entries: Iterable[tuple[Any, Any]]) -> Steps:
    for key, value in entries:
        if type(key) not in _ATOMS:
            yield spelling.KEY, key
        if type(value) not in _ATOMS:
            yield (spelling.key, key), value


def spell(path: Path) -> str:
    steps = []
    while path is not None:
        path, step = path
        steps.append(step if isinstance(step, str) else step[0](step[1]))
    return "obj" + spelling.join(steps[::-1])
