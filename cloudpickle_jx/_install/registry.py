"""Hosts and runtimes: the libraries that install() has something to do about."""

from __future__ import annotations

import functools
import importlib
import sys
from types import ModuleType
from typing import Any, Callable, Union

from cloudpickle_jx._install.patches import Patches

#: An entry point's name is the module to wait for, and its value is what `register_host` takes.
ENTRY_POINT_GROUP = "cloudpickle_jx.hosts"


class Host:
    """What install() does about one library, such as an engine that runs workers."""

    def install(self, module: ModuleType, patches: Patches) -> None:
        """Called once install() is in force and the module is imported. uninstall() undoes `patches`."""

    def is_worker(self) -> bool:
        """Whether the library runs this process on behalf of another."""
        return False


class Runtime(Host):
    """The host of a library that keeps objects outside Python's heap, as JPype does."""

    def is_running(self) -> bool:
        """Whether the runtime has been started in this process."""
        return True

    def survives_fork(self) -> bool:
        """If not, and while it runs, workers that would be forked by default are spawned instead."""
        return True

    def owns(self, obj: Any) -> bool:
        """Whether this is one of the runtime's objects."""
        return False

    def worker_setup(self) -> Callable[[], Any] | None:
        """Asked in the parent for each new worker, which calls the result before any of the user's code.

        The result is pickled for that child process alone, and never stored.
        """
        return None

    def keeping_signal_handlers(self, call: Callable[[], Any]) -> Any:
        """Makes a call that may replace the signal handlers on which the runtime depends."""
        return call()


class _Function(Host):
    def __init__(self, function: Callable[[Any, Patches], Any]) -> None:
        self._function = function

    def install(self, module: ModuleType, patches: Patches) -> None:
        self._function(module, patches)


HostSource = Union[Host, Callable[[Any, Patches], Any], str]


class Entry:
    """A host, and the module that it waits for."""

    def __init__(self, module: str, source: HostSource) -> None:
        self.module, self.source = module, source
        self._host: Host | None = None

    @property
    def host(self) -> Host:
        if self._host is None:
            found: Any = self.source
            if isinstance(found, str):
                file, _, path = found.partition(":")
                found = functools.reduce(getattr, path.split("."), importlib.import_module(file))
            if isinstance(found, type) and issubclass(found, Host):
                found = found()
            self._host = found if isinstance(found, Host) else _Function(found)
        return self._host


ENTRIES: list[Entry] = []
#: Called with each entry that is registered from now on.
LISTENERS: list[Callable[[Entry], Any]] = []


def register_host(module: str, host: HostSource) -> None:
    """Has install() call on `host` once `module` is imported.

    `host` is a Host or Runtime (or its class), a function with the arguments of `Host.install`, or
    the name of either as "package.module:attribute", which is imported only when `module` has been.
    """
    if not any(entry.module == module and entry.source == host for entry in ENTRIES):
        entry = Entry(module, host)
        ENTRIES.append(entry)
        for listener in LISTENERS:
            listener(entry)


@functools.cache
def register_entry_points() -> None:
    from importlib.metadata import distributions

    for distribution in distributions():
        for point in distribution.entry_points:
            if point.group == ENTRY_POINT_GROUP:
                register_host(point.name, point.value)


def _present() -> list[Host]:
    return [entry.host for entry in ENTRIES if sys.modules.get(entry.module) is not None]


def is_worker() -> bool:
    """Whether some engine runs this process on behalf of another."""
    return any(host.is_worker() for host in _present())


def running_runtimes() -> list[Runtime]:
    return [host for host in _present() if isinstance(host, Runtime) and host.is_running()]


def is_fork_safe() -> bool:
    """Whether a child that was forked now could use every runtime that runs here."""
    return all(runtime.survives_fork() for runtime in running_runtimes())


def keeping_signal_handlers(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """Calls a function that may replace signal handlers, and leaves each runtime its own."""
    call = functools.partial(function, *arguments, **options)
    for runtime in running_runtimes():
        call = functools.partial(runtime.keeping_signal_handlers, call)
    return call()
