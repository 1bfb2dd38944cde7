"""Picklers for messages that go straight to a worker, or come straight from one."""

from __future__ import annotations

import collections
import pickle
import traceback
from typing import Any, Callable

from cloudpickle_jx._core.destination import Destination
from cloudpickle_jx._core.pickler import Pickler as _Pickler
from cloudpickle_jx._core.standins import StandIn, call
from cloudpickle_jx._install import registry
from cloudpickle_jx.errors import RefusedError


class WorkerDestination(Destination):
    is_worker = True

    def optional_call(self, function: Any, *arguments: Any) -> StandIn:
        return call(_without_starting_a_runtime, function, *arguments)


def _without_starting_a_runtime(function: Any, *arguments: Any) -> Any:
    token = registry.is_worth_a_runtime.set(False)
    try:
        return function(*arguments)
    finally:
        registry.is_worth_a_runtime.reset(token)


class Pickler(_Pickler):
    """A Pickler for bytes that go straight to or from a worker on the same Python, and are not stored."""

    _jx_destination = WorkerDestination


def table_with(reducers: dict[type, Any]) -> Any:
    """A dispatch table that follows `reducers` as they change, and then our pickler's own."""
    return collections.ChainMap(reducers, *Pickler.dispatch_table.maps)


def dumps(obj: Any, protocol: int | None = None, buffer_callback: Any = None) -> bytes:
    return b"".join(Pickler.chunks_of(obj, protocol, buffer_callback))


def load_message(data: Any, on_error: Callable[[Exception], Any], loads: Any = pickle.loads) -> Any:
    """`loads(data)`, or else `on_error(error)`. Most engines hang on a message that fails to load."""
    try:
        return loads(data)
    except Exception as error:
        return on_error(error)


def failing_task(error: Exception) -> tuple[Any, ...]:
    """The (function, arguments, options) of a task that raises this error of a dump or a load.

    The task and its error can both be pickled, whatever led to the error.
    """
    return fail, (error if isinstance(error, RefusedError) else sendable(error),), {}


def sendable(error: Exception) -> Exception:
    """A load error, in a form that is sure to arrive: its cause may be what could not be loaded."""
    text = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    plain = type(error).__module__ in ("builtins", "_pickle") and all(
        type(each) is str for each in error.args
    )
    sent = type(error)(*error.args) if plain else pickle.UnpicklingError(f"{type(error).__name__}: {error}")
    vars(sent).update(__notes__=list(getattr(error, "__notes__", ())))
    sent.__cause__ = RuntimeError(f"while loading a message:\n{text}")
    return sent


def fail(error: Exception) -> None:
    raise error
