"""Java keys in PySpark's shuffles, which send equal keys from several JVMs to one place by their hash.

Enum constants, classes and most singletons hash by identity, so their `hashCode` differs between
JVMs, as does that of any key which holds one.
"""

from __future__ import annotations

import functools
import sys
from typing import Any

from cloudpickle_jx._jvm.process import status
from cloudpickle_jx.extend import Patches

_STATIC, _ABSTRACT = 0x8, 0x400


def patch(module: Any, patches: Patches) -> None:
    """`portable_hash` takes tuples apart, and leaves the rest to `hash`."""
    patches.set(module, "hash", _hash)


def _hash(key: Any) -> int:
    return hash(_portable(key) if status.is_running() else key)


def _portable(key: Any) -> Any:
    """A value that equal keys share, and whose hash is the same in every JVM."""
    if isinstance(key, (str, int, float)):
        return key
    jpype = sys.modules["jpype"]
    if not isinstance(key, jpype.JObject):
        return key
    find = jpype.JClass
    if isinstance(key, find("java.lang.Enum")):
        return str(key.name())
    if isinstance(key, find("java.util.List")):
        return tuple(map(_portable, key))
    if isinstance(key, find("java.util.Set")):
        return frozenset(map(_portable, key))
    if isinstance(key, find("java.util.Map")):
        return _portable(key.entrySet())
    if isinstance(key, find("java.util.Map$Entry")):
        return _portable(key.getKey()), _portable(key.getValue())
    # Only its own equals() knows which fields count, so all keys of such a class go to one place.
    wrapper: Any = type(key)
    return "" if _may_hold_constants(wrapper) else key


@functools.cache
def _may_hold_constants(wrapper: Any) -> bool:
    """Whether it, or the declared types of its fields, leave room for something that hashes by identity."""
    pending, seen = [wrapper.class_], set()
    while pending:
        cls = pending.pop()
        if cls in seen or cls.isPrimitive():
            continue
        seen.add(cls)
        name = str(cls.getName())
        if cls.isArray():
            pending.append(cls.getComponentType())
        elif cls.isInterface() or len(cls.getTypeParameters()) or _hashes_by_identity(cls):
            return True
        elif not name.startswith("java."):
            if cls.getModifiers() & _ABSTRACT:
                return True
            pending += _field_types(cls)
    return False


def _hashes_by_identity(cls: Any) -> bool:
    return str(cls.getMethod("hashCode").getDeclaringClass().getName()) in (
        "java.lang.Object",
        "java.lang.Enum",
    )


def _field_types(cls: Any) -> list[Any]:
    fields: list[Any] = []
    while cls is not None:
        fields += cls.getDeclaredFields()
        cls = cls.getSuperclass()
    return [each.getType() for each in fields if not each.getModifiers() & _STATIC]
