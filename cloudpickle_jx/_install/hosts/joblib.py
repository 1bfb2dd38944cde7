"""joblib's multiprocessing backend, whose pool has a pickler of its own."""

from __future__ import annotations

import io
from typing import Any

from cloudpickle_jx._install.patches import Patches


def patch_pool(module: Any, patches: Patches) -> None:
    from cloudpickle_jx._install.pools import addressed, open_result, open_task
    from cloudpickle_jx._install.process_messages import Pickler

    def make_methods(original: Any, queue: Any) -> None:
        def send(message: Any) -> None:
            table = {**Pickler.dispatch_table, **(queue._reducers or {})}
            pickler: Any = type("PoolPickler", (Pickler,), {"dispatch_table": table})
            buffer = io.BytesIO()
            pickler.chunks_of(message).write_to(buffer.write)
            writer.send_bytes(addressed(buffer, message))

        def get() -> Any:
            with read_lock:
                data = reader.recv_bytes()
            return open_task(data)

        def put(message: Any) -> None:
            if write_lock is None:
                return send(message)
            with write_lock:
                send(message)

        reader, writer, read_lock, write_lock = queue._reader, queue._writer, queue._rlock, queue._wlock
        queue._send, queue._recv = send, lambda: open_result(reader.recv_bytes())
        queue.get, queue.put = get, put

    patches.wrap(module.CustomizablePicklingQueue, "_make_methods", make_methods)
