"""What annotations in strings name, so that `typing.get_type_hints` still resolves them on a copy."""

from __future__ import annotations

import ast
import builtins
import collections
import contextlib
import functools
import sys
import typing
from collections.abc import Iterator, Mapping
from types import FunctionType, ModuleType
from typing import Any

from cloudpickle_jx._core.dump import ATOMS, Dump, Traced
from cloudpickle_jx._core.importable import is_standard
from cloudpickle_jx._core.names import Names
from cloudpickle_jx._core.parsing import parse
from cloudpickle_jx._core.standins import Reduction, call
from cloudpickle_jx._reducers import shipped
from cloudpickle_jx._reducers.apart import loaded_apart

#: A class's annotations are evaluated with its attributes as the globals, and `eval` looks last in the
#: mapping under this key. So the names reach them without a change to the loader's own module.
FALLBACK = "__builtins__"
_TYPING_MODULES = ("typing", "typing_extensions", "types", "collections.abc")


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
    if dump.tracing or dump.destination.is_fingerprint or type(annotations) is not dict:
        return []
    found = {}
    for annotation in annotations.values():
        for name, is_whole in _names_in(annotation):
            if name not in namespace or name in known:
                continue
            value, entries = namespace[name], dump.notes("annotations")
            # A word that only describes a parameter may happen to be the name of a variable.
            if not is_whole or callable(value) or _is_typing_object(value):
                if (name, id(value)) not in entries:
                    entries[name, id(value)] = _entry(dump, dump.names[name], value)
                found[name] = entries[name, id(value)]
    return [entry for entry in found.values() if entry is not None]


def fallback_for(dump: Dump, cls: type, annotations: Any) -> Any:
    """What loads as the class's `FALLBACK`, or None if it needs none."""
    entries = entries_for(dump, annotations, _namespace_of(cls))
    return call(collections.ChainMap, *entries, call(vars, builtins)) if entries else None


def steps_adding_names(dump: Dump, cls: type, annotations: Any) -> Iterator[Any]:
    """From 3.14 on, a string that is one bare name is not given to `eval`. So it must be an attribute."""
    bare = {name: name for each in annotations.values() for name, is_whole in _names_in(each) if is_whole}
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


def _entry(dump: Dump, name: str, value: Any) -> Any:
    if dump.is_carried(type(value)):
        return None  # The load would have to start its runtime.
    if _goes_with_graph(dump, value):
        # The value may lead back to this entry, and would find a dict still empty.
        return call(dict, ((name, value),))
    with contextlib.suppress(Exception):
        if not dump.destination.is_apart:
            return loaded_apart(dump, {name: value}, {}, functools.partial(_is_shared_definition, dump))
    return None


def _is_shared_definition(dump: Dump, obj: Any) -> bool:
    return issubclass(type(obj), (type, FunctionType)) and _goes_with_graph(dump, obj)


def _goes_with_graph(dump: Dump, value: Any) -> bool:
    """What is copied must, if the graph holds it too. The rest may, if it cannot make the load fail."""
    destination = dump.destination
    if destination.is_apart or type(value) in ATOMS:
        return dump.can_carry(value)
    if issubclass(type(value), ModuleType):
        is_copied = not destination.module_travels_by_name(value)
    elif issubclass(type(value), (type, FunctionType)):
        is_copied = not destination.travels_by_name(value) and value.__module__ != "builtins"
    else:
        is_copied = not _is_typing_object(value)
    if not (is_copied and dump.can_pickle(value)):
        return False
    return all(map(_is_everywhere, dump.state(Traced).imports)) or dump.holds(value)


def _is_everywhere(module: str) -> bool:
    return module in ("__main__", *sys.builtin_module_names) or is_standard(sys.modules.get(module))


def _is_typing_object(value: Any) -> bool:
    return type(value).__module__ in _TYPING_MODULES


def _names_in(annotation: Any) -> tuple[tuple[str, bool], ...]:
    """Each name in its strings, and whether that is the whole of one."""
    kind = type(annotation)
    if kind is str or kind is typing.ForwardRef:
        return _names_in_text(annotation if kind is str else annotation.__forward_arg__)
    if kind is type or not _is_typing_object(annotation) or typing.get_origin(annotation) is typing.Literal:
        return ()
    return sum(map(_names_in, getattr(annotation, "__args__", ())), ())


@functools.lru_cache(maxsize=1024)
def _names_in_text(text: str) -> tuple[tuple[str, bool], ...]:
    if text.isidentifier():
        return ((text, True),)
    try:
        nodes = list(ast.walk(parse(text)))
    except (SyntaxError, ValueError):
        return ()
    names = tuple((node.id, False) for node in nodes if isinstance(node, ast.Name))
    # Under `from __future__ import annotations`, a name in quotes is a string within the string.
    return sum((_names_in(node.value) for node in nodes if isinstance(node, ast.Constant)), names)
