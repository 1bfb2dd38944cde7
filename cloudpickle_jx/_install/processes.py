"""multiprocessing's way of starting workers, and its messages. Most other libraries build on these."""

from __future__ import annotations

import functools
import importlib
import io
import os
import pickle
import sys
from typing import Any

from cloudpickle_jx._core.standins import call
from cloudpickle_jx._core.unpickler import Unpickler
from cloudpickle_jx._install import registry, start_failure, start_method, worker
from cloudpickle_jx._install.installation import when_runtime_imported
from cloudpickle_jx._install.patches import Patches


class Processes(registry.Host):
    """The host of multiprocessing, or of a package that copies its layout."""

    def __init__(self, package: str) -> None:
        self._package = package

    def install(self, module: Any, patches: Patches) -> None:
        package = self._package
        start_method.replace_fork(package, patches)
        # Every Process copies this dictionary, loky's too, and it is loaded before the target.
        patches.set_item(module.process.current_process()._config, "cloudpickle_jx", worker.Bootstrap())
        patches.when_imported(f"{package}.spawn", functools.partial(self._hook_spawn, patches=patches))
        patches.when_imported(f"{package}.forkserver", functools.partial(_hook_forkserver, patches=patches))
        if package == "multiprocessing":
            _hook_pickler(module.context.reduction, patches)
            when_runtime_imported(patches, functools.partial(_watch_workers, module.process, patches))
        else:
            home = f"{package}.compat" if package == "billiard" else f"{package}.util"
            patches.when_imported(home, functools.partial(_mend_spawn, patches=patches))

    def is_worker(self) -> bool:
        process = sys.modules[f"{self._package}.process"].current_process()
        return process._parent_pid is not None or getattr(process, "_inheriting", False)

    def _hook_spawn(self, spawn: Any, patches: Patches) -> None:
        def get_preparation_data(original: Any, name: str) -> dict[str, Any]:
            # A forkserver asks too, under this name, and loads none of the data.
            is_process = type(name) is str and name != "ignore"
            return worker.with_bootstrap(original(name)) if is_process else original(name)

        patches.wrap(spawn, "get_preparation_data", get_preparation_data)


MULTIPROCESSING, MULTIPROCESS, BILLIARD = map(Processes, ("multiprocessing", "multiprocess", "billiard"))


def _mend_spawn(module: Any, patches: Patches) -> None:
    """multiprocess 0.70.14 and billiard 3.6 cannot spawn on Python 3.11, where a private call changed."""
    if os.name == "posix":
        spawn = importlib.import_module("multiprocessing.util").spawnv_passfds
        patches.wrap(module, "spawnv_passfds", lambda _, path, *rest: spawn(os.fsencode(path), *rest))


def _hook_forkserver(module: Any, patches: Patches) -> None:
    def ensure_running(original: Any, server: Any) -> None:
        # The server would import a script that starts a JVM at top level, and then fork it.
        if not registry.is_fork_safe():
            modules = [name for name in server._preload_modules if name != "__main__"]
            patches.set(server, "_preload_modules", modules)
        original(server)

    patches.wrap(module.ForkServer, "ensure_running", ensure_running)


def _watch_workers(process: Any, patches: Patches) -> None:
    from cloudpickle_jx._install.process_messages import workers_without_runtime

    def start(original: Any, child: Any) -> None:
        if not registry.running_runtimes():
            workers_without_runtime.add(child)
        original(child)

    workers_without_runtime.update(process._children)
    patches.wrap(process.BaseProcess, "start", start)


def _hook_pickler(reduction: Any, patches: Patches) -> None:
    from cloudpickle_jx._install import process_messages

    # The program may have put a subclass of its own in its place.
    stock: Any = next(
        base for base in reduction.ForkingPickler.__mro__ if base.__module__ == reduction.__name__
    )
    stock_dumps, write = stock.dumps.__func__, process_messages.write

    def dumps(cls: type, obj: Any, protocol: int | None = None) -> memoryview:
        return write(obj, protocol).getbuffer() if cls is stock else stock_dumps(cls, obj, protocol)

    def dump(original: Any, obj: Any, file: Any, protocol: int | None = None) -> None:
        is_process = issubclass(type(obj), sys.modules["multiprocessing.process"].BaseProcess)
        if not is_process or reduction.ForkingPickler is not stock:
            return original(obj, file, protocol)
        records = io.BytesIO()
        pickler = process_messages.Pickler(records, pickle.DEFAULT_PROTOCOL if protocol is None else protocol)
        pickler.dump(start_failure.channels_of(obj))
        pickler.dump(obj)
        # As one value, which the child reads before it loads any of it. If it died half-way through
        # a large message, the parent would wait for ever to write the rest.
        original(call(_load_process, records.getvalue()), file, protocol)

    patches.set(stock, "dumps", classmethod(dumps))
    patches.wrap(reduction, "dump", dump)


def _load_process(records: bytes) -> Any:
    load = Unpickler(io.BufferedReader(io.BytesIO(records))).load  # type: ignore[type-var]
    channels = load()
    try:
        return load()
    except Exception as error:
        start_failure.report(error, channels)
