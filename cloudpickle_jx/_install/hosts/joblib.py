"""joblib's multiprocessing backend, whose pool has a pickler of its own."""

from __future__ import annotations

import functools
import io
import pickle
from typing import Any

from cloudpickle_jx._install.patches import Patches


def patch_pool(module: Any, patches: Patches) -> None:
    from cloudpickle_jx._install.pools import Addressing, addressed, open_result
    from cloudpickle_jx._install.process_messages import Pickler

    def make_methods(original: Any, queue: Any) -> None:
        def pickled(message: Any) -> bytes:
            table = {**Pickler.dispatch_table, **(queue._reducers or {})}
            pickler: Any = type("PoolPickler", (Pickler,), {"dispatch_table": table})
            buffer = io.BytesIO()
            pickler.chunks_of(message).write_to(buffer.write)
            return addressed(buffer, message)

        queue.pickled, queue.loads = pickled, pickle.loads
        queue.get = functools.partial(Addressing.get, queue)
        queue.put = functools.partial(Addressing.put, queue)
        queue._send = lambda task: queue._writer.send_bytes(pickled(task))
        queue._recv = lambda: open_result(queue._reader.recv_bytes())

    patches.wrap(module.CustomizablePicklingQueue, "_make_methods", make_methods)
