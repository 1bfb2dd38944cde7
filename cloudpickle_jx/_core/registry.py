"""Backends by name."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import importlib.util
import sys
import threading
from typing import Any, Callable

from cloudpickle_jx._core.carrier import Carrier
from cloudpickle_jx._core.dump import Dump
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
_offers: dict[str, Callable[[], Any]] = {}
_lock = threading.RLock()

#: By backend name. Read on every dump, so it is a plain dict.
CARRYING: dict[str, type[Carrier]] = {}
#: Each takes a dump, a type and the reducer that the user has registered for it, and chooses one.
PYTHON_RULES: list[Callable[[Dump, type, Reducer | None], Reducer | None]] = []
#: Module names that show a stream to be some backend's own file, with that backend's name.
FOREIGN_MODULES: dict[str, str] = {}


def register_backend(backend: Backend, *, replace: bool = False) -> None:
    """Makes `backend` available by name. A process that loads its streams must register it too."""
    if not isinstance(backend, Backend) or not isinstance(backend.name, str) or not backend.name:
        raise TypeError("register_backend takes a Backend(name, pickler, unpickler) with a name")
    if not (callable(backend.pickler) and callable(backend.unpickler)):
        raise TypeError(f"the pickler and the unpickler of backend {backend.name!r} must be callable")
    with _lock:
        taken = _backends.get(backend.name, backend) != backend or backend.name in _offers
        if taken and not replace:
            raise BackendError(f"another backend is named {backend.name!r}; replace=True replaces it")
        _offers.pop(backend.name, None)
        _backends[backend.name] = backend
        CARRYING.pop(backend.name, None)
        if backend.carrier is not None:
            CARRYING[backend.name] = backend.carrier


def active_carriers() -> tuple[str, ...]:
    """The names of the backends whose carriers take part in a dump that starts now."""
    active: tuple[str, ...] = ()
    for name, carrier in CARRYING.items():
        if carrier.module in sys.modules:
            active += (name,)
    return active


def offer_backend(name: str, load: Callable[[], Any], *, own_files_name: str | None = None) -> None:
    """Registers a backend that is imported only when it is asked for."""
    with _lock:
        if name not in _backends:
            _offers.setdefault(name, load)
        if own_files_name is not None:
            FOREIGN_MODULES[own_files_name] = name


def backends() -> dict[str, Backend]:
    """The backends that can run here, by name."""
    _offer_entry_points()
    available = {}
    for name in sorted({*_backends, *_offers}):
        with contextlib.suppress(Exception):
            available[name] = _resolve(name)
    return available


def find_backend(name: str) -> Backend:
    if name not in _backends and name not in _offers:
        _offer_entry_points()
    if name not in _backends and name not in _offers:
        raise BackendError(f"there is no backend named {name!r}. {_listing()}")
    try:
        return _resolve(name)
    except Exception as error:
        raise BackendError(f"backend {name!r} is not available here ({error}). {_listing()}") from error


def _listing() -> str:
    return f"The backends here are: {', '.join(backends())}"


def _resolve(name: str) -> Backend:
    load = _offers.get(name)
    if load is not None:
        loaded = load()
        backend = loaded if isinstance(loaded, Backend) else loaded()
        register_backend(dataclasses.replace(backend, name=name), replace=True)
    for module in _backends[name].requires:
        if importlib.util.find_spec(module) is None:
            raise ImportError(f"No module named {module!r}")
    return _backends[name]


def _offer_entry_points() -> None:
    # Imported here because it takes longer than all of this package.
    from importlib.metadata import distributions

    for distribution in distributions():
        for point in distribution.entry_points:
            if point.group == ENTRY_POINT_GROUP:
                offer_backend(point.name, functools.partial(_load_entry_point, point))


def _load_entry_point(point: Any) -> Any:
    # Its module may register the backend itself as it is imported.
    offer = _offers.pop(point.name, None)
    try:
        return point.load()
    finally:
        if offer is not None and point.name not in _backends:
            _offers[point.name] = offer
