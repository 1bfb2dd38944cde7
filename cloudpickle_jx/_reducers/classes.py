"""Classes by value: a skeleton first, then its attributes."""

from __future__ import annotations

import abc
import operator
import sys
import typing
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.ownership import tracking_id
from cloudpickle_jx._core.standins import Reduction, call
from cloudpickle_jx._core.upstream import ABC_REGISTRY_KEY
from cloudpickle_jx._reducers.attributes import is_static_type
from cloudpickle_jx._reducers.type_hints import annotations_of

_IMMUTABLE = (type(None), bool, int, float, str, bytes)
_LAZY_ANNOTATIONS = ("__annotate_func__", "__annotations_cache__")


def reduce_class(dump: Dump, cls: type) -> Reduction:
    if is_static_type(cls):
        return dump.destination.upstream.reduce_static_type(cls)
    if dump.destination.travels_by_name(cls):
        return NotImplemented
    own = vars(cls)
    bases = own.get("__orig_bases__", cls.__bases__)
    if type(cls).__name__ == "_TypedDictMeta" and cls.__bases__[-1] is dict:
        # Its metaclass has replaced its bases with dict, and accepts only TypedDict.
        generics = [base for base in bases if getattr(base, "__origin__", None) is typing.Generic]
        bases = sys.modules[type(cls).__module__].TypedDict, *generics
    body: dict[str, Any] = {}
    if "__module__" in own:
        body["__module__"] = cls.__module__
    if isinstance(own.get("__dict__"), property):
        body["__dict__"] = own["__dict__"]
    if "__slots__" in own:
        # The descriptors are the truth: __slots__ may be a used-up iterator, and is not mangled.
        body["__slots__"] = tuple(name for name, value in own.items() if _is_own_slot(cls, name, value))
        if issubclass(cls, tuple) and "_fields" in own:
            # NamedTuple refuses a body with __slots__, and would generate the class anew.
            bases = tuple(
                base if isinstance(base, type) or hasattr(base, "__origin__") else tuple for base in bases
            )
    arguments = type(cls), cls.__name__, bases, body, tracking_id(dump.destination.upstream, cls), None
    return (
        dump.destination.upstream.make_class,
        arguments,
        (attributes_of(dump, cls), {}),
        None,
        None,
        dump.destination.upstream.fill_class,
    )


def attributes_of(dump: Dump, cls: type) -> dict[str, Any]:
    attributes = {}
    for name, value in vars(cls).items():
        if name not in ("__dict__", "__weakref__", ABC_REGISTRY_KEY, *_LAZY_ANNOTATIONS) and not _is_own_slot(
            cls, name, value
        ):
            attributes[name] = _from_base(dump, cls, name, value)
    if cls.__qualname__ != cls.__name__:
        attributes["__qualname__"] = cls.__qualname__
    if sys.version_info >= (3, 14) and any(vars(cls).get(name) for name in _LAZY_ANNOTATIONS):
        attributes["__annotations__"] = annotations_of(cls)
    if isinstance(cls, abc.ABCMeta):
        references = abc._get_dump(cls)[0]  # type: ignore[attr-defined]
        attributes[ABC_REGISTRY_KEY] = [each for each in (reference() for reference in references) if each]
    return attributes


def _is_own_slot(cls: type, name: str, value: Any) -> bool:
    is_slot = type(value) in (MemberDescriptorType, GetSetDescriptorType)
    return is_slot and value.__objclass__ is cls and value.__name__ == name


def _from_base(dump: Dump, cls: type, name: str, value: Any) -> Any:
    """An override that is an importable base's own object stays that object, not a copy of it."""
    if type(value) not in _IMMUTABLE:
        for base in cls.__mro__[1:]:
            if vars(base).get(name) is value and dump.destination.travels_by_name(base):
                return call(operator.getitem, call(vars, base), name)
    return value
