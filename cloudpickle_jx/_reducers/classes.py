"""Classes by value: a skeleton first, then its attributes."""

from __future__ import annotations

import abc
import functools
import operator
import sys
import typing
from types import GetSetDescriptorType, MemberDescriptorType, MethodDescriptorType, WrapperDescriptorType
from typing import Any

from cloudpickle_jx import format
from cloudpickle_jx._core.dump import ATOMS, Dump
from cloudpickle_jx._core.hooks import is_static_type
from cloudpickle_jx._core.importable import is_standard
from cloudpickle_jx._core.namespaces import own_attributes
from cloudpickle_jx._core.ownership import tracking_id
from cloudpickle_jx._core.standins import Reduction, call
from cloudpickle_jx._core.upstream import ABC_REGISTRY_KEY
from cloudpickle_jx._reducers import shipped
from cloudpickle_jx._reducers.annotations import FALLBACK, fallback_for, names_added_to, steps_adding_names
from cloudpickle_jx._reducers.apart import loaded_apart
from cloudpickle_jx._reducers.class_hooks import creation_of
from cloudpickle_jx._reducers.generated import recipe_for
from cloudpickle_jx._reducers.incidental import drop_incidental
from cloudpickle_jx._reducers.type_hints import annotations_of
from cloudpickle_jx._reducers.unimportable import by_name
from cloudpickle_jx._reducers.versions import by_lasting_name, by_version
from cloudpickle_jx._reducers.virtual_bases import registered_with, virtual_bases_of
from cloudpickle_jx.errors import refusal, type_name

_SLOTS = (MemberDescriptorType, GetSetDescriptorType)
_COMPILED_METHODS = (MethodDescriptorType, WrapperDescriptorType)
_LAZY_ANNOTATIONS = ("__annotate_func__", "__annotations_cache__")
# The skeleton has its own, or they are caches.
_NOT_COPIED = {
    "__dict__",
    "__weakref__",
    "__slotnames__",
    "__classdictcell__",
    ABC_REGISTRY_KEY,
    FALLBACK,
    *_LAZY_ANNOTATIONS,
}
_NAME_LISTS = {
    "__abstractmethods__",
    "__annotations__",
    "__dataclass_fields__",
    "__match_args__",
    "__mutable_keys__",
    "__non_callable_proto_members__",
    "__optional_keys__",
    "__protocol_attrs__",
    "__readonly_keys__",
    "__required_keys__",
    "__slots__",
    "__static_attributes__",
    "_field_defaults",
    "_fields",
}
# typing.Protocol gives these to the skeleton too. Their own names differ between versions.
_FROM_PROTOCOL = ("__subclasshook__", "__init__")
#: The ids of the static types that have been found by name. Such a type is never freed.
_STATIC_BY_NAME: set[int] = set()


def reduce_class(dump: Dump, cls: type) -> Reduction:
    if id(cls) in _STATIC_BY_NAME:
        return NotImplemented
    upstream = dump.upstream
    if (reduction := by_lasting_name(cls)) is not NotImplemented:
        return reduction
    if is_static_type(cls):
        if (reduction := upstream.reduce_static_type(cls)) is NotImplemented:
            _STATIC_BY_NAME.add(id(cls))
        return reduction
    own = vars(cls)
    if "__pydantic_generic_metadata__" in own and (reduction := _by_subscript(dump, cls)) is not None:
        return reduction
    if dump.destination.travels_by_name(cls):
        return by_name(dump, cls)
    attributes = attributes_of(dump, cls)
    bases = _bases_of(cls)
    if attributes.get("__orig_bases__") == bases and _is_typed_dict(cls):
        del attributes["__orig_bases__"]  # The skeleton has them.
    # Without its hooks, the skeleton gets nothing from typing.Protocol.
    creation = creation_of(dump, cls)
    is_protocol = own.get("_is_protocol")
    for name in _FROM_PROTOCOL if creation is None and "_is_protocol" in attributes else ():
        if _is_from_typing(own.get(name)) and (is_protocol or name != "__init__"):
            del attributes[name]

    # cloudpickle's filler ignores the second half of the state.
    recipe = recipe_for(dump, cls, attributes) if dump.is_stored else {}
    fill: Any = upstream.fill_class
    if recipe or (is_protocol and dump.is_stored):
        fill = by_version(fill, format.fill_class)
    state: tuple[Any, ...] = attributes, recipe | registrations_of(dump, cls)
    if FALLBACK in attributes and sys.version_info >= (3, 14):
        state[1]["names"] = list(steps_adding_names(dump, cls, attributes["__annotations__"]))
    maker: Any = type(cls)
    if creation is not None:
        maker = call(functools.partial, shipped.CREATE_CLASS, maker, creation.created)
        fill, state = shipped.FINISH_CLASS, (fill, state, *creation)
    arguments = maker, dump.names[cls.__name__], bases, _body_of(dump, cls), tracking_id(upstream, cls), None
    return upstream.make_class, arguments, state, None, None, fill


def _by_subscript(dump: Dump, cls: Any) -> Reduction:
    """pydantic makes a class for `Box[int]`, and keeps it where only that expression finds it again."""
    origin, arguments = (cls.__pydantic_generic_metadata__[key] for key in ("origin", "args"))
    if origin is None or not dump.destination.travels_by_name(origin):
        return None
    # An argument that holds this class would still be empty when pydantic read its fields.
    if not dump.tracing and dump.leads_to(arguments, cls):
        return None
    return operator.getitem, (origin, arguments)


def _bases_of(cls: type) -> tuple[Any, ...]:
    own = vars(cls)
    bases = own.get("__orig_bases__", cls.__bases__)
    if _is_typed_dict(cls):
        # Its metaclass has replaced its bases with dict, and accepts only TypedDict.
        generics = [base for base in bases if getattr(base, "__origin__", None) is typing.Generic]
        return sys.modules[type(cls).__module__].TypedDict, *generics
    if "__slots__" in own and issubclass(cls, tuple) and "_fields" in own:
        # NamedTuple refuses a body with __slots__, and would generate the class anew.
        return tuple(
            base if isinstance(base, type) or hasattr(base, "__origin__") else tuple for base in bases
        )
    return (*bases,)


def _body_of(dump: Dump, cls: type) -> dict[str, Any]:
    """The attributes that a class must have from the start."""
    own, names = vars(cls), dump.names
    body: dict[str, Any] = {}
    if "__module__" in own:
        body[names["__module__"]] = names.of(cls.__module__)
    if isinstance(own.get("__dict__"), property):
        body[names["__dict__"]] = own["__dict__"]
    if "__slots__" in own:
        # The descriptors are the truth: __slots__ may be a used-up iterator, and is not mangled.
        body[names["__slots__"]] = tuple(
            names[name] for name, value in own_attributes(cls).items() if _is_own_slot(cls, name, value)
        )
    return body


def attributes_of(dump: Dump, cls: type) -> dict[str, Any]:
    own, names = own_attributes(cls), dump.names
    imported = [*filter(dump.destination.travels_by_name, cls.__mro__[1:-1]), object]
    attributes = {}
    for name, value in own.items():
        kind = type(value)
        if name in _NOT_COPIED or (kind in _SLOTS and _is_own_slot(cls, name, value)):
            continue
        if kind in _COMPILED_METHODS and getattr(value, "__objclass__", None) is cls:
            raise refusal(type_name(cls), "the class is compiled, and cannot be imported by its name")
        attributes[name] = value if kind in ATOMS else _from_base(dump, imported, name, value)
    for name in names_added_to(cls) if FALLBACK in own and sys.version_info >= (3, 14) else ():
        del attributes[name]
    # 3.15 gives these to dataclasses and typed dicts, as objects that earlier versions lack.
    if sys.version_info >= (3, 15):
        if type(own.get("__doc__")).__module__ == "dataclasses":
            attributes["__doc__"] = cls.__doc__
        if own.get("__extra_items__") is typing.NoExtraItems:
            del attributes["__extra_items__"]
    if cls.__qualname__ != cls.__name__:
        attributes["__qualname__"] = names[cls.__qualname__]
    if "__module__" in own:
        attributes["__module__"] = names.of(own["__module__"])
    if sys.version_info >= (3, 14) and any(own.get(name) for name in _LAZY_ANNOTATIONS):
        lazy = annotations_of(cls).items()
        attributes["__annotations__"] = {
            name: hint if dump.can_carry(hint) else repr(hint) for name, hint in lazy
        }
    # A protocol would take one more attribute for one more member.
    annotations = None if own.get("_is_protocol") else attributes.get("__annotations__")
    if annotations and (fallback := fallback_for(dump, cls, annotations)) is not None:
        attributes[FALLBACK] = fallback
    for name in _NAME_LISTS.intersection(attributes):
        attributes[name] = names.listed(attributes[name])
    if isinstance(cls, abc.ABCMeta):
        attributes[ABC_REGISTRY_KEY] = registered_with(cls)
    if dump.destination.is_fingerprint:
        drop_incidental(cls, attributes)
    # A skeleton has some special names from the start, so a loaded class has them in another order.
    # They are sorted in reverse, since setting __module__ deletes __firstlineno__.
    for name in sorted(filter(_is_special, attributes), reverse=True):
        attributes[name] = attributes.pop(name)
    return names.keyed(attributes)


def registrations_of(dump: Dump, cls: type) -> dict[str, Any]:
    """Steps that register the class with importable ABCs. One by value lists its virtual subclasses."""
    steps = []
    for base in filter(dump.destination.travels_by_name, virtual_bases_of(cls)):
        step = call(abc.ABCMeta.register, base, cls)
        if not (dump.tracing or dump.destination.is_fingerprint or is_standard(sys.modules[base.__module__])):
            # A loader that lacks the ABC's module has no use for the registration.
            step = loaded_apart(dump, step, None, lambda obj: obj is cls)
        steps.append(step)
    return {"registrations": steps} if steps else {}


def _is_typed_dict(cls: type) -> bool:
    return type(cls).__name__ == "_TypedDictMeta" and cls.__bases__[-1] is dict


@functools.lru_cache(maxsize=4096)
def _is_special(name: Any) -> bool:
    return type(name) is str and (name[:1] == "_" == name[-1:] or name in ("_is_protocol", ABC_REGISTRY_KEY))


def _is_from_typing(method: Any) -> bool:
    return getattr(getattr(method, "__func__", method), "__module__", None) == "typing"


def _is_own_slot(cls: type, name: str, value: Any) -> bool:
    if type(value) not in _SLOTS or value.__name__ != name:
        return False
    # From 3.15 on, all classes share their descriptors for these two.
    return value.__objclass__ is cls or name in ("__dict__", "__weakref__")


def _from_base(dump: Dump, imported: list[type], name: str, value: Any) -> Any:
    """An override that is an importable base's own object stays that object, not a copy of it."""
    for base in imported:
        if vars(base).get(name) is value and not (type(value) is tuple and not value):
            return call(operator.getitem, call(vars, base), dump.names.of(name))
    return value
