"""multiprocessing.Pool, whose `map` waits for ever for a message that could not be loaded."""

from __future__ import annotations

import io
import pickle
import struct
from multiprocessing import connection, queues
from typing import Any

from cloudpickle_jx._install import process_messages
from cloudpickle_jx._install.messages import fail, sendable
from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._install.pool_termination import patch_termination

#: A message's job and position. They follow the pickle, to be read even if it cannot be.
_ADDRESS = struct.Struct("<qq")


def addressed(pickled: io.BytesIO, message: Any) -> bytes:
    pickled.write(_ADDRESS.pack(-1, -1) if message is None else _ADDRESS.pack(message[0], message[1]))
    return pickled.getvalue()


def open_task(data: bytes, loads: Any = pickle.loads) -> Any:
    try:
        return loads(data)
    except Exception as error:
        return *_ADDRESS.unpack(data[-_ADDRESS.size :]), fail, (sendable(error),), {}


def open_result(data: bytes, loads: Any = pickle.loads) -> Any:
    try:
        return loads(data)
    except Exception as error:
        return *_ADDRESS.unpack(data[-_ADDRESS.size :]), (False, error)


class Addressing:
    """For a pool's SimpleQueue. It depends on no patch, so a pool outlives uninstall()."""

    _reader: Any
    _writer: Any
    _rlock: Any
    _wlock: Any
    pickled: Any
    loads: Any

    def put(self, obj: Any) -> None:
        # Before the lock is taken: pickling can be slow, and a worker may be killed at any moment.
        data = self.pickled(obj)
        if self._wlock is None:
            return self._writer.send_bytes(data)
        with self._wlock:
            self._writer.send_bytes(data)

    def get(self) -> Any:
        with self._rlock:
            data = self._reader.recv_bytes()
        return open_task(data, self.loads)


class PoolQueue(Addressing, queues.SimpleQueue):  # type: ignore[type-arg]
    loads = staticmethod(pickle.loads)

    @staticmethod
    def pickled(message: Any, is_task: bool = False) -> bytes:
        # A program may have replaced the pickler in the module that a stock pool uses for this message.
        module: Any = connection if is_task else queues
        if not process_messages.is_replaced(module._ForkingPickler):
            return addressed(process_messages.write(message), message)
        buffer = io.BytesIO()
        buffer.write(module._ForkingPickler.dumps(message))
        return addressed(buffer, message)


def patch(module: Any, patches: Patches) -> None:
    patch_pool(module.Pool, PoolQueue, patches)


def patch_pool(pool_class: type, queue: Any, patches: Patches) -> None:
    def set_up_queues(original: Any, pool: Any) -> None:
        tasks, results = pool._inqueue, pool._outqueue = queue(ctx=pool._ctx), queue(ctx=pool._ctx)
        send, receive = tasks._writer.send_bytes, results._reader.recv_bytes
        pool._quick_put = lambda task: send(queue.pickled(task, is_task=True))
        pool._quick_get = lambda: open_result(receive(), queue.loads)

    patches.wrap(pool_class, "_setup_queues", set_up_queues)
    patch_termination(pool_class, patches)
