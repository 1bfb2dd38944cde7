"""Functions that a stream carries by value, so that it loads where this package is not installed.

They have no globals, and so import what they need. They explain themselves in comments, which a
stream leaves out.
"""

from __future__ import annotations

import builtins
from types import FunctionType
from typing import Any

from cloudpickle_jx._loaders import enums


def _create_class(metaclass: Any, created: list[type], name: str, bases: Any, body: dict[str, Any]) -> type:
    # type.__new__ finishes the class, calls each __set_name__, and only then __init_subclass__.
    # Failing in between is the one way to get the class without that last call.
    import abc

    class Interruption:
        def __set_name__(self, owner: type, attribute: str) -> None:
            created.append(owner)
            raise InterruptedError

    try:
        type.__new__(metaclass, name, bases, {**body, "interruption of its creation": Interruption()})
    except Exception:
        if not created:
            raise
    type.__delattr__(created[0], "interruption of its creation")
    if issubclass(metaclass, abc.ABCMeta):
        abc._abc_init(created[0])  # type: ignore[attr-defined]
    return created[0]


def _finish_class(cls: Any, state: tuple[Any, ...]) -> None:
    fill, class_state, created, hook, lacks_keywords, entries = state
    fill(cls, class_state)
    if not created or created[0] is not cls:
        return  # This process had the class before.

    def empty() -> None:
        for name in class_state[0]:
            if name in vars(cls) and name not in ("__doc__", "__module__", "_abc_impl"):
                type.__delattr__(cls, name)

    if hook is not None:
        # The class has had its hook's changes once. So the hook gets copies to change, and is undone.
        own = dict(vars(cls))
        for name, value in own.items():
            if type(value) in (dict, list, set):
                type.__setattr__(cls, name, value.copy())
        try:
            hook.__get__(None, cls)()
        except Exception:
            # Some refuse a class that already has what they are about to add.
            empty()
            try:
                hook.__get__(None, cls)()
            except Exception:
                if not lacks_keywords:
                    raise
            empty()
        for name in set(vars(cls)) - set(own):
            type.__delattr__(cls, name)
        for name, value in own.items():
            if name not in vars(cls) or vars(cls)[name] is not value:
                type.__setattr__(cls, name, value)
    for collection, key in entries:
        if key:
            collection[key[0]] = cls
        elif cls not in collection:
            (collection.append if isinstance(collection, list) else collection.add)(cls)


def _construct(plan: tuple[Any, ...], is_complete: bool, *arguments: Any) -> Any:
    # The class's own constructor has its turn, as under pickle. But the arguments are meant for its base,
    # so it may fail or take them for something else.
    cls, base, is_called, is_container = plan

    def by_base() -> Any:
        value = base.__new__(cls, *(() if base.__new__ is object.__new__ else arguments))
        if base.__init__ is not object.__init__:
            base.__init__(value, *arguments)
        return value

    try:
        own = cls(*arguments) if is_called else cls.__new__(cls, *arguments)
        if type(own) is cls:
            if is_container:
                base.clear(own)
                base.__init__(own, *arguments)
            is_value = base.__hash__ is not None and base.__eq__ is not object.__eq__
            if not is_value or base.__eq__(own, by_base()) is True:
                return own
    except Exception:
        if not is_complete:
            raise  # Only the constructor can make the attributes that the stream lacks.
    return by_base()


def _refill(container: Any, base: Any, keys: Any, values: Any) -> None:
    # The container's own method adds the items, as under pickle. Whatever it then holds stays only where
    # it equals the original's.
    def kept(own: Any, original: Any) -> Any:
        try:
            return own if own is original or (type(own) is type(original) and own == original) else original
        except Exception:
            return original

    try:
        if keys is not None:
            for key, value in zip(keys, values):
                container[key] = value
        elif values:
            container.extend(list(values))
    except Exception:
        pass  # It may need attributes, which come later, or allow no changes at all.
    held: Any = list(base.__iter__(container)) if keys is None else dict(dict.items(container))
    base.clear(container)
    if keys is None:
        base.extend(container, map(kept, held, values) if len(held) == len(values) else values)
    else:
        for key, value in zip(keys, values):
            base.__setitem__(container, key, kept(held.get(key, value), value))


def _own_or_copy(module: str, path: list[str], copy: Any) -> Any:
    # For a module's sentinel, and for the script's cached function, which counts if it has the same code.
    import functools
    import importlib

    try:
        own: Any = functools.reduce(getattr, path, importlib.import_module(module))
        is_alike = module != "__main__" or own.__wrapped__.__code__ == copy.__wrapped__.__code__
    except Exception:
        return copy
    return own if is_alike and type(own) is type(copy) else copy


def _load_apart(data: bytes, shared: tuple[Any, ...], default: Any) -> Any:
    import io
    import pickle
    import sys

    # Ours leaves live classes alone.
    class Unpickler(getattr(sys.modules.get("cloudpickle_jx"), "Unpickler", pickle.Unpickler)):  # type: ignore[misc]
        def persistent_load(self, position: str) -> Any:
            return shared[int(position)]

    try:
        return Unpickler(io.BytesIO(data)).load()
    except Exception:
        return default


def _find_or_copy(reading: dict[str, Any], module: tuple[Any, ...], path: list[str], copy: Any) -> Any:
    import functools
    import importlib
    import io
    import pickle
    import sys

    (name, file, defined), (data, more_shared) = module, copy
    # Each copy may refer to those before it, so all are kept in the order in which they were written.
    waiting, shared = reading.setdefault("waiting", []), reading.setdefault("shared", [])
    if data is not None:
        waiting.append(data)
    shared += more_shared
    try:
        own = sys.modules.get(name) or importlib.import_module(name)
        is_same = getattr(own, "__file__", None) == file or all(hasattr(own, each) for each in defined)
        if is_same or data is None:
            return functools.reduce(getattr, path, own)
    except Exception:
        if data is None:
            raise
    if "unpickler" not in reading:

        class Unpickler(getattr(sys.modules.get("cloudpickle_jx"), "Unpickler", pickle.Unpickler)):  # type: ignore[misc]
            def persistent_load(self, position: str) -> Any:
                return shared[int(position)]

        reading["file"] = io.BytesIO()
        reading["unpickler"] = Unpickler(reading["file"])
    while waiting:
        reading["file"].__init__(waiting.pop(0))
        found = reading["unpickler"].load()
    return found


def _read_only_text(text: Any) -> Any:
    import io

    def refuse(*arguments: Any) -> None:
        raise io.UnsupportedOperation(
            "this is a copy of a file's text, and a write would never reach the file"
        )

    methods = {"write": refuse, "writelines": refuse, "truncate": refuse, "writable": lambda self: False}
    copy = type("ReadOnlyText", (io.StringIO,), {**methods, "__module__": "io"})(text.getvalue())
    copy.seek(text.tell())
    copy.name = text.name
    return copy


def _annotate(annotations: dict[str, Any], wanted: int) -> dict[str, Any]:
    import annotationlib

    is_text = wanted == annotationlib.Format.STRING
    return annotationlib.annotations_to_string(annotations) if is_text else dict(annotations)


_NO_GLOBALS = {"__builtins__": builtins}


def _by_value(function: Any) -> FunctionType:
    """A copy is not what its name leads to, so no pickler writes it by name."""
    copy = FunctionType(function.__code__, _NO_GLOBALS)
    copy.__module__ = __name__
    return copy


ANNOTATE = _by_value(_annotate)
CONSTRUCT = _by_value(_construct)
CREATE_CLASS = _by_value(_create_class)
CREATE_ENUM = _by_value(enums.create)
FILL_ENUM = _by_value(enums.fill)
FIND_OR_COPY = _by_value(_find_or_copy)
FINISH_CLASS = _by_value(_finish_class)
LOAD_APART = _by_value(_load_apart)
OWN_OR_COPY = _by_value(_own_or_copy)
READ_ONLY_TEXT = _by_value(_read_only_text)
REFILL = _by_value(_refill)
