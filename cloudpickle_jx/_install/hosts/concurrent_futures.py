"""ProcessPoolExecutor: a task that cannot be loaded fails its own future, and the pool stays whole."""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._core.standins import Reduction
from cloudpickle_jx._install.hosts.multiprocessing import dumps
from cloudpickle_jx._install.messages import WithFallback, fail
from cloudpickle_jx._install.patches import Patches


def hook(module: Any, patches: Patches) -> None:
    def reduce_call(item: Any) -> Reduction:
        parts = item.fn, item.args, item.kwargs
        return _call_item, (item.work_id, WithFallback(dumps(parts), _failing_call))

    patches.set(module._CallItem, "__reduce__", reduce_call)


def _failing_call(error: Exception) -> tuple[Any, ...]:
    return fail, (error,), {}


def _call_item(work_id: int, parts: tuple[Any, ...]) -> Any:
    from concurrent.futures.process import _CallItem

    return _CallItem(work_id, *parts)
