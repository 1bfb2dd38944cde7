"""Picklers for messages that go straight to a worker, or come straight from one."""

from __future__ import annotations

import pickle
import traceback
from typing import Any

from cloudpickle_jx._core.destination import Destination
from cloudpickle_jx._core.pickler import Pickler as _Pickler
from cloudpickle_jx._core.standins import Reduction, StandIn
from cloudpickle_jx._core.unpickler import loads


class WorkerDestination(Destination):
    is_worker = True


class Pickler(_Pickler):
    """loky finds it here by this name."""

    _jx_destination = WorkerDestination


def dumps(obj: Any, protocol: int | None = None, buffer_callback: Any = None, **ignored: Any) -> bytes:
    return b"".join(Pickler.chunks_of(obj, protocol, buffer_callback))


def sendable(error: Exception) -> Exception:
    """A load error, in a form that is sure to arrive: its cause may be what could not be loaded."""
    text = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    plain = type(error).__module__ in ("builtins", "_pickle") and all(
        type(each) is str for each in error.args
    )
    sent = type(error)(*error.args) if plain else pickle.UnpicklingError(f"{type(error).__name__}: {error}")
    sent.__cause__ = RuntimeError(f"while loading a message:\n{text}")
    return sent


def fail(error: Exception, *arguments: Any, **options: Any) -> None:
    raise error


class WithFallback(StandIn):
    """Loads as the pickled object, or as `fallback(error, *arguments)` if that cannot be loaded."""

    def __init__(self, data: bytes, fallback: Any, *arguments: Any) -> None:
        self._parts = data, fallback, *arguments

    def __reduce__(self) -> Reduction:
        return load_with_fallback, self._parts


def load_with_fallback(data: bytes, fallback: Any, *arguments: Any) -> Any:
    try:
        return loads(data)
    except Exception as error:
        return fallback(sendable(error), *arguments)
