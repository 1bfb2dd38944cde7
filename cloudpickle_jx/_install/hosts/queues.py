"""Queues and executors, where a message that fails would otherwise be lost without its cause."""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._core.standins import Reduction
from cloudpickle_jx._install.hosts.messages import Guarded, fail
from cloudpickle_jx._install.hosts.multiprocessing import Pickled, dumps
from cloudpickle_jx._install.patches import Patches


def hook_queues(queues: Any, patches: Patches) -> None:
    def put(original: Any, queue: Any, obj: Any, *arguments: Any, **options: Any) -> None:
        # A Queue pickles on a thread of its own, which drops what it cannot. Subclasses have
        # their own ways of dealing with that.
        if type(queue) in (queues.Queue, queues.JoinableQueue):
            obj = Pickled(dumps(obj))
        original(queue, obj, *arguments, **options)

    patches.wrap(queues.Queue, "put", put)
    patches.wrap(queues.JoinableQueue, "put", put)


def hook_executor(module: Any, patches: Patches) -> None:
    """A task that cannot be loaded fails its own future with the cause, and the pool stays whole."""

    def reduce_call(item: Any) -> Reduction:
        parts = item.fn, item.args, item.kwargs
        return _call_item, (item.work_id, Guarded(dumps(parts), _failing_call))

    patches.set(module._CallItem, "__reduce__", reduce_call)


def _failing_call(error: Exception) -> tuple[Any, ...]:
    return fail, (error,), {}


def _call_item(work_id: int, parts: tuple[Any, ...]) -> Any:
    from concurrent.futures.process import _CallItem

    return _CallItem(work_id, *parts)
