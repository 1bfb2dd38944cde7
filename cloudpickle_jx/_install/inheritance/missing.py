"""What a worker has in the place of a value that could not be sent to it."""

from __future__ import annotations

import collections.abc
import contextlib
import pickle
import sys
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any, Callable, NoReturn

from cloudpickle_jx.errors import RefusedError, refusal, type_name

#: One move from an object to a part of it: `getattr` or `operator.getitem`, and its argument.
Step = tuple[Callable[[Any, Any], Any], Any]

_SHOWN = (bool, int, float, str)
_WAY_OUT = "Make it in the worker, for example in a pool's initializer, or give its class a __reduce__"


class UnshareableError(pickle.PicklingError):
    """Forked workers would share this object, and a spawned one cannot."""


class Missing:
    """Raises the reason, with the value's path, at any use. A worker that never uses it is unharmed."""

    __slots__ = ("_parts",)

    def __init__(self, culprit: str, reason: str, path: str) -> None:
        object.__setattr__(self, "_parts", (culprit, reason, path))


def error_of(missing: Missing) -> RefusedError:
    culprit, reason, path = object.__getattribute__(missing, "_parts")
    reason = f"this worker was spawned, since a JVM does not survive fork, and lacks it: {reason}"
    return refusal(culprit, reason, _WAY_OUT, path)


def _refuse(missing: Missing, *arguments: Any, **options: Any) -> NoReturn:
    raise error_of(missing)


_BINARY = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"
_OTHER = (
    "getattribute setattr delattr call repr str format bytes bool hash len iter next reversed contains "
    "getitem setitem delitem enter exit aenter aexit aiter anext await eq ne lt le gt ge neg pos abs "
    "invert int float complex index round fspath instancecheck subclasscheck"
)
for _name in (*_OTHER.split(), *_BINARY.split(), *(f"r{each}" for each in _BINARY.split())):
    setattr(Missing, f"__{_name}__", _refuse)


def outward_state(obj: Any) -> tuple[Any, ...] | None:
    """What can be seen of an object that cannot be pickled: its type, and its public numbers and text."""
    cls = type(obj)
    if issubclass(cls, collections.abc.Iterator):
        return None  # Nothing shows how far it has got.
    own = {} if issubclass(cls, type) or not cls.__dictoffset__ else vars(obj)
    shown = {name: value for name, value in own.items() if name[:1] != "_" and type(value) in _SHOWN}
    for base in cls.__mro__:
        for name, descriptor in vars(base).items():
            if type(descriptor) in (GetSetDescriptorType, MemberDescriptorType) and name[0] != "_":
                with contextlib.suppress(Exception):
                    if type(value := descriptor.__get__(obj)) in _SHOWN:
                        shown[name] = value
    return type_name(cls), shown


def remade_or_missing(module: str, steps: tuple[Step, ...], state: Any, *parts: str) -> Any:
    """The object that the worker's import has made in the same place, if it looks the same."""
    if state is not None:
        with contextlib.suppress(Exception):
            found: Any = sys.modules[module]
            for move, key in steps:
                found = move(found, key)
            if outward_state(found) == state:
                return found
    return Missing(*parts)
