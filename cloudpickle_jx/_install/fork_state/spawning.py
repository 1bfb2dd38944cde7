"""Spawns a process where fork was asked for by default, and has it start and end as a forked one does."""

from __future__ import annotations

import atexit
import importlib
import io
import os
import sys
import threading
from typing import Any, Callable, NoReturn

from cloudpickle_jx._core.standins import Reduction, StandIn
from cloudpickle_jx._install import registry, start_failure, worker
from cloudpickle_jx._install.fork_state import reader
from cloudpickle_jx._install.fork_state.records import Records
from cloudpickle_jx._install.patches import Patches

_lock = threading.RLock()


class HeirName(str):
    """A process's name, which is all that `get_preparation_data` is told of the process."""


def spawn(process: Any, package: str) -> Any:
    """Starts the process, and returns its Popen. A pool may still call this after uninstall()."""

    def get_preparation_data(original: Any, name: str) -> dict[str, Any]:
        data = original(name)
        if type(name) is HeirName:
            data = {key: value for key, value in data.items() if not key.startswith("init_main_from")}
            data["name"] = str(name)
            return worker.with_bootstrap(data, replaces_fork=True)
        return data

    patches, spawned = Patches(), sys.modules[f"{package}.context"].SpawnProcess
    with _lock:
        patches.wrap(
            importlib.import_module(f"{package}.spawn"), "get_preparation_data", get_preparation_data
        )
        try:
            return _fork_template(process, package, patches) or spawned._Popen(_Heir(process, package))
        finally:
            patches.undo()


def _fork_template(process: Any, package: str, patches: Patches) -> Any:
    # Windows cannot fork, and macOS's system libraries do not survive it.
    can_fork = package == "multiprocessing" and sys.platform == "linux"
    modules = registry.modules_to_preload(process) if can_fork else ()
    if not modules:
        return None
    from cloudpickle_jx._install.fork_state import template

    return template.fork(_Heir(process, package, template.detachment), modules, patches)


class _Heir(StandIn):
    """Loads as the process, with all that it inherits in place."""

    def __init__(self, process: Any, package: str, detachment: Callable[[], Any] | None = None) -> None:
        self._process, self._package, self._detachment = process, package, detachment
        self._name = HeirName(process._name)

    def __reduce__(self) -> Reduction:
        from cloudpickle_jx._install.fork_state.writer import Writer

        records = io.BytesIO()
        writer = Writer(records, self._package)
        writer.dump(start_failure.channels_of(self._process))
        writer.write(self._process)
        popen = sys.modules[f"{self._package}.context"].get_spawning_popen()
        if self._detachment is None and os.name == "posix":
            # Spawning refuses a descriptor that is listed twice, as one is after a failed dump.
            popen._fds[:] = dict.fromkeys(popen._fds)
        popen.cloudpickle_jx_semaphores = writer.resources.semaphores
        # The writer is freed only by a later collection, and would hold its file until then.
        with records:
            data = records.getvalue()
        # As one value, which the worker reads before any of it runs. The parent need not wait for that.
        return _Loaded, ([data], self._package, self._detachment and self._detachment())


class _Loaded:
    def __init__(self, data: list[bytes], package: str, detached: None) -> None:
        self._package = package
        records = Records(data.pop())
        channels, _ = records.load("")
        first_folder = sys.modules[f"{package}.process"].ORIGINAL_DIR
        try:
            self._process = reader.read(records, first_folder, worker.finish_setup)
            start_failure.watch_initializer(self._process, channels)
        except Exception as error:
            start_failure.report(error, channels)

    def _bootstrap(self, *arguments: Any) -> NoReturn:
        """The exit handlers and destructors are the parent's: they may delete files that it still uses."""
        atexit._clear()
        code = self._process._bootstrap(*arguments)
        importlib.import_module(f"{self._package}.util")._exit_function()
        if sys.version_info >= (3, 13):
            atexit._run_exitfuncs()
        os._exit(code)
