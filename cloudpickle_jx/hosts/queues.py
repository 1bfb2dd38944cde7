"""Queues, pools and executors, where a message that fails would otherwise be lost without a word."""

from __future__ import annotations

import functools
import struct
from multiprocessing.queues import SimpleQueue
from typing import Any

from ..patches import Patches
from ..standins import Reduction, StandIn
from ..unpickler import loads
from .messages import Guarded, fail, sendable
from .multiprocessing import Pickled, dumps

#: A pool message's job and position. They follow the pickle, to be read even if it cannot be.
_ADDRESS = struct.Struct("<qq")


def hook_queues(queues: Any, patches: Patches) -> None:
    def put(original: Any, queue: Any, obj: Any, *arguments: Any, **options: Any) -> None:
        # A Queue pickles on a thread of its own, which drops what it cannot. Subclasses have
        # their own ways of dealing with that.
        if type(queue) in (queues.Queue, queues.JoinableQueue):
            obj = Pickled(dumps(obj))
        original(queue, obj, *arguments, **options)

    patches.wrap(queues.Queue, "put", put)
    patches.wrap(queues.JoinableQueue, "put", put)


def addressed(data: bytes, message: Any) -> bytes:
    job, position = (-1, -1) if message is None else message[:2]
    return data + _ADDRESS.pack(job, position)


def open_task(data: bytes) -> Any:
    try:
        return loads(data)
    except Exception as error:
        return (*_ADDRESS.unpack(data[-_ADDRESS.size :]), fail, (sendable(error),), {})


def open_result(data: bytes) -> Any:
    try:
        return loads(data)
    except Exception as error:
        return (*_ADDRESS.unpack(data[-_ADDRESS.size :]), (False, error))


class PoolQueue(SimpleQueue):  # type: ignore[type-arg]
    _reader: Any
    _rlock: Any

    def put(self, obj: Any) -> None:
        super().put(Pickled(addressed(dumps(obj), obj)))

    def get(self) -> Any:
        with self._rlock:
            data = self._reader.recv_bytes()
        return open_task(data)


class _Initializer(StandIn):
    """A worker that dies as it starts is replaced for ever. This one lives, and fails each task."""

    def __init__(self, function: Any, arguments: Any) -> None:
        self._call = functools.partial(function, *arguments)

    def __call__(self, *ignored: Any) -> Any:
        return self._call()

    def __reduce__(self) -> Reduction:
        return Guarded(dumps(self._call), _failing_initializer).__reduce__()


def _failing_initializer(error: Exception) -> Any:
    def fail_every_task() -> None:
        def open_as_failure(data: bytes) -> Any:
            job, position = _ADDRESS.unpack(data[-_ADDRESS.size :])
            return None if job < 0 else (job, position, fail, (error,), {})

        globals()["open_task"] = open_as_failure

    return fail_every_task


def hook_pool(module: Any, patches: Patches) -> None:
    def set_up_queues(original: Any, pool: Any) -> None:
        tasks, results = pool._inqueue, pool._outqueue = PoolQueue(ctx=pool._ctx), PoolQueue(ctx=pool._ctx)
        send, receive = tasks._writer.send_bytes, results._reader.recv_bytes  # type: ignore[attr-defined]
        pool._quick_put = lambda task: send(addressed(dumps(task), task))
        pool._quick_get = lambda: open_result(receive())

    def start_workers(original: Any, pool: Any) -> Any:
        if pool._initializer is not None and isinstance(pool._inqueue, PoolQueue):
            pool._initializer, pool._initargs = _Initializer(pool._initializer, pool._initargs), ()
        return original(pool)

    patches.wrap(module.Pool, "_setup_queues", set_up_queues)
    patches.wrap(module.Pool, "_repopulate_pool", start_workers)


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
