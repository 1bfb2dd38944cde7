"""Makes an enum class again without running any of its own code.

Streams carry `create` and `fill` by value, as they do the functions of `_reducers/shipped.py`.
"""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._core.hooks import is_python_function


def data_type(bases: tuple[type, ...]) -> Any:
    """The compiled class, such as int or date, that the members of an enum with these bases are made by."""
    for base in (each for direct in bases for each in direct.__mro__[:-1]):
        if "__new__" in vars(base) and not is_python_function(base.__new__):
            return base
    return object


def create(plan: tuple[Any, ...], name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
    # With `created`, no hook of its bases or metaclass runs, and the new class is put in that list.
    import enum

    metaclass, base, boundary, members, created = plan
    remaining = iter(members)

    def new_member(cls: Any, *placeholder: Any) -> Any:
        _, value, data = next(remaining)
        member = base.__new__(cls, *data)
        if base in (list, dict, set):
            base.__init__(member, *data)
        vars(member)["_value_"] = value
        return member

    maker = metaclass if created is None else enum.EnumMeta
    body = maker.__prepare__(name, bases)
    placeholders = {member[0]: position for position, member in enumerate(members)}
    methods = {"__new__": new_member, "__init__": lambda *arguments: None}
    for key, value in {**namespace, **methods, **placeholders}.items():
        body[key] = value
    options = {} if boundary is None else {"boundary": boundary}
    if created is None:
        cls = maker.__new__(metaclass, name, bases, body, **options)
    else:
        # While the class is made, an __init_subclass__ that calls no other comes first in its MRO.
        no_hook = type("NoHook", (), {"__slots__": (), "__init_subclass__": lambda cls: None})
        skipping = type("Skipping", (metaclass,), {"mro": lambda cls: [cls, no_hook, *type.mro(cls)[1:]]})
        cls = maker.__new__(skipping, name, bases, body, **options)
        type.__setattr__(cls, "__class__", metaclass)
        type.__setattr__(cls, "__bases__", bases)  # This works the MRO out again.
        created.append(cls)
    del cls.__init__, cls.__new_member__
    return cls


def fill(cls: Any, state: tuple[Any, ...]) -> None:
    import sys

    attributes, _, fill_class, member_attributes = state
    # The process that defined the class has imported this package, and keeps its live members.
    if getattr(sys.modules.get("cloudpickle_jx.format"), "is_defined_here", lambda cls: False)(cls):
        return
    fill_class(cls, (attributes, {}))
    for name, values in member_attributes.items():
        member = cls.__members__[name]
        for attribute, value in values.items():
            if hasattr(getattr(cls, attribute, None), "__objclass__") and attribute not in cls.__members__:
                object.__setattr__(member, attribute, value)  # A slot.
            else:
                vars(member)[attribute] = value
