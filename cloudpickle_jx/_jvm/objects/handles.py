"""Primitives, classes, fields, methods and packages: what names them, and how the name is looked up."""

from __future__ import annotations

import contextlib
import importlib
import pickle
import re
import sys
from collections.abc import Iterator
from typing import Any

import jpype

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx.errors import refusal

PRIMITIVES: dict[type, Any] = {
    jpype.JBoolean: bool,
    jpype.JChar: str,
    **dict.fromkeys((jpype.JByte, jpype.JShort, jpype.JInt, jpype.JLong), int),
    **dict.fromkeys((jpype.JFloat, jpype.JDouble), float),
}
_DESCRIBED = re.compile(r"<java (?:field|method|bound method) '(.*)' of '(.*)'>")


def reduce_primitive(value: Any) -> tuple[Any, ...]:
    return type(value), (PRIMITIVES[type(value)](value),)


def is_part_of_jpype(cls: Any) -> bool:
    """JInt, JString and their like, which are Python classes that pickle can import."""
    module = cls.__module__ or ""
    return internals.is_jpype_module(module) and getattr(sys.modules.get(module), cls.__name__, 0) is cls


def find_class(name: str) -> Any:
    return jpype.JClass(helper().classes.find(name))


def locate_member(member: Any) -> tuple[Any, str]:
    """The class whose dictionary holds this field or method, and its key there."""
    described = _DESCRIBED.fullmatch(repr(member))
    assert described is not None
    name, owner = described.groups()
    receiver = getattr(member, "__self__", None)
    for cls in _classes_named(owner) if receiver is None else type(receiver).__mro__:
        for key, value in vars(cls).copy().items():
            # A bound method is a new object, and a customizer may have renamed the entry.
            if value is member or (
                receiver is not None
                and type(value) is internals.METHOD
                and value.__qualname__ == member.__qualname__
            ):
                return cls, key
    raise refusal(f"{owner}.{name}", "no class that can be found by name has this member")


def _classes_named(canonical: str) -> Iterator[Any]:
    """JPype tells only the canonical name, in which any dot may stand for a nested class's $."""
    name = canonical
    while True:
        if helper().classes.has(name):
            yield find_class(name)
        outer, dot, inner = name.rpartition(".")
        if not dot:
            return
        name = f"{outer}${inner}"


def find_member(cls: Any, key: str, receiver: Any) -> Any:
    # getattr would read a static field's value.
    member = next((vars(base)[key] for base in cls.__mro__ if key in vars(base)), None)
    if member is None:
        raise pickle.UnpicklingError(f"Java class {cls.__name__} has changed: its member {key} is gone")
    return member if receiver is None else member.__get__(receiver)


def find_package(name: str, imported: bool) -> Any:
    if imported:
        importlib.import_module("jpype.imports")
        # A folder named java/ or org/ on sys.path hides the Java package from imports.
        with contextlib.suppress(ImportError):
            package = importlib.import_module(name)
            if isinstance(package, internals.PACKAGE):
                return package
    return jpype.JPackage(name)
