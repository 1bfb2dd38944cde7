"""Backends by name: those that ship, those that are registered, and those of entry points."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib.util
import sys
import threading
import warnings
from collections.abc import Mapping
from typing import Any, Callable

from cloudpickle_jx._core.carrier import Carrier
from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.entry_points import entry_points
from cloudpickle_jx._core.standins import Reducer
from cloudpickle_jx.errors import BackendError

ENTRY_POINT_GROUP = "cloudpickle_jx.backends"
#: Every claim that a backend can make in `carries`.
CARRIES_ALL = frozenset({"functions", "java", "java-serializable"})


@dataclasses.dataclass(frozen=True)
class Backend:
    """A pickler, and the unpickler that reads what it writes."""

    name: str
    #: Called as pickler(file, protocol=...), with buffer_callback=... if the user gave one.
    pickler: Callable[..., Any]
    #: Called as unpickler(file), with buffers=... if the stream has any.
    unpickler: Callable[..., Any]
    #: What it claims beyond plain pickle: "functions", "java-serializable", "java".
    carries: frozenset[str] = frozenset()
    #: Modules without which it is unavailable.
    requires: tuple[str, ...] = ()
    #: Returns an object that is loaded before the unpickler is made.
    prepare: Callable[[], Any] | None = None
    carrier: type[Carrier] | None = None


_backends: dict[str, Backend] = {}
#: The backends that ship and have not been asked for, each as "module:attribute".
_offers: dict[str, str] = {}
#: Those of them that have a carrier, each with the module whose import makes it needed.
_awaited: dict[str, str] = {}
#: By backend name: the installed entry points that no dump has tried yet. None before the first dump.
_untried: dict[str, Any] | None = None
_lock = threading.RLock()

#: By backend name. Dumps read it without the lock, so it is replaced and never changed.
_carriers: dict[str, type[Carrier]] = {}
#: Each takes a dump, a type and the reducer that the user has registered for it, and chooses one.
PYTHON_RULES: list[Callable[[Dump, type, Reducer | None], Reducer | None]] = []
#: Module names that show a stream to be some backend's own file, with that backend's name.
FOREIGN_MODULES: dict[str, str] = {}
#: Offers that only bring a carrier, and are of no use to ask for.
_unlisted: set[str] = set()


def register_backend(backend: Backend, *, replace: bool = False) -> None:
    """Makes `backend` available by name. A process that loads its streams must register it too."""
    global _carriers
    if not isinstance(backend, Backend) or not isinstance(backend.name, str) or not backend.name:
        raise TypeError("register_backend takes a Backend(name, pickler, unpickler) with a name")
    if not (callable(backend.pickler) and callable(backend.unpickler)):
        raise TypeError(f"the pickler and the unpickler of backend {backend.name!r} must be callable")
    if isinstance(backend.requires, str):
        raise TypeError(f"`requires` of backend {backend.name!r} must be a tuple of module names")
    carrier = backend.carrier
    if carrier is not None and not (
        isinstance(carrier, type) and issubclass(carrier, Carrier) and carrier.module
    ):
        raise TypeError(
            f"the carrier of backend {backend.name!r} must be a subclass of Carrier with a `module`"
        )
    with _lock:
        taken = _backends.get(backend.name, backend) != backend or backend.name in _offers
        if taken and not replace:
            raise BackendError(f"another backend is named {backend.name!r}; replace=True replaces it")
        _backends[backend.name] = backend
        _offers.pop(backend.name, None)
        _carriers = {name: each.carrier for name, each in _backends.items() if each.carrier is not None}


def offer_backend(
    name: str,
    home: str,
    *,
    carries_for: str | None = None,
    own_files_name: str | None = None,
    is_listed: bool = True,
) -> None:
    """Registers a backend that is imported only when it is asked for, or once `carries_for` is imported.

    A pickle that names the module `own_files_name` was written by that library's pickler without us.
    """
    _offers[name] = home
    if not is_listed:
        _unlisted.add(name)
    if carries_for is not None:
        _awaited[name] = carries_for
    if own_files_name is not None:
        FOREIGN_MODULES[own_files_name] = name


def carriers() -> Mapping[str, type[Carrier]]:
    for name, module in _awaited.items():
        if name in _offers and module in sys.modules:
            _take_offer(name)
    return _carriers


def active_carriers() -> tuple[str, ...]:
    """The names of the backends whose carriers take part in a dump that starts now."""
    if _untried or _untried is None:
        _try_entry_points()
    active: tuple[str, ...] = ()
    for name, carrier in carriers().items():
        if carrier.module in sys.modules:
            active += (name,)
    return active


def backends() -> dict[str, Backend]:
    """The backends that can run here, by name. One whose entry point fails to import is warned of, once."""
    active_carriers()
    points = _entry_points()
    available = {}
    for name in sorted({*_backends, *_offers, *points} - _unlisted):
        with contextlib.suppress(Exception):
            available[name] = _available(name, points)
    return available


def find_backend(name: str) -> Backend:
    is_known = name in _offers or name in _backends
    points = {} if is_known else _entry_points()
    if not is_known and name not in points:
        raise BackendError(f"there is no backend named {name!r}. {_listing()}")
    try:
        return _available(name, points)
    except Exception as error:
        raise BackendError(f"backend {name!r} is not available here ({error}). {_listing()}") from error


def _listing() -> str:
    return f"The backends here are: {', '.join(backends())}"


def _take_offer(name: str) -> None:
    if (home := _offers.get(name)) is not None:
        module, _, attribute = home.partition(":")
        register_backend(getattr(importlib.import_module(module), attribute), replace=True)


def _available(name: str, points: Mapping[str, Any]) -> Backend:
    _take_offer(name)
    if name not in _backends:
        _register_entry_point(points[name])
    for module in _backends[name].requires:
        if importlib.util.find_spec(module) is None:
            raise ImportError(f"No module named {module!r}")
    return _backends[name]


def _entry_points() -> dict[str, Any]:
    """By name. Of two with one name, the first on sys.path counts."""
    return {point.name: point for point in reversed(entry_points(ENTRY_POINT_GROUP))}


def _register_entry_point(point: Any) -> None:
    loaded = point.load()
    backend = loaded if isinstance(loaded, Backend) else loaded()
    # Its module may have registered the backend itself as it was imported.
    if point.name not in _backends:
        register_backend(dataclasses.replace(backend, name=point.name), replace=True)


def _try_entry_points() -> None:
    """Only a loaded backend tells whether it has a carrier, and a dump must know before it starts.

    No lock is held, because the imports may wait for another thread that is about to register.
    """
    global _untried
    if sys.meta_path is None:
        return  # Python is shutting down, and imports nothing more.
    again, failures = {}, {}
    for name, point in (_entry_points() if _untried is None else _untried).items():
        try:
            if name not in _backends and name not in _offers:
                _register_entry_point(point)
        except Exception as error:
            if isinstance(error, AttributeError) and _is_being_imported(point.module):
                again[name] = point  # This is a dump that the entry point's own module makes.
            else:
                failures[name] = point, error
    _untried = again
    for name, (point, failure) in failures.items():
        warnings.warn(
            f"cloudpickle_jx cannot import the backend {name!r} from {point.value!r} ({failure!r}), so dumps "
            "go on without it: repair or uninstall the package that registers it",
            RuntimeWarning,
            stacklevel=2,
        )


def _is_being_imported(module: str) -> bool:
    return getattr(getattr(sys.modules.get(module), "__spec__", None), "_initializing", False)
