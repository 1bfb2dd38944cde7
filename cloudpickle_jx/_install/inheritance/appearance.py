"""Tells whether an object that cannot be pickled is still as the program's import makes it."""

from __future__ import annotations

import collections
import collections.abc
import contextlib
import hashlib
import io
import os
import sys
import threading
from collections.abc import Iterator
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._install import registry
from cloudpickle_jx._install.inheritance.missing import Missing, Step
from cloudpickle_jx._install.inheritance.parts import ATOMS
from cloudpickle_jx.errors import type_name

_DEPTH = 6
#: Larger numbers are addresses and times, which differ between any two processes.
_LARGEST = 10**9
#: The state of these is the process's, and not that of an object which refers to them.
_AMBIENT = (ModuleType, MethodType, threading.Thread, threading.local, type(os.environ))
_SQLITE_QUERIES = (
    "select sql from sqlite_master",
    "select sql from sqlite_temp_master",
    "pragma function_list",
    "pragma foreign_keys",
)


class _Unique(Exception):
    """No second object can take this one's place."""


def appearance_of(obj: Any) -> bytes | None:
    """A digest of what can be seen of the object and of those near it, or None if that proves nothing."""
    if issubclass(type(obj), collections.abc.Iterator):
        return None  # Nothing shows how far it has got.
    try:
        facts = sorted(_facts(obj))
    except (_Unique, RuntimeError):
        return None
    return hashlib.sha256(ascii(facts).encode()).digest()


def remade_or_missing(module: str, steps: tuple[Step, ...], appearance: bytes | None, *parts: str) -> Any:
    """The object that the worker's import has made in the same place, if it looks the same."""
    if appearance is not None:
        with contextlib.suppress(Exception):
            found: Any = sys.modules[module]
            for move, key in steps:
                found = move(found, key)
            if appearance_of(found) == appearance:
                return found
    return Missing(*parts)


def _facts(root: Any) -> Iterator[str]:
    runtimes = registry.running_runtimes()
    pending, seen = collections.deque([("", root, 0)]), {}
    while pending:
        name, obj, depth = pending.popleft()
        cls = type(obj)
        if cls in ATOMS:
            is_incidental = cls in (int, float) and (abs(obj) > _LARGEST or obj == os.getpid())
            yield name if is_incidental else f"{name}={obj!r}"
        elif cls is FunctionType or issubclass(cls, type):
            yield f"{name}={obj.__qualname__}"
        else:
            yield f"{name}:{type_name(cls).replace('__mp_main__', '__main__')}"
            if depth < _DEPTH and id(obj) not in seen:
                seen[id(obj)] = obj
                runtime = next((each for each in runtimes if each.owns(obj)), None)
                parts = _parts_of(obj) if runtime is None else runtime.visible_state(obj)
                pending += ((key, part, depth + 1) for key, part in parts)


def _parts_of(obj: Any) -> Iterator[tuple[str, Any]]:
    cls = type(obj)
    if (
        issubclass(cls, io.IOBase)
        and cls.__module__ == "_io"
        and not issubclass(cls, (io.StringIO, io.BytesIO))
    ):
        with contextlib.suppress(OSError, ValueError):
            if obj.writable() and obj.fileno() > 2:
                raise _Unique  # What the worker's wrote would overwrite the parent's, or stay in a buffer.
    elif cls is Missing:
        raise _Unique
    elif issubclass(cls, dict):
        yield from ((repr(key) if type(key) is str else "", part) for key, part in list(dict.items(obj)))
    elif issubclass(cls, (list, tuple, collections.deque)):
        yield from ((str(index), part) for index, part in enumerate(obj))
    elif issubclass(cls, (set, frozenset)):
        yield from (("", part) for part in obj)
    elif not issubclass(cls, _AMBIENT) and cls.__module__ != "logging":
        yield from _attributes(obj)
        with contextlib.suppress(Exception):
            yield "", _hidden_state(obj)


def _attributes(obj: Any) -> Iterator[tuple[str, Any]]:
    with contextlib.suppress(AttributeError):
        yield from list(object.__getattribute__(obj, "__dict__").items())
    for base in type(obj).__mro__:
        for name, descriptor in own_attributes(base).items():
            is_slot = type(descriptor) is MemberDescriptorType
            if (is_slot or type(descriptor) is GetSetDescriptorType) and not name.startswith("__"):
                with contextlib.suppress(Exception):
                    value = descriptor.__get__(obj)
                    # A getter may make a new object each time, as an array's `T` does.
                    if is_slot or type(value) in ATOMS or isinstance(value, (type, tuple, FunctionType)):
                        yield name, value


def _hidden_state(obj: Any) -> str | None:
    """What common compiled classes show only through their methods."""
    cls = type(obj)
    if cls.__module__.startswith(("_hashlib", "_blake2", "_sha", "_md5")):
        return obj.hexdigest() if obj.digest_size else obj.hexdigest(16)
    if (sqlite := sys.modules.get("_sqlite3")) and issubclass(cls, sqlite.Connection):
        cursor = sqlite.Connection.cursor(obj)
        cursor.row_factory = None
        return repr([sorted(map(repr, cursor.execute(query))) for query in _SQLITE_QUERIES])
    if cls in (io.StringIO, io.BytesIO):
        return repr(obj.getvalue())
    if cls is bytearray or (type_name(cls) == "numpy.ndarray" and not obj.dtype.hasobject):
        return hashlib.sha256(obj.copy() if cls is bytearray else obj.tobytes()).hexdigest()
    return None
