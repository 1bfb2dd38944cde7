"""What a worker has in the place of a value that could not be sent to it."""

from __future__ import annotations

import pickle
from typing import Any, NoReturn

from cloudpickle_jx.errors import refusal

MAKE_IT_THERE = (
    "Make it at the top level of a module that is not the script, or in a pool's initializer, or choose "
    "multiprocessing.set_start_method('spawn')"
)


class UnshareableError(pickle.PicklingError):
    """Forked workers would share this object, and a spawned one cannot. It takes the reason and the cure."""

    def __str__(self) -> str:
        return ". ".join(self.args)


class Missing:
    """Raises the reason, with the value's path, at any use. A worker that never uses it is unharmed."""

    def __init__(self, path: str, culprit: str, reason: str, way_out: str = MAKE_IT_THERE) -> None:
        object.__setattr__(self, "arguments", (path, culprit, reason, way_out))

    def __repr__(self) -> str:
        # A pool hangs if it cannot describe a result that it could not send.
        return f"<{arguments_of(self)[0]}, which this worker lacks>"


def arguments_of(missing: Missing) -> tuple[str, ...]:
    return object.__getattribute__(missing, "arguments")


def _refuse(missing: Missing, *arguments: Any, **options: Any) -> NoReturn:
    path, culprit, reason, way_out = arguments_of(missing)
    reason = f"beside a JVM, a worker gets a copy of each global, and this one lacks it: {reason}"
    raise refusal(culprit, reason, way_out, path)


_BINARY = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"
_OTHER = (
    "getattribute setattr delattr call str format bytes bool hash len iter next reversed contains "
    "getitem setitem delitem enter exit aenter aexit aiter anext await eq ne lt le gt ge neg pos abs "
    "invert int float complex index round fspath instancecheck subclasscheck"
)
for _name in (*_OTHER.split(), *_BINARY.split(), *(f"r{each}" for each in _BINARY.split())):
    setattr(Missing, f"__{_name}__", _refuse)
