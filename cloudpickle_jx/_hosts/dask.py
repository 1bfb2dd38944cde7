"""Dask's distributed protocol."""

from __future__ import annotations

import functools
import pickle
import sys
from types import SimpleNamespace
from typing import Any

import cloudpickle

from cloudpickle_jx import loads
from cloudpickle_jx.extend import (
    Host,
    Patches,
    dumps_message,
    failing_task,
    leaves,
    load_message,
    running_runtimes,
)

_PLAIN = (type(None), bool, int, float, str, bytes, bytearray, memoryview)


class Distributed(Host):
    def install(self, module: Any, patches: Patches) -> None:
        # Plain pickle would carry Java objects, but not tell a worker which JVM a mere function needs.
        # Dask's dumps is imported by name all over, so what it calls is replaced instead.
        pickling = sys.modules[f"{module.__name__}.pickle"]
        patches.set(pickling, "pickle", SimpleNamespace(**{**vars(pickle), "dumps": _dumps, "loads": loads}))
        patches.set(pickling, "cloudpickle", SimpleNamespace(**{**vars(cloudpickle), "dumps": _dumps}))
        _fail_unloadable_tasks(sys.modules[f"{module.__name__}.core"], pickling, patches)
        _keep_containers_whole(module, patches)

    def is_worker(self) -> bool:
        return bool(getattr(getattr(sys.modules["distributed"], "Worker", None), "_instances", ()))


def _dumps(obj: Any, protocol: int | None = None, buffer_callback: Any = None, **ignored: Any) -> bytes:
    return dumps_message(obj, protocol, buffer_callback)


def _fail_unloadable_tasks(core: Any, pickling: Any, patches: Patches) -> None:
    """A worker that cannot load a task would die, and leave the client waiting."""

    def load_task(data: Any, **options: Any) -> Any:
        return load_message(data, _failing_task, functools.partial(pickling.loads, **options))

    patches.set(core, "pickle", SimpleNamespace(**{**vars(pickling), "loads": load_task}))


def _failing_task(error: Exception) -> Any:
    distributed = sys.modules["distributed"]
    if distributed.Scheduler._instances or not distributed.Worker._instances:
        raise error
    task = function, arguments, _ = failing_task(error)
    # In Dask 2024.8 a task is still such a tuple.
    specification = sys.modules.get("dask._task_spec")
    return (
        specification.Task("unloadable", functools.partial(function, *arguments)) if specification else task
    )


def _keep_containers_whole(package: Any, patches: Patches) -> None:
    serializing = sys.modules[f"{package.__name__}.serialize"]

    def must_stay_whole(value: Any) -> bool:
        """Dask sends a container's items apart, which would split what they share in Java."""
        if type(value) not in (list, tuple, set, dict) or not running_runtimes():
            return False
        opaque = 0
        for leaf in leaves(value):
            if isinstance(leaf, (serializing.Serialize, serializing.Serialized, serializing.ToPickle)):
                return False
            opaque += type(leaf) not in _PLAIN and not serializing.check_dask_serializable(leaf)
        return opaque > 1

    def serialize(original: Any, x: Any, serializers: Any = None, *arguments: Any, **options: Any) -> Any:
        if (serializers is None or "pickle" in serializers) and must_stay_whole(x):
            return original(x, ["pickle"], *arguments[:2], **{**options, "iterate_collection": False})
        return original(x, serializers, *arguments, **options)

    patches.wrap(serializing, "serialize", serialize)
    patches.set(package, "serialize", serializing.serialize)
