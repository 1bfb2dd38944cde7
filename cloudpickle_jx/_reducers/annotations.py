"""What annotations in strings name, so that `typing.get_type_hints` still resolves them on a copy."""

from __future__ import annotations

import ast
import builtins
import collections
import contextlib
import functools
import sys
import typing
from collections.abc import Iterable, Iterator, Mapping
from types import FunctionType, ModuleType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.parsing import parse
from cloudpickle_jx._core.standins import Reduction, call
from cloudpickle_jx._reducers import shipped
from cloudpickle_jx._reducers.names import Names, names_of
from cloudpickle_jx._reducers.optional import can_carry, loaded_apart

#: A class's annotations are evaluated with its attributes as the globals, and `eval` looks last in the
#: mapping under this key. So the names reach them without a change to the loader's own module.
FALLBACK = "__builtins__"
_TYPING_MODULES = ("typing", "typing_extensions", "types", "collections.abc")


class _Entries(dict[tuple[str, int], Any]):
    """For a dump, by a name and its value's id: what loads as a dict of the two, or as an empty one."""


def reduce_annotating(annotate: Any) -> Reduction:
    """From 3.14 on the compiler makes a function of annotations, which `update_wrapper` copies to a wrapper.

    It has no source, and a method's holds all that its class does, which for an ABC cannot be pickled.
    """
    import annotationlib

    try:
        annotations = annotate(annotationlib.Format.VALUE)
    except NameError:
        annotations = annotationlib.call_annotate_function(annotate, annotationlib.Format.STRING)
    # The loaded partial is pickled like any other, so its names are shared with nothing else in the dump.
    return functools.partial(shipped.ANNOTATE, Names().keyed(annotations)).__reduce__()


def entries_for(dump: Dump, annotations: Any, namespace: Mapping[str, Any], known: Any = ()) -> list[Any]:
    """For each name that they need: what loads as `{name: value}`, or as `{}` where that fails."""
    if dump.destination.is_fingerprint or type(annotations) is not dict:
        return []
    entries, found = dump.state(_Entries), []
    for name, is_whole in dict(_names_in(annotations.values())).items():
        if name not in namespace or name in known:
            continue
        value = namespace[name]
        # A word that only describes a parameter may happen to be the name of a variable.
        if is_whole and not (callable(value) or _is_typing_object(value)):
            continue
        if (name, id(value)) not in entries:
            entries[name, id(value)] = _entry(dump, {names_of(dump)[name]: value})
        found.append(entries[name, id(value)])
    return [entry for entry in found if entry is not None]


def fallback_for(dump: Dump, cls: type, annotations: Any) -> Any:
    """What loads as the class's `FALLBACK`, or None if it needs none."""
    entries = entries_for(dump, annotations, _namespace_of(cls))
    return call(collections.ChainMap, *entries, call(vars, builtins)) if entries else None


def steps_adding_names(dump: Dump, cls: type, annotations: Any) -> Iterator[Any]:
    """From 3.14 on, a string that is one bare name is not given to `eval`. So it must be an attribute."""
    bare = {name: name for name, is_whole in _names_in(annotations.values()) if is_whole}
    taken = {*dir(cls), *annotations} - names_added_to(cls)
    for entry in entries_for(dump, bare, _namespace_of(cls), taken):
        setting = call(functools.partial, type.__setattr__, cls)
        yield call(list, call(map, setting, entry, call(dict.values, entry)))


def names_added_to(cls: type) -> set[str]:
    """The attributes that those steps have given to a loaded class."""
    own = vars(cls)
    return {name for entry in _received(cls) for name in entry if name in own and own[name] is entry[name]}


def _received(cls: type) -> list[dict[str, Any]]:
    return getattr(vars(cls).get(FALLBACK), "maps", [])[:-1]


def _namespace_of(cls: type) -> Mapping[str, Any]:
    return collections.ChainMap(*_received(cls), vars(sys.modules.get(cls.__module__) or builtins))


def _entry(dump: Dump, entry: dict[str, Any]) -> Any:
    (value,) = entry.values()
    if dump.is_carried(type(value)):
        return None  # The load would have to start its runtime.
    if _is_in_graph(dump, value) or dump.tracing or dump.destination.is_apart:
        # The value may lead back to this entry, and would find a dict still empty.
        return call(dict, tuple(entry.items())) if can_carry(dump, value) else None

    def shares(obj: Any) -> bool:
        return _is_definition(obj) and _is_in_graph(dump, obj) and can_carry(dump, obj)

    with contextlib.suppress(Exception):
        return loaded_apart(dump, entry, {}, shares)
    return None


def _is_in_graph(dump: Dump, value: Any) -> bool:
    """Whether it is copied and not imported, so that the rest of the graph may hold it too."""
    if issubclass(type(value), ModuleType):
        return not dump.destination.module_travels_by_name(value)
    if _is_definition(value):
        return not dump.destination.travels_by_name(value) and value.__module__ != "builtins"
    return not _is_typing_object(value)


def _is_definition(value: Any) -> bool:
    return issubclass(type(value), (type, FunctionType))


def _is_typing_object(value: Any) -> bool:
    return type(value).__module__ in _TYPING_MODULES


def _names_in(annotations: Iterable[Any]) -> Iterator[tuple[str, bool]]:
    """Each name, and whether it is the whole of a string."""
    for annotation in annotations:
        kind = type(annotation)
        if kind is str:
            yield from _names_in_text(annotation)
        elif kind is typing.ForwardRef:
            yield from _names_in_text(annotation.__forward_arg__)
        elif kind is not type and _is_typing_object(annotation):
            is_literal = typing.get_origin(annotation) is typing.Literal
            yield from _names_in(() if is_literal else getattr(annotation, "__args__", ()))


@functools.lru_cache(maxsize=1024)
def _names_in_text(text: str) -> tuple[tuple[str, bool], ...]:
    if text.isidentifier():
        return ((text, True),)
    try:
        nodes = list(ast.walk(parse(text)))
    except (SyntaxError, ValueError):
        return ()
    # Under `from __future__ import annotations`, a name in quotes is a string within the string.
    quoted = [node.value for node in nodes if isinstance(node, ast.Constant) and type(node.value) is str]
    return (*_names_in(quoted), *((node.id, False) for node in nodes if isinstance(node, ast.Name)))
