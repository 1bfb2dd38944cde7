"""Walks a graph as pickle does, to say where an object is, or whether the graph holds it.

A dump that succeeds comes here only for parts that cloudpickle refuses or leaves out. Each `trace` below
is a `Dump` that writes nothing.
"""

from __future__ import annotations

import pickle
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, SimpleNamespace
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
#: Attributes of compiled objects that a reduction holds by position.
_POSITIONAL = ("__self__", "__func__", "func", "args", "keywords", "fget", "fset", "__wrapped__")


class Visit(NamedTuple):
    obj: Any
    path: Path
    #: Why the object cannot be reduced, if so.
    error: Exception | None


def raise_with_path(error: Exception, trace: Any) -> None:
    """Raises a refusal that shows the path to what caused `error`, if that can be found."""
    if isinstance(error, RecursionError):
        way_out = "Raise sys.setrecursionlimit, or look for a reducer whose arguments hold its own object"
        reason = "excessively deep recursion is required"
        raise refusal(type_name(type(trace.root)), reason, way_out, "obj") from error
    if isinstance(error, MemoryError):
        return
    frames = error.__traceback__
    try:
        found = next(visit for visit in walk(trace.root, trace) if visit.error is not None)
    except Exception:
        return  # A malformed reduction, of which pickle's own message says all there is.
    finally:
        error.__traceback__ = frames  # The walk raises a hook's error again, which adds its own frames.
    kind: Any = type(error)
    if found.error.__class__ != kind:
        return
    path = spell(found.path)
    if isinstance(error, RefusedError) and error.culprit:
        path += error.path.removeprefix("obj")
        raise refusal(error.culprit, error.reason, error.way_out, path, kind) from error.__cause__
    if kind in (TypeError, pickle.PicklingError) or is_library_refusal(error):
        raise refusal(type_name(type(found.obj)), str(error), path=path, kind=also_a(kind)) from error
    # The user's own exception stays theirs. From 3.14 on, pickle adds such notes itself.
    if sys.version_info < (3, 14):
        vars(error).setdefault("__notes__", []).append(f"when pickling {path}")


def is_library_refusal(error: Exception) -> bool:
    """The standard library also refuses with ValueError (ctypes) or RuntimeError (multiprocessing)."""
    last: Any = error.__traceback__
    while last.tb_next is not None:
        last = last.tb_next
    # Compiled code has no frame, so its errors seem to come from the pickler that called it.
    module = str(last.tb_frame.f_globals.get("__name__"))
    in_library = module.startswith("cloudpickle_jx.") or is_standard(sys.modules.get(module))
    return in_library and type(error) in _LIBRARY_ERRORS


class _Trial(pickle.Pickler):
    def __init__(self, trace: Any, skipped: dict[int, Any]) -> None:
        self._trace, self._skipped = trace, skipped
        super().__init__(SimpleNamespace(write=id), trace.protocol)
        self.dispatch_table = trace.dispatch_table

    def reducer_override(self, obj: Any) -> Any:
        return self._trace.ask(self._trace.pickler, obj)

    def persistent_id(self, obj: Any) -> Any:
        return "" if id(obj) in self._skipped or is_persistent(obj, self._trace.pickler) else None


def try_pickle(obj: Any, trace: Any, skipped: dict[int, Any]) -> dict[int, Any]:
    """Pickles `obj` into nothing, without the objects whose ids are in `skipped`. Returns the memo."""
    trial = _Trial(trace, skipped)
    trial.dump(obj)
    return trial.memo.copy()


def is_persistent(obj: Any, pickler: Any) -> bool:
    return hasattr(pickler, "persistent_id") and pickler.persistent_id(obj) is not None


def walk(root: Any, trace: Any) -> Iterator[Visit]:
    """Each object once, in pickle's order. The walk goes on past those that cannot be reduced."""
    seen: dict[int, Any] = {}
    stack: list[tuple[Path, Steps]] = [(None, iter([("", root)]))]
    positional: dict[type, list[str]] = {}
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
                if is_persistent(obj, trace.pickler):
                    pass
                elif cls in _CONTAINERS:
                    inner = _contents(obj)
                elif (reduction := _reduce(obj, trace)) is not None:
                    if cls not in positional:
                        positional[cls] = _positional_attributes(cls)
                    inner = _parts(obj, reduction, positional[cls])
            except Exception as raised:
                error = raised
            yield Visit(obj, path, error)
            if inner is not None:
                stack.append((path, inner))
                break
        else:
            stack.pop()


def _contents(container: Any) -> Steps | None:
    """None if there is nothing inside to visit. They are copied, since hooks run while a walk is paused."""
    cls = type(container)
    if cls is dict:
        return _entries(list(container.items()))
    if _ATOMS.issuperset(map(type, container)):
        return None
    return _items(container) if cls in (list, tuple) else ((spelling.ELEMENT, each) for each in [*container])


def _reduce(obj: Any, trace: Any) -> tuple[Any, ...] | None:
    """None for an object that goes by its name."""
    reduction = trace.ask(trace.pickler, obj)
    if reduction is NotImplemented:
        if (reducer := trace.dispatch_table.get(type(obj))) is not None:
            reduction = reducer(obj)
        elif issubclass(type(obj), type) or type(obj) is FunctionType:
            return None
        else:
            reduction = obj.__reduce_ex__(trace.protocol)
    if isinstance(reduction, str):
        try_pickle(obj, trace, {})
        return None
    return reduction


def _parts(obj: Any, reduction: tuple[Any, ...], attributes: list[str]) -> Steps:
    function, arguments, state, items, entries, *_ = *reduction, None, None, None
    names = _steps_by_id(obj, attributes)
    yield ".__class__" if function is type(obj) else "", function
    yield from _flatten(obj, names, arguments, False)
    yield from ((names.get(id(item), step), item) for step, item in _items(items or ()))
    yield from _entries(entries or ())
    yield from _flatten(obj, names, state, True)


def _flatten(obj: Any, names: dict[int, Step], value: Any, is_state: bool) -> Steps:
    """The containers that a reducer made up to hold the parts of `obj` are no steps of their own."""
    if id(value) in names:
        yield names[id(value)], value
    elif type(value) is tuple or (type(value) is list and issubclass(type(obj), StandIn)):
        for part in value:
            yield from _flatten(obj, names, part, is_state)
    elif type(value) is dict and is_state:
        for name, part in list(value.items()):
            if name == "__closure__" and part and type(obj) is FunctionType:
                yield from zip([f".__closure__[{free!r}]" for free in obj.__code__.co_freevars], part)
            elif isinstance(name, str):
                yield (spelling.attribute, name), part
            else:
                yield from _entries([(name, part)])
    else:
        yield "", value


def _positional_attributes(cls: type) -> list[str]:
    """Only those that can be read without running any code."""
    kinds = MemberDescriptorType, GetSetDescriptorType
    return [name for name in _POSITIONAL if type(getattr(cls, name, None)) in kinds]


def _steps_by_id(obj: Any, attributes: list[str]) -> dict[int, Step]:
    names: dict[int, Step] = {id(type(obj)): ".__class__"}
    for name in attributes:
        names[id(getattr(obj, name, None))] = spelling.attribute(name)
    # A subclass's reduction may hold its items and attributes anywhere.
    if issubclass(type(obj), (dict, list, deque)) and any(
        "__dict__" in vars(base) for base in type(obj).__mro__
    ):
        own = dict.items(object.__getattribute__(obj, "__dict__"))
        names.update({id(value): (spelling.attribute, name) for name, value in own})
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
