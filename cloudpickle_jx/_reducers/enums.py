"""Enums by value, with their aliases, composite flags and member attributes."""

from __future__ import annotations

import enum
import functools
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.hooks import is_static_type
from cloudpickle_jx._core.ownership import tracking_id
from cloudpickle_jx._core.standins import Reduction, call
from cloudpickle_jx._loaders.enums import data_type
from cloudpickle_jx._reducers import shipped
from cloudpickle_jx._reducers.attributes import declared_slots, definer, has_own_reduce
from cloudpickle_jx._reducers.class_hooks import creation_of, needs_keywords
from cloudpickle_jx._reducers.classes import attributes_of, registrations_of
from cloudpickle_jx._reducers.unimportable import by_name

# The enum machinery works these out again as it makes the members.
_CLASS_BOOKKEEPING = {name for name in vars(enum.Enum("Sample", ())) if not name.startswith("__")}
_MEMBER_BOOKKEEPING = {"_name_", "_value_", "__objclass__", "_sort_order_", "_inverted_"}
# Python gives a skeleton these too. Not every version has them under these names.
_FROM_LIBRARY = {"__new__", "__or__", "__and__", "__xor__", "__ror__", "__rand__", "__rxor__", "__invert__"}
_LIBRARY = tuple(value for value in vars(enum).values() if isinstance(value, enum.EnumMeta))


def reduce_enum(dump: Dump, cls: Any) -> Reduction:
    if dump.destination.travels_by_name(cls):
        return by_name(dump, cls)
    upstream = dump.upstream
    members = cls.__members__
    attributes = {
        name: value
        for name, value in attributes_of(dump, cls).items()
        if name not in members and name not in _CLASS_BOOKKEEPING and not _is_from_library(cls, name)
    }
    names = dump.names
    # Only from 3.11 on do flags have a boundary.
    boundary = vars(cls).get("_boundary_")
    if boundary is not None:
        boundary = attributes[names["_boundary_"]] = call(getattr, enum, names[boundary.name], None)
    class_name, module = names[cls.__name__], names.of(cls.__module__)
    extras = {
        names[name]: names.keyed(_extras(member)) for name, member in members.items() if member._name_ == name
    }
    identity, registrations = tracking_id(upstream, cls), registrations_of(dump, cls)
    creation = creation_of(dump, cls) if needs_keywords(dump, cls) else None
    if creation is None and not any(extras.values()) and _is_made_from_values(cls):
        values = {names[name]: member._value_ for name, member in members.items()}
        arguments = cls.__bases__, class_name, names[cls.__qualname__], values, module, identity, None
        return upstream.make_enum, arguments, (attributes, registrations), None, None, upstream.fill_class
    base = data_type(cls.__bases__)
    recipes = [(names[name], member._value_, _data_of(member, base)) for name, member in members.items()]
    plan = type(cls), base, boundary, recipes, creation and creation.created
    maker = call(functools.partial, shipped.CREATE_ENUM, plan)
    making = maker, class_name, cls.__bases__, {names["__module__"]: module}, identity, None
    fill: Any = shipped.FILL_ENUM
    state: Any = attributes, registrations, upstream.fill_class, extras
    if creation is not None:
        fill, state = shipped.FINISH_CLASS, (fill, state, *creation)
    return upstream.make_class, making, state, None, None, fill


def _is_from_library(cls: type, name: str) -> bool:
    method = vars(cls).get(name)
    return (
        name in _FROM_LIBRARY and getattr(getattr(method, "__func__", method), "__module__", None) == "enum"
    )


def rule_for_members(dump: Dump, cls: type) -> Any:
    return None if has_own_reduce(cls, *_LIBRARY) or dump.destination.travels_by_name(cls) else _reduce_member


def _reduce_member(dump: Dump, member: Any) -> Reduction:
    # A copy of the value need not equal the value, so a name is the surer key.
    cls, name = type(member), member._name_
    return (
        (getattr, (cls, dump.names.of(name))) if getattr(cls, str(name), None) is member else NotImplemented
    )


def _extras(member: Any) -> dict[str, Any]:
    attributes = {**vars(member), **declared_slots(member)}
    return {name: value for name, value in attributes.items() if name not in _MEMBER_BOOKKEEPING}


def _is_made_from_values(cls: Any) -> bool:
    """Whether a class body of `name = value` lines gives these members."""
    initializer = definer(cls, "__init__")
    return (
        type(cls) is type(cls.__bases__[-1])
        and (initializer in _LIBRARY or is_static_type(initializer or object))
        and not any("__new_member__" in vars(base) for base in cls.__mro__ if base not in _LIBRARY)
        and cls._member_type_ in (object, int, str, float, bytes)
        and not any(
            hasattr(member._value_, "__get__") or isinstance(member._value_, (type, enum.auto))
            for member in cls.__members__.values()
        )
    )


def _data_of(member: Any, base: Any) -> tuple[Any, ...]:
    """The arguments that make the member's int, str, date or other compiled part."""
    if hasattr(base, "__getnewargs__"):
        return base.__getnewargs__(member)
    return () if base is object else base.__reduce__(member)[1]
