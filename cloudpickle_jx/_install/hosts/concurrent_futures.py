"""ProcessPoolExecutor: a task that cannot be loaded fails its own future, and the pool stays whole."""

from __future__ import annotations

import pickle
import sys
from typing import Any

from cloudpickle_jx._core.standins import Reduction
from cloudpickle_jx._install import process_messages, start_method
from cloudpickle_jx._install.messages import fail, sendable
from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._install.registry import Host


def _hook(module: Any, patches: Patches) -> None:
    def reduce_call(item: Any) -> Reduction:
        pickler = sys.modules["multiprocessing.queues"]._ForkingPickler
        return _load_call, (item.work_id, bytes(pickler.dumps((item.fn, item.args, item.kwargs))))

    def set_up(original: Any, executor: Any, *arguments: Any, **options: Any) -> None:
        original(executor, *arguments, **options)
        if executor._mp_context is start_method.default_context("multiprocessing"):
            # As under fork, all workers start with the first task, and so from one state of the parent.
            executor._safe_to_dynamically_spawn_children = False

    process_messages.note_plain(module._CallItem, _load_call)
    patches.set(module._CallItem, "__reduce__", reduce_call)
    patches.wrap(module.ProcessPoolExecutor, "__init__", set_up)


class Executors(Host):
    def install(self, module: Any, patches: Patches) -> None:
        _hook(module, patches)

    def inheritance_reducers(self, module: Any) -> dict[type, Any]:
        return {module.ProcessPoolExecutor: _refuse_executor}


def _refuse_executor(executor: Any) -> Reduction:
    """A copy would be of no use without the parent's threads, and would hold every waiting task."""
    raise pickle.PicklingError("an executor works only in the process that made it")


def _load_call(work_id: int, data: bytes) -> Any:
    from concurrent.futures.process import _CallItem

    try:
        return _CallItem(work_id, *pickle.loads(data))
    except Exception as error:
        return _CallItem(work_id, fail, (sendable(error),), {})
