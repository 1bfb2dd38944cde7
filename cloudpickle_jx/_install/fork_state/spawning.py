"""Spawns a process where fork was asked for by default, and has it start and end as a forked one does."""

from __future__ import annotations

import atexit
import importlib
import os
import sys
import threading
from typing import Any, NoReturn

from cloudpickle_jx._core.standins import Reduction, StandIn
from cloudpickle_jx._install import registry, worker
from cloudpickle_jx._install.fork_state import reader
from cloudpickle_jx._install.patches import Patches

_lock = threading.RLock()


def spawn(process: Any, package: str) -> Any:
    """Starts the process, and returns its Popen. A pool may still call this after uninstall()."""
    patches, sent = Patches(), _SentProcess(process, package)

    def get_preparation_data(original: Any, name: Any) -> dict[str, Any]:
        if name is not sent:
            return original(name)
        data = {key: value for key, value in original(name).items() if not key.startswith("init_main_from")}
        return worker.with_bootstrap({**data, "name": process._name}, replaces_fork=True)

    # Windows cannot fork, and macOS's system libraries do not survive it.
    can_fork = package == "multiprocessing" and sys.platform == "linux"
    with _lock:
        patches.wrap(
            importlib.import_module(f"{package}.spawn"), "get_preparation_data", get_preparation_data
        )
        try:
            if can_fork and (modules := registry.modules_to_preload(process)):
                from cloudpickle_jx._install.fork_state import template

                if popen := template.fork(sent, modules, patches):
                    return popen
            return sys.modules[f"{package}.context"].SpawnProcess._Popen(sent)
        finally:
            patches.undo()


class _SentProcess(StandIn):
    """Loads as the process, with the state that fork would have given it in place."""

    def __init__(self, process: Any, package: str) -> None:
        self._process, self._package = process, package

    @property
    def _name(self) -> Any:
        """A process's name is all that `get_preparation_data` is told of it."""
        return self

    def __reduce__(self) -> Reduction:
        from cloudpickle_jx._install.fork_state.writer import Writer

        writer = Writer(self._package, self._process)
        written = writer.write()
        popen = sys.modules[f"{self._package}.context"].get_spawning_popen()
        popen.cloudpickle_jx_semaphores = writer.resources.semaphores
        if getattr(popen, "method", None) == "spawn" and os.name == "posix":
            # Spawning refuses a descriptor that is listed twice, as one is after a failed dump.
            popen._fds[:] = dict.fromkeys(popen._fds)
        # As one value, which the worker reads before any of it runs. The parent need not wait for that.
        return _LoadedProcess, (self._package, *written)


class _LoadedProcess:
    def __init__(self, package: str, data: bytes, labels: list[str]) -> None:
        self._package, self._process = package, reader.read(data, labels)

    def _bootstrap(self, *arguments: Any) -> NoReturn:
        """The exit handlers and destructors are the parent's: they may delete files that it still uses."""
        atexit._clear()
        code = self._process._bootstrap(*arguments)
        importlib.import_module(f"{self._package}.util")._exit_function()
        if sys.version_info >= (3, 13):
            atexit._run_exitfuncs()
        os._exit(code)
