"""multiprocessing.Pool, whose `map` waits for ever for a message that could not be loaded."""

from __future__ import annotations

import functools
import struct
from multiprocessing.queues import SimpleQueue
from typing import Any

from cloudpickle_jx._core.standins import Reduction, StandIn
from cloudpickle_jx._core.unpickler import loads
from cloudpickle_jx._install.hosts.multiprocessing import Pickled, dumps
from cloudpickle_jx._install.messages import WithFallback, fail, sendable
from cloudpickle_jx._install.patches import Patches

#: A message's job and position. They follow the pickle, to be read even if it cannot be.
_ADDRESS = struct.Struct("<qq")
#: In a worker whose initializer could not be loaded: why not.
_start_error: Exception | None = None


def addressed(data: bytes, message: Any) -> bytes:
    job, position = (-1, -1) if message is None else message[:2]
    return data + _ADDRESS.pack(job, position)


def open_task(data: bytes) -> Any:
    job, position = _ADDRESS.unpack(data[-_ADDRESS.size :])
    if _start_error is not None and job >= 0:
        return job, position, fail, (_start_error,), {}
    try:
        return loads(data)
    except Exception as error:
        return job, position, fail, (sendable(error),), {}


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
        return WithFallback(dumps(self._call), _failing_initializer).__reduce__()


def _failing_initializer(error: Exception) -> Any:
    global _start_error
    _start_error = error
    return lambda: None


def hook(module: Any, patches: Patches) -> None:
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
