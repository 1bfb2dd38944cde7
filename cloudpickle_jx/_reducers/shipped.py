"""Functions that a stream carries by value, so that it loads where this package is not installed.

They have no globals, and so import what they need. They explain themselves in comments, which a
stream leaves out.
"""

from __future__ import annotations

import builtins
from types import FunctionType
from typing import Any


def _create_class(metaclass: Any, created: list[type], name: str, bases: Any, body: dict[str, Any]) -> type:
    # type.__new__ finishes the class, calls each __set_name__, and only then __init_subclass__.
    # Failing in between is the one way to get the class without that last call.
    import abc

    class Interruption:
        def __set_name__(self, owner: type, attribute: str) -> None:
            created.append(owner)
            raise InterruptedError

    try:
        type.__new__(metaclass, name, bases, {**body, "interruption of its creation": Interruption()})
    except Exception:
        if not created:
            raise
    type.__delattr__(created[0], "interruption of its creation")
    if issubclass(metaclass, abc.ABCMeta):
        abc._abc_init(created[0])  # type: ignore[attr-defined]
    return created[0]


def _finish_class(cls: Any, state: tuple[Any, ...]) -> None:
    fill, class_state, created, hook, entries = state
    fill(cls, class_state)
    if not created or created[0] is not cls:
        return  # This process had the class before.

    def empty() -> None:
        for name in class_state[0]:
            if name in vars(cls) and name not in ("__doc__", "__module__", "_abc_impl"):
                type.__delattr__(cls, name)

    if hook is not None:
        # The class has had its hook's changes once. So the hook gets copies to change, and is undone.
        own = dict(vars(cls))
        for name, value in own.items():
            if type(value) in (dict, list, set):
                type.__setattr__(cls, name, value.copy())
        try:
            hook.__get__(None, cls)()
        except Exception:
            # Some refuse a class that already has what they are about to add.
            empty()
            hook.__get__(None, cls)()
            empty()
        for name in set(vars(cls)) - set(own):
            type.__delattr__(cls, name)
        for name, value in own.items():
            if name not in vars(cls) or vars(cls)[name] is not value:
                type.__setattr__(cls, name, value)
    for collection, key in entries:
        if key:
            collection[key[0]] = cls
        elif cls not in collection:
            (collection.append if isinstance(collection, list) else collection.add)(cls)


def _create_value(cls: Any, base: Any, base_arguments: tuple[Any, ...], arguments: tuple[Any, ...]) -> Any:
    # The class's own __new__ may hand out an interned instance, so it has its turn, as under pickle.
    # But it may mean something else by these arguments, so its result counts only if the value is right.
    value = base.__new__(cls, *base_arguments)
    try:
        own = cls.__new__(cls, *arguments)
        if type(own) is cls and (base.__eq__ is object.__eq__ or base.__eq__(own, value) is True):
            value = own
    except Exception:
        pass
    if base.__init__ is not object.__init__:
        base.__init__(value, *base_arguments)
    return value


_NO_GLOBALS = {"__builtins__": builtins}


def _by_value(function: Any) -> FunctionType:
    """A copy is not what its name leads to, so no pickler writes it by name."""
    copy = FunctionType(function.__code__, _NO_GLOBALS)
    copy.__module__ = __name__
    return copy


CREATE_CLASS = _by_value(_create_class)
CREATE_VALUE = _by_value(_create_value)
FINISH_CLASS = _by_value(_finish_class)
