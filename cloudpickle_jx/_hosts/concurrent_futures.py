"""ProcessPoolExecutor: a task that cannot be loaded fails its own future, and the pool stays whole."""

from __future__ import annotations

import os
import pickle
import sys
from typing import Any

from cloudpickle_jx.extend import Host, Patches, Reduction, default_context, failing_task, load_message


class Executors(Host):
    def install(self, module: Any, patches: Patches) -> None:
        patches.set(module._CallItem, "__reduce__", _reduce_call)
        patches.wrap(module.ProcessPoolExecutor, "__init__", _set_up)

    def inheritance_reducers(self, module: Any) -> dict[type, Any]:
        return {module.ProcessPoolExecutor: _refuse_executor}


def _set_up(original: Any, executor: Any, *arguments: Any, **options: Any) -> None:
    original(executor, *arguments, **options)
    if hasattr(os, "fork") and executor._mp_context is default_context("multiprocessing", "fork"):
        # As under fork, all workers start with the first task, and so from one state of the parent.
        executor._safe_to_dynamically_spawn_children = False


def _refuse_executor(executor: Any) -> Reduction:
    """A copy would be of no use without the parent's threads, and would hold every waiting task."""
    raise pickle.PicklingError("an executor works only in the process that made it")


def _reduce_call(item: Any) -> Reduction:
    pickler = sys.modules["multiprocessing.queues"]._ForkingPickler
    return _load_call, (item.work_id, bytes(pickler.dumps((item.fn, item.args, item.kwargs))))


def _load_call(work_id: int, data: bytes) -> Any:
    from concurrent.futures.process import _CallItem

    return _CallItem(work_id, *load_message(data, failing_task))
