"""Makes an enum class again without running any of its own code."""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._core.ownership import is_defined_here, note_received


def compiled_base(cls: type) -> Any:
    return next(base for base in cls.__mro__ if type(vars(base).get("__new__")) is type(object.__new__))


def make_enum(
    track: Any, identity: str, metaclass: Any, name: str, bases: tuple[type, ...], boundary: Any, recipes: Any
) -> Any:
    remaining = iter(recipes)

    def new_member(cls: Any, *placeholder: Any) -> Any:
        _, value, data = next(remaining)
        base = compiled_base(cls)
        member = base.__new__(cls, *data)
        if base in (list, dict, set):
            base.__init__(member, *data)
        vars(member)["_value_"] = value
        return member

    body = metaclass.__prepare__(name, bases)
    body["__new__"] = new_member
    body["__init__"] = lambda *arguments: None
    for position, (member_name, _, _) in enumerate(recipes):
        body[member_name] = position
    options = {} if boundary is None else {"boundary": boundary}
    skeleton = metaclass.__new__(metaclass, name, bases, body, **options)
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
