"""Makes an enum class again without running any of its own code."""

from __future__ import annotations

import enum
from typing import Any

from cloudpickle_jx._core.hooks import is_python_function
from cloudpickle_jx._core.ownership import is_defined_here, note_received


def compiled_base(cls: type) -> Any:
    makers = ((base, vars(base)["__new__"]) for base in cls.__mro__ if "__new__" in vars(base))
    return next(base for base, new in makers if not is_python_function(getattr(new, "__func__", new)))


class _NoHook:
    __slots__ = ()

    def __init_subclass__(cls) -> None:
        """Calls no other."""


def _without_subclass_hooks(metaclass: Any) -> Any:
    """A metaclass whose classes find `_NoHook`'s __init_subclass__ before that of any base."""

    def mro(cls: type) -> list[type]:
        return [cls, _NoHook, *type.mro(cls)[1:]]

    return type(metaclass.__name__, (metaclass,), {"mro": mro})


def make_enum(
    track: Any,
    identity: str,
    metaclass: Any,
    name: str,
    bases: tuple[type, ...],
    boundary: Any,
    recipes: Any,
    created: list[type] | None,
) -> Any:
    """With `created`, no hook of its bases or metaclass runs, and the new class is put in that list."""
    remaining = iter(recipes)

    def new_member(cls: Any, *placeholder: Any) -> Any:
        _, value, data = next(remaining)
        base = compiled_base(cls)
        member = base.__new__(cls, *data)
        if base in (list, dict, set):
            base.__init__(member, *data)
        vars(member)["_value_"] = value
        return member

    maker = metaclass if created is None else enum.EnumMeta
    body = maker.__prepare__(name, bases)
    body["__new__"] = new_member
    body["__init__"] = lambda *arguments: None
    for position, (member_name, _, _) in enumerate(recipes):
        body[member_name] = position
    options = {} if boundary is None else {"boundary": boundary}
    if created is None:
        skeleton = maker.__new__(metaclass, name, bases, body, **options)
    else:
        skeleton = maker.__new__(_without_subclass_hooks(metaclass), name, bases, body, **options)
        type.__setattr__(skeleton, "__class__", metaclass)
        type.__setattr__(skeleton, "__bases__", bases)  # This works the MRO out again.
        created.append(skeleton)
    del skeleton.__init__, skeleton.__new_member__
    cls = track(identity, skeleton)
    if cls is skeleton:
        note_received(cls)
    return cls


def fill_enum(
    cls: Any, fill_class: Any, attributes: dict[str, Any], extras: dict[str, dict[str, Any]]
) -> None:
    if is_defined_here(cls):
        return
    fill_class(cls, (attributes, {}))
    for name, values in extras.items():
        member = cls.__members__[name]
        for attribute, value in values.items():
            if hasattr(getattr(cls, attribute, None), "__objclass__") and attribute not in cls.__members__:
                object.__setattr__(member, attribute, value)
            else:
                vars(member)[attribute] = value
