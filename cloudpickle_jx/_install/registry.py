"""Hosts and runtimes: the libraries that install() has something to do about."""

from __future__ import annotations

import contextlib
import contextvars
import functools
import importlib
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any, Callable, Union

from cloudpickle_jx._core.entry_points import entry_points
from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx.errors import printable

#: An entry point's name is the module to wait for, and its value is what `register_host` takes.
ENTRY_POINT_GROUP = "cloudpickle_jx.hosts"


class Host:
    """What install() does about one library, such as an engine that runs workers."""

    def install(self, module: ModuleType, patches: Patches) -> None:
        """Called once install() is in force and the module is imported. uninstall() undoes `patches`.

        If it raises, `patches` is undone at once, and the user gets a warning and goes on.
        """

    def fall_back(self, module: ModuleType, patches: Patches) -> None:
        """Called if `install` has failed. It makes the library refuse what it would now get wrong."""

    def is_worker(self) -> bool:
        """Whether the library runs this process on behalf of another."""
        return False

    def worker_setup(self) -> Callable[[], Any] | None:
        """Asked in the parent for each new worker, which calls the result before any of the user's code.

        A Runtime is asked only while it runs. If the call returns a function, the worker calls that once
        it has imported the program.
        """
        return None

    def inherited_states(self, module: Any) -> Iterable[Callable[[], Any]]:
        """For a worker that is spawned in the place of fork: calls that set the library up as it is here.

        One that cannot be pickled is left out. A Runtime's come before the program's globals, others' after.
        """
        return ()

    def inheritance_reducers(self, module: Any) -> Mapping[type, Callable[[Any], Any]]:
        """For such a worker: reducers, by exact type, for objects that pickle copies unlike fork."""
        return {}

    def modules_to_preload(self, process: Any) -> Iterable[str]:
        """For such a worker, if it starts often: large modules to import once, and fork it from."""
        return ()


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

    def keeping_signal_handlers(self, call: Callable[[], Any]) -> Any:
        """Makes a call that may replace the signal handlers on which the runtime depends.

        By default those of SIGSEGV, SIGBUS, SIGFPE and SIGILL are put back afterwards, as a JVM needs.
        """
        from cloudpickle_jx._install.signals import keeping_handlers

        return keeping_handlers(call)


HostSource = Union[Host, Callable[[Any, Patches], Any], str]


class Entry:
    """A host, and the module that it waits for."""

    def __init__(self, module: str, source: HostSource) -> None:
        self.module, self.source = module, source
        self._host: Host | None = None
        #: Unknown until the host has been imported.
        self.is_runtime: bool | None = None

    @property
    def host(self) -> Host:
        """One that cannot be imported is replaced by one that does nothing."""
        if self._host is None:
            host = Host()
            with self.warning_of_failure():
                host = _as_host(self.source)
            self._host, self.is_runtime = host, isinstance(host, Runtime)
        return self._host

    @contextlib.contextmanager
    def warning_of_failure(self) -> Iterator[None]:
        """Hosts lean on their libraries' private names, and the program may not need this one at all."""
        try:
            yield
        except Exception as error:
            library = self.module.partition(".")[0]
            if library not in _failed_libraries:
                _failed_libraries.add(library)
                message = (
                    f"cloudpickle_jx cannot adapt {library} {_version_of(library)}, which may fail with Java "
                    f"objects or beside a JVM. Its host {self.source!r} raised {error!r}"
                )
                warnings.warn(printable(message), RuntimeWarning, stacklevel=1)


def _as_host(source: Any) -> Host:
    if isinstance(source, str):
        file, _, path = source.partition(":")
        source = functools.reduce(getattr, path.split("."), importlib.import_module(file))
    if isinstance(source, type) and issubclass(source, Host):
        source = source()
    return source if isinstance(source, Host) else type("Host", (Host,), {"install": staticmethod(source)})()


def _version_of(library: str) -> str:
    from importlib import metadata

    try:
        # Its `__version__` may not be set until the end of the import that is under way.
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return str(getattr(sys.modules.get(library), "__version__", "(version unknown)"))


ENTRIES = [
    Entry(module, f"cloudpickle_jx.{host}")
    for module, host in importlib.import_module("cloudpickle_jx._hosts").HOSTS
]
#: Called with each entry that is registered from now on.
LISTENERS: list[Callable[[Entry], Any]] = []
_failed_libraries: set[str] = set()
#: Set in a process that is known to be a worker, whatever its engine's host can tell.
is_declared_worker = False
#: False during the load of something that is not worth starting a runtime for.
is_worth_a_runtime = contextvars.ContextVar("is_worth_a_runtime", default=True)


def register_host(module: str, host: HostSource) -> None:
    """Has install() call on `host` once `module` is imported.

    `host` is a Host or Runtime (or its class), a function with the arguments of `Host.install`, or
    the name of either as "package.module:attribute", whose module must not import `module` at its top.
    """
    if not isinstance(module, str) or not (isinstance(host, (Host, str)) or callable(host)):
        raise TypeError("register_host takes a module's name, and a Host, a function or the name of either")
    if not any(entry.module == module and entry.source == host for entry in ENTRIES):
        entry = Entry(module, host)
        ENTRIES.append(entry)
        for listener in LISTENERS:
            listener(entry)


@functools.cache
def register_entry_points() -> None:
    for point in entry_points(ENTRY_POINT_GROUP):
        register_host(point.name, f"{point.module}:{point.attr}")


def named_entries() -> list[tuple[str, str]]:
    """The hosts that were registered by name. A worker takes its parent's."""
    return [(entry.module, entry.source) for entry in ENTRIES if isinstance(entry.source, str)]


def _present() -> list[Host]:
    return [entry.host for entry in ENTRIES if sys.modules.get(entry.module) is not None]


def _ask_each(question: Callable[[Host, Any], Any]) -> list[Any]:
    """The answers of the hosts whose modules are imported, except of those that fail.

    A runtime's failure is raised: a worker that lacked its state would give wrong results.
    """
    answers = []
    for entry in list(ENTRIES):
        if (module := sys.modules.get(entry.module)) is not None:
            with contextlib.nullcontext() if isinstance(entry.host, Runtime) else entry.warning_of_failure():
                answers.append(question(entry.host, module))
    return answers


def is_worker() -> bool:
    """Whether some engine runs this process on behalf of another."""
    return is_declared_worker or any(_ask_each(lambda host, module: host.is_worker()))


def worker_setups() -> list[Callable[[], Any]]:
    hosts = [host for host in _present() if not isinstance(host, Runtime) or host.is_running()]
    return [setup for host in hosts if (setup := host.worker_setup()) is not None]


def inherited_states(of_runtimes: bool) -> Iterator[Callable[[], Any]]:
    def ask(host: Host, module: Any) -> list[Callable[[], Any]]:
        return list(host.inherited_states(module)) if isinstance(host, Runtime) == of_runtimes else []

    for states in _ask_each(ask):
        yield from states


def inheritance_reducers() -> dict[type, Callable[[Any], Any]]:
    tables = _ask_each(lambda host, module: host.inheritance_reducers(module))
    return {cls: reducer for table in tables for cls, reducer in table.items()}


def modules_to_preload(process: Any) -> tuple[str, ...]:
    return tuple(module for host in _present() for module in host.modules_to_preload(process))


def runtime_entries() -> list[Entry]:
    """Those of the runtimes whose modules are imported."""
    present = [entry for entry in ENTRIES if entry.is_runtime is not False and sys.modules.get(entry.module)]
    return [entry for entry in present if isinstance(entry.host, Runtime)]


def may_start_runtime() -> bool:
    """False while an exception's cause is being loaded, which is not worth starting a runtime for."""
    return is_worth_a_runtime.get()


def running_runtimes(or_imported: bool = False) -> list[Runtime]:
    """The runtimes that have been started in this process or, with `or_imported`, that may yet be."""
    runtimes: list[Any] = [entry.host for entry in runtime_entries()]
    return [runtime for runtime in runtimes if or_imported or runtime.is_running()]


def is_fork_safe() -> bool:
    """Whether a child that was forked now could use every runtime that runs here."""
    return all(runtime.survives_fork() for runtime in running_runtimes())


def keeping_signal_handlers(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """Calls a function that may replace signal handlers, and leaves each runtime its own."""
    call = functools.partial(function, *arguments, **options)
    for runtime in running_runtimes():
        call = functools.partial(runtime.keeping_signal_handlers, call)
    return call()
