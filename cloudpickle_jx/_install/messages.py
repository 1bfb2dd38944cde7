"""Picklers for messages that go straight to a worker, or come straight from one."""

from __future__ import annotations

import collections
import importlib
import pickle
import traceback
from typing import Any, Callable

from cloudpickle_jx._core.destination import Destination
from cloudpickle_jx._core.ownership import CHECKED_LOADERS, with_checks
from cloudpickle_jx._core.pickler import Pickler as _Pickler
from cloudpickle_jx._core.standins import StandIn, call
from cloudpickle_jx._core.upstream import CLOUDPICKLE, Upstream, is_compatible
from cloudpickle_jx._install import registry
from cloudpickle_jx._install.patches import Patches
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


def pickler_for(package: Any, is_stored: bool = False) -> type[Pickler]:
    """Our Pickler in the place of an engine's copy of cloudpickle. It writes messages, unless `is_stored`."""
    base: Any = Destination if is_stored else WorkerDestination
    private = importlib.import_module(f"{package.__name__}.cloudpickle")

    class EngineDestination(base):
        # Workers without install() send classes back under the ids in the engine's own tracker.
        upstream = Upstream(private) if is_compatible(private) else CLOUDPICKLE

    class EnginePickler(Pickler):
        _jx_destination = EngineDestination
        # Ray registers its object references and actor handles here.
        dispatch_table = package.CloudPickler.dispatch_table

    return EnginePickler


def protect_live_classes(package: Any, patches: Patches) -> None:
    """Keeps a copy of cloudpickle from overwriting this process's own classes under plain pickle.loads."""
    private = importlib.import_module(f"{package.__name__}.cloudpickle")
    for name in CHECKED_LOADERS if is_compatible(private) else ():
        patches.set(private, name, with_checks(getattr(private, name)))


def dumps_message(obj: Any, protocol: int | None = None, buffer_callback: Any = None) -> bytes:
    """Like `dumps`, for bytes that go straight to or from a worker on the same Python and are not stored."""
    return b"".join(Pickler.chunks_of(obj, protocol, buffer_callback))


def load_message(data: Any, on_error: Callable[[Exception], Any], loads: Any = pickle.loads) -> Any:
    """`loads(data)`, or else `on_error(error)`. Most engines hang on a message that fails to load."""
    try:
        return loads(data)
    except Exception as error:
        return on_error(error)


def failing_task(error: Exception) -> tuple[Any, ...]:
    """The (function, arguments, options) of a task that raises this error, and can always be pickled."""
    return fail, (error if isinstance(error, RefusedError) else sendable(error),), {}


def sendable(error: Exception) -> Exception:
    """A load error, in a form that is sure to arrive: its cause may be what could not be loaded."""
    text = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    plain = type(error).__module__ in ("builtins", "_pickle") and set(map(type, error.args)) <= {str}
    sent = type(error)(*error.args) if plain else pickle.UnpicklingError(f"{type(error).__name__}: {error}")
    vars(sent).update(__notes__=list(getattr(error, "__notes__", ())))
    sent.__cause__ = RuntimeError(f"while loading a message:\n{text}")
    return sent


def fail(error: Exception) -> None:
    raise error
