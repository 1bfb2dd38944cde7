"""multiprocessing.Pool, whose `map` waits for ever for a message that could not be loaded."""

from __future__ import annotations

import io
import struct
from multiprocessing import connection, queues
from pickle import loads
from typing import Any

from cloudpickle_jx._install import process_messages
from cloudpickle_jx._install.messages import fail, sendable
from cloudpickle_jx._install.patches import Patches

#: A message's job and position. They follow the pickle, to be read even if it cannot be.
_ADDRESS = struct.Struct("<qq")


def addressed(pickled: io.BytesIO, message: Any) -> bytes:
    pickled.write(_ADDRESS.pack(-1, -1) if message is None else _ADDRESS.pack(message[0], message[1]))
    return pickled.getvalue()


def open_task(data: bytes) -> Any:
    try:
        return loads(data)
    except Exception as error:
        return *_ADDRESS.unpack(data[-_ADDRESS.size :]), fail, (sendable(error),), {}


def open_result(data: bytes) -> Any:
    try:
        return loads(data)
    except Exception as error:
        return *_ADDRESS.unpack(data[-_ADDRESS.size :]), (False, error)


def _pickled(message: Any, module: Any) -> bytes:
    """`module` is the one whose ForkingPickler a stock pool would use for this message."""
    if not process_messages.is_replaced(module._ForkingPickler):
        return addressed(process_messages.write(message), message)
    buffer = io.BytesIO()
    buffer.write(module._ForkingPickler.dumps(message))
    return addressed(buffer, message)


class PoolQueue(queues.SimpleQueue):  # type: ignore[type-arg]
    """It depends on no patch, so a pool outlives uninstall()."""

    _reader: Any
    _writer: Any
    _rlock: Any
    _wlock: Any

    def put(self, obj: Any) -> None:
        data = _pickled(obj, queues)
        if self._wlock is None:
            return self._writer.send_bytes(data)
        with self._wlock:
            self._writer.send_bytes(data)

    def get(self) -> Any:
        with self._rlock:
            data = self._reader.recv_bytes()
        return open_task(data)


def patch(module: Any, patches: Patches) -> None:
    def set_up_queues(original: Any, pool: Any) -> None:
        tasks, results = pool._inqueue, pool._outqueue = PoolQueue(ctx=pool._ctx), PoolQueue(ctx=pool._ctx)
        send, receive = tasks._writer.send_bytes, results._reader.recv_bytes
        pool._quick_put = lambda task: send(_pickled(task, connection))
        pool._quick_get = lambda: open_result(receive())

    patches.wrap(module.Pool, "_setup_queues", set_up_queues)
