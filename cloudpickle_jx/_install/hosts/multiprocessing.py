"""multiprocessing's pickler and its way of starting workers. Most other libraries build on these."""

from __future__ import annotations

import collections
import contextlib
import copyreg
import io
import os
import pickle
import sys
from typing import Any

from cloudpickle_jx._core.standins import Reduction, StandIn, call
from cloudpickle_jx._core.unpickler import Unpickler, loads
from cloudpickle_jx._install.hosts import install, main_script, messages, start_method
from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._jvm.process import fork, settings

_CONFIG_KEY = "cloudpickle_jx"
#: How long a worker that could not be loaded waits for its parent's first request.
_REQUEST_WAIT_SECONDS = 2


class ProcessPickler(messages.Pickler):
    _jx_dump_class = main_script.ProcessDump


class Pickled:
    """A message that is pickled already."""

    def __init__(self, data: bytes) -> None:
        self.data = data


def dumps(obj: Any, protocol: int | None = None) -> bytes:
    if type(obj) is Pickled:
        return obj.data
    return b"".join(ProcessPickler.chunks_of(obj, pickle.DEFAULT_PROTOCOL if protocol is None else protocol))


def hook(context: Any, patches: Patches) -> None:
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
    start_method.watch_choice(context, patches)


def hook_spawn(spawn: Any, patches: Patches) -> None:
    def get_preparation_data(original: Any, name: str) -> dict[str, Any]:
        data = original(name)
        main_script.note_spawn()
        if fork.is_running() and main_script.would_run_again():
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
        described = None
        if fork.is_usable():
            from cloudpickle_jx._jvm.process import description

            described = description.for_workers()
        return enter_worker, (tuple(settings.configured()), described)


def enter_worker(configured: tuple[Any, ...], description: str | None) -> Bootstrap:
    if settings.configured() == settings.Settings():
        settings.restore(settings.Settings(*configured))
    install()
    if description is not None:
        from cloudpickle_jx._jvm.process.on_demand import start_on_demand

        start_on_demand(description)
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
