"""What a worker has in the place of a value that could not be sent to it."""

from __future__ import annotations

import pickle
from typing import Any, Callable, NoReturn

from cloudpickle_jx.errors import RefusedError, refusal

#: One move from an object to a part of it: `getattr` or `operator.getitem`, and its argument.
Step = tuple[Callable[[Any, Any], Any], Any]

_WAY_OUT = (
    "Make it at the top level of a module that is not the script, or in a pool's initializer, or choose "
    "multiprocessing.set_start_method('spawn')"
)


class UnshareableError(pickle.PicklingError):
    """Forked workers would share this object, and a spawned one cannot."""


class Missing:
    """Raises the reason, with the value's path, at any use. A worker that never uses it is unharmed."""

    __slots__ = ("_parts",)

    def __init__(self, culprit: str, reason: str, path: str) -> None:
        object.__setattr__(self, "_parts", (culprit, reason, path))


def error_of(missing: Missing) -> RefusedError:
    culprit, reason, path = object.__getattribute__(missing, "_parts")
    reason = f"beside a JVM, a worker gets a copy of each global, and this one lacks it: {reason}"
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
