"""The Pool of multiprocessing, and those of multiprocess and joblib, which are like it.

`map` waits for ever for a message that could not be loaded, and Java objects give a load more ways to fail.
"""

from __future__ import annotations

import functools
import io
import pickle
import struct
import sys
import threading
from typing import Any, Callable

from cloudpickle_jx.extend import Patches, failing_task, load_message, write_process_message

#: A message's job and position. They follow the pickle, to be read even if it cannot be.
_ADDRESS = struct.Struct("<qq")

Writer = Callable[[Any], io.BytesIO]


class PoolQueue:
    """Stands for one of a pool's two queues. It depends on no patch, so a pool outlives uninstall()."""

    def __init__(self, queue: Any, write: Writer, loads: Any = pickle.loads) -> None:
        self._queue, self._write, self._loads = queue, write, loads
        # The pool and its workers use these directly.
        self._reader, self._writer = queue._reader, queue._writer
        self._rlock, self._wlock = queue._rlock, queue._wlock

    def pickled(self, message: Any) -> bytes:
        buffer = self._write(message)
        buffer.write(_ADDRESS.pack(-1, -1) if message is None else _ADDRESS.pack(message[0], message[1]))
        return buffer.getvalue()

    def put(self, message: Any) -> None:
        # Before the lock is taken: a Java dump can be slow, and a worker may be killed at any moment.
        data = self.pickled(message)
        if self._wlock is None:
            return self._writer.send_bytes(data)
        with self._wlock:
            self._writer.send_bytes(data)

    def put_task(self, task: Any) -> None:
        data = self.pickled(task)
        # terminate() may have come during a slow Java dump. It waits for this thread, and nothing reads now.
        if task is None or getattr(threading.current_thread(), "_state", None) != "TERMINATE":
            self._writer.send_bytes(data)

    def get(self) -> Any:
        with self._rlock:
            data = self._reader.recv_bytes()
        return load_message(data, lambda error: (*_address(data), *failing_task(error)), self._loads)

    def get_result(self) -> Any:
        data = self._reader.recv_bytes()
        return load_message(data, lambda error: (*_address(data), (False, error)), self._loads)

    def empty(self) -> bool:
        return not self._reader.poll()

    def __reduce__(self) -> tuple[Any, ...]:
        return PoolQueue, (self._queue, self._write, self._loads)


def _address(data: bytes) -> tuple[int, ...]:
    return _ADDRESS.unpack(data[-_ADDRESS.size :])


def _patch(pool_class: type, patches: Patches, wrap: Callable[[Any, bool], PoolQueue]) -> None:
    """`wrap` takes one of the pool's own queues, and whether it is the one for tasks."""

    def set_up_queues(original: Any, pool: Any) -> None:
        original(pool)
        pool._inqueue, pool._outqueue = wrap(pool._inqueue, True), wrap(pool._outqueue, False)
        pool._quick_put, pool._quick_get = pool._inqueue.put_task, pool._outqueue.get_result

    patches.wrap(pool_class, "_setup_queues", set_up_queues)


def patch_multiprocessing(module: Any, patches: Patches) -> None:
    def wrap(queue: Any, is_for_tasks: bool) -> PoolQueue:
        home = "multiprocessing.connection" if is_for_tasks else "multiprocessing.queues"
        return PoolQueue(queue, functools.partial(_write_as_in, home))

    _patch(module.Pool, patches, wrap)


def patch_multiprocess(module: Any, patches: Patches) -> None:
    write = functools.partial(_write_as_in, "multiprocess.queues")
    _patch(module.Pool, patches, lambda queue, is_for_tasks: PoolQueue(queue, write, _load_by_dill))


def patch_joblib(module: Any, patches: Patches) -> None:
    def wrap(queue: Any, is_for_tasks: bool) -> PoolQueue:
        return PoolQueue(queue, functools.partial(write_process_message, reducers=queue._reducers))

    _patch(module.PicklingPool, patches, wrap)


def _write_as_in(module: str, message: Any) -> io.BytesIO:
    """With the pickler that a stock pool would find in that module, which a program may have replaced."""
    pickler = sys.modules[module]._ForkingPickler
    if pickler.__module__ == "multiprocessing.reduction":
        return write_process_message(message)
    buffer = io.BytesIO()
    buffer.write(pickler.dumps(message))
    return buffer


def _load_by_dill(data: bytes) -> Any:
    return sys.modules["multiprocess.queues"]._ForkingPickler.loads(data)
