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
from cloudpickle_jx._core.entry_points import entry_points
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


#: The backends that ship and have not been imported, each as "module:attribute".
OFFERS: dict[str, str] = {}
#: Those of them that have a carrier, each with the module whose import makes it needed.
AWAITED: dict[str, str] = {}
#: Those that only bring a carrier, and are of no use to ask for.
UNLISTED: set[str] = set()

_backends: dict[str, Backend] = {}
#: By backend name. Dumps read it without the lock, so it is replaced and never changed.
_carriers: dict[str, type[Carrier]] = {}
_lock = threading.RLock()
#: By backend name: the installed entry points that no dump has tried yet. None before the first dump.
_untried: dict[str, Any] | None = None


def register_backend(backend: Backend, *, replace: bool = False) -> None:
    """Makes `backend` available by name. A process that loads its streams must register it too."""
    global _carriers
    if not isinstance(backend, Backend) or not isinstance(backend.name, str) or not backend.name:
        raise TypeError("register_backend takes a Backend(name, pickler, unpickler) with a name")
    name, carrier = backend.name, backend.carrier
    if not (callable(backend.pickler) and callable(backend.unpickler)):
        raise TypeError(f"the pickler and the unpickler of backend {name!r} must be callable")
    if isinstance(backend.requires, str):
        raise TypeError(f"`requires` of backend {name!r} must be a tuple of module names")
    if carrier and not (isinstance(carrier, type) and issubclass(carrier, Carrier) and carrier.module):
        raise TypeError(f"the carrier of backend {name!r} must be a subclass of Carrier with a `module`")
    with _lock:
        if (_backends.get(name, backend) != backend or name in OFFERS) and not replace:
            raise BackendError(f"another backend is named {name!r}; replace=True replaces it")
        _backends[name] = backend
        _carriers = {name: each.carrier for name, each in _backends.items() if each.carrier is not None}
        OFFERS.pop(name, None)


def active_carriers() -> Mapping[str, type[Carrier]]:
    """By backend name: the carriers that take part in a dump which starts now."""
    if _untried or _untried is None:
        _try_entry_points()
    for name, module in AWAITED.items():
        if module in sys.modules and name in OFFERS:
            _import_backend(name, {})
    return _carriers and {name: kind for name, kind in _carriers.items() if kind.module in sys.modules}


def backends() -> dict[str, Backend]:
    """The backends that can run here, by name. One whose entry point fails to import is warned of, once."""
    active_carriers()
    points, available = _entry_points(), {}
    for name in sorted({*_backends, *OFFERS, *points} - UNLISTED):
        with contextlib.suppress(Exception):
            available[name] = _available(name, points)
    return available


def find_backend(name: str) -> Backend:
    is_known = name in OFFERS or name in _backends
    points = {} if is_known else _entry_points()
    if not is_known and name not in points:
        raise BackendError(f"there is no backend named {name!r}. {_listing()}")
    try:
        return _available(name, points)
    except Exception as error:
        raise BackendError(f"backend {name!r} is not available here ({error}). {_listing()}") from error


def _listing() -> str:
    return f"The backends here are: {', '.join(backends())}"


def _available(name: str, points: Mapping[str, Any]) -> Backend:
    _import_backend(name, points)
    for module in _backends[name].requires:
        if importlib.util.find_spec(module) is None:
            raise ImportError(f"No module named {module!r}")
    return _backends[name]


def _import_backend(name: str, points: Mapping[str, Any]) -> None:
    """Registers the backend of this name that ships or has an entry point, unless there is one already."""
    if (home := OFFERS.get(name)) is not None:
        module, _, attribute = home.partition(":")
        register_backend(getattr(importlib.import_module(module), attribute), replace=True)
    elif name not in _backends:
        loaded = points[name].load()
        backend = loaded if isinstance(loaded, Backend) else loaded()
        if name not in _backends:  # Its module may have registered it as it was imported.
            register_backend(dataclasses.replace(backend, name=name), replace=True)


def _entry_points() -> dict[str, Any]:
    """By name. Of two with one name, the first on sys.path counts."""
    return {point.name: point for point in reversed(entry_points(ENTRY_POINT_GROUP))}


def _try_entry_points() -> None:
    """Only a loaded backend tells whether it has a carrier, and a dump must know before it starts.

    No lock is held, because the imports may wait for another thread that is about to register.
    """
    global _untried
    if sys.meta_path is None:
        return  # Python is shutting down, and imports nothing more.
    points, again, reports = _entry_points() if _untried is None else _untried, {}, []
    for name, point in points.items():
        try:
            _import_backend(name, points)
        except Exception as error:
            spec = getattr(sys.modules.get(point.module), "__spec__", None)
            if isinstance(error, AttributeError) and getattr(spec, "_initializing", False):
                again[name] = point  # This is a dump that the entry point's own module makes.
            else:
                reports.append(f"cannot import the backend {name!r} from {point.value!r} ({error!r})")
    _untried = again
    for report in reports:
        advice = "so dumps go on without it: repair or uninstall the package that registers it"
        warnings.warn(f"cloudpickle_jx {report}, {advice}", RuntimeWarning, stacklevel=2)
