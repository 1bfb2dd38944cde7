"""multiprocessing's pickler and its way of starting workers. Most other libraries build on these."""

from __future__ import annotations

import collections
import contextlib
import copyreg
import functools
import io
import os
import pickle
import sys
from typing import Any

from cloudpickle_jx._core.standins import Reduction, StandIn, call
from cloudpickle_jx._core.unpickler import Unpickler, loads
from cloudpickle_jx._install import main_script, messages, registry, start_method
from cloudpickle_jx._install.installation import install
from cloudpickle_jx._install.patches import Patches

_CONFIG_KEY = "cloudpickle_jx"
#: How long a worker that could not be loaded waits for its parent's first request.
_REQUEST_WAIT_SECONDS = 2


class ProcessPickler(messages.Pickler):
    _jx_destination = main_script.ProcessDestination


class Pickled:
    """A message that is pickled already."""

    def __init__(self, data: bytes) -> None:
        self.data = data


def dumps(obj: Any, protocol: int | None = None) -> bytes:
    if type(obj) is Pickled:
        return obj.data
    return b"".join(ProcessPickler.chunks_of(obj, pickle.DEFAULT_PROTOCOL if protocol is None else protocol))


class Multiprocessing(registry.Host):
    def install(self, module: Any, patches: Patches) -> None:
        _hook_pickler(module.context, patches)
        start_method.replace_fork("multiprocessing", patches)
        for name, hook in _SUBMODULES.items():
            patches.when_imported(f"multiprocessing.{name}", functools.partial(hook, patches=patches))

    def is_worker(self) -> bool:
        process = sys.modules["multiprocessing.process"]
        return bool(process.parent_process() or getattr(process.current_process(), "_inheriting", False))


def _hook_queues(queues: Any, patches: Patches) -> None:
    def put(original: Any, queue: Any, obj: Any, *arguments: Any, **options: Any) -> None:
        if type(queue) in (queues.Queue, queues.JoinableQueue):
            obj = Pickled(dumps(obj))
        original(queue, obj, *arguments, **options)

    patches.wrap(queues.Queue, "put", put)
    patches.wrap(queues.JoinableQueue, "put", put)


def _hook_pool(module: Any, patches: Patches) -> None:
    from cloudpickle_jx._install import pools

    pools.hook(module, patches)


def _hook_forkserver(module: Any, patches: Patches) -> None:
    def ensure_running(original: Any, server: Any) -> None:
        # The server would import a script that starts a JVM at top level, and then fork it.
        if not registry.is_fork_safe():
            modules = [name for name in server._preload_modules if name != "__main__"]
            patches.set(server, "_preload_modules", modules)
        original(server)

    patches.wrap(module.ForkServer, "ensure_running", ensure_running)


def _hook_pickler(context: Any, patches: Patches) -> None:
    reduction = context.reduction
    stock = reduction.ForkingPickler
    copyreg_table = copyreg.dispatch_table  # type: ignore[attr-defined]
    ProcessPickler.dispatch_table = collections.ChainMap(
        stock._extra_reducers, messages.Pickler.dispatch_table.maps[0], copyreg_table
    )
    patches.set(stock, "dumps", staticmethod(lambda obj, protocol=None: memoryview(dumps(obj, protocol))))
    patches.set(stock, "loads", staticmethod(loads))
    patches.wrap(reduction, "dump", _dump_for_new_process)
    # Every Process copies this dictionary, loky's too, and it is loaded before the target.
    patches.set_item(context.process.current_process()._config, _CONFIG_KEY, Bootstrap())


def _hook_spawn(spawn: Any, patches: Patches) -> None:
    def get_preparation_data(original: Any, name: str) -> dict[str, Any]:
        data = original(name)
        main_script.note_spawn()
        if not registry.is_fork_safe() and main_script.would_run_again():
            data.pop("init_main_from_path", None)
            data.pop("init_main_from_name", None)
        # This is loaded before the script is imported again, and even before sys.path is set.
        home = os.path.dirname(sys.modules["cloudpickle_jx"].__path__[0])
        data[_CONFIG_KEY] = call(
            call(getattr, call(getattr, call(__import__, "sys"), "path"), "append"), home
        )
        data[f"{_CONFIG_KEY} bootstrap"] = Bootstrap()
        return data

    patches.wrap(spawn, "get_preparation_data", get_preparation_data)


class Bootstrap(StandIn):
    """Loading this makes a new worker like its parent."""

    def __reduce__(self) -> Reduction:
        setups = [runtime.worker_setup() for runtime in registry.running_runtimes()]
        return enter_worker, tuple(filter(None, setups))


def enter_worker(*setups: Any) -> Bootstrap:
    install()
    for setup in setups:
        setup()
    return Bootstrap()


def _dump_for_new_process(original: Any, obj: Any, file: Any, protocol: int | None = None) -> None:
    if not isinstance(obj, sys.modules["multiprocessing.process"].BaseProcess):
        return original(obj, file, protocol)
    connection = sys.modules.get("multiprocessing.connection")
    arguments = getattr(obj, "_args", ())
    pipes = [each for each in arguments if connection and isinstance(each, connection._ConnectionBase)]
    # The child reads this whole before it loads any of it. If it died half-way through a large
    # message, the parent would wait for ever to write the rest.
    payload = io.BytesIO()
    pickler = ProcessPickler(payload, pickle.DEFAULT_PROTOCOL if protocol is None else protocol)
    pickler.dump(pipes)
    pickler.dump(obj)
    original(call(load_process, payload.getvalue()), file, protocol)


def load_process(payload: bytes) -> Any:
    unpickler = Unpickler(io.BufferedReader(io.BytesIO(payload)))  # type: ignore[type-var]
    pipes = unpickler.load()
    try:
        return unpickler.load()
    except Exception as error:
        _tell_parent(pipes, messages.sendable(error))
        raise


def _tell_parent(pipes: list[Any], error: Exception) -> None:
    """Makes the parent's next recv raise the cause. It would otherwise see only a closed pipe."""
    from multiprocessing.connection import wait

    if readable := [pipe for pipe in pipes if pipe.readable and pipe.writable]:
        # Exiting before the request is sent would fail the parent's send instead.
        for pipe in wait(readable, _REQUEST_WAIT_SECONDS):
            with contextlib.suppress(OSError, EOFError):
                pipe.recv_bytes()  # type: ignore[union-attr]
    for pipe in pipes:
        with contextlib.suppress(OSError):
            pipe.send(call(messages.fail, error))


_SUBMODULES: dict[str, Any] = {
    "spawn": _hook_spawn,
    "queues": _hook_queues,
    "pool": _hook_pool,
    "forkserver": _hook_forkserver,
}
