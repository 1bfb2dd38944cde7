"""The numbers and text in and near a Java object, which show whether the program has changed it."""

from __future__ import annotations

import collections
from collections.abc import Iterator
from typing import Any

import jpype

_DEPTH = 3
_MOST_ELEMENTS = 100
_STATIC = 0x8


def visible_state(root: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(root, jpype.JObject):
        return
    number, seen = jpype.JClass("java.lang.Number"), jpype.JClass("java.util.IdentityHashMap")()
    textual = (
        "lang.CharSequence",
        "lang.Boolean",
        "lang.Character",
        "lang.Enum",
        "util.concurrent.atomic.AtomicBoolean",
    )
    texts: Any = (str, bool, type(None), *(jpype.JClass(f"java.{name}") for name in textual))
    pending = collections.deque([("", root, 0)])
    while pending:
        name, obj, depth = pending.popleft()
        if isinstance(obj, texts):
            yield name, str(obj)
        elif isinstance(obj, (int, float, number)):
            yield name, float(obj.doubleValue() if isinstance(obj, number) else obj)
        elif depth < _DEPTH and seen.put(obj, obj) is None:
            pending += ((f"{name}.{key}", part, depth + 1) for key, part in _parts_of(obj))


def _parts_of(obj: Any) -> Iterator[tuple[str, Any]]:
    is_map = isinstance(obj, jpype.JClass("java.util.Map"))
    if is_map or isinstance(obj, (jpype.JArray, jpype.JClass("java.util.Collection"))):
        yield "size", len(obj)
        if len(obj) <= _MOST_ELEMENTS:
            elements = obj if isinstance(obj, jpype.JArray) else (obj.values() if is_map else obj).toArray()
            yield from (("", each) for each in elements)
        return
    cls = obj.getClass() if isinstance(obj, jpype.JObject) else None
    # The JDK's own classes are closed to reflection.
    while cls is not None and not cls.getModule().isNamed():
        for field in cls.getDeclaredFields():
            if not field.getModifiers() & _STATIC and field.trySetAccessible():
                yield str(field.getName()), field.get(obj)
        cls = cls.getSuperclass()
