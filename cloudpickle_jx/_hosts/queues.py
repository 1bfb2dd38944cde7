"""The Queue of multiprocessing and multiprocess, whose feeder thread pickles an item some time after `put`.

Java is dumped without the GIL, so that thread could catch an object half changed, and it drops an item
that is refused. While a runtime runs, `put` pickles at once.
"""

from __future__ import annotations

import contextlib
from queue import Full
from typing import Any

from cloudpickle_jx.extend import Patches, call, running_runtimes


def patch(module: Any, patches: Patches) -> None:
    def put(original: Any, queue: Any, obj: Any, block: bool = True, timeout: float | None = None) -> None:
        # A subclass may count on the feeder to report an item that it could not pickle.
        if type(queue) not in (module.Queue, module.JoinableQueue) or queue._closed or not running_runtimes():
            return original(queue, obj, block, timeout)
        # First, so that an item for which there is no room is never pickled.
        if not queue._sem.acquire(block, timeout):
            raise Full
        try:
            item = call(module._ForkingPickler.loads, bytes(module._ForkingPickler.dumps(obj)))
        except BaseException:
            queue._sem.release()
            raise
        is_joinable = type(queue) is module.JoinableQueue
        with queue._notempty, queue._cond if is_joinable else contextlib.nullcontext():
            if queue._thread is None:
                queue._start_thread()
            queue._buffer.append(item)
            if is_joinable:
                queue._unfinished_tasks.release()
            queue._notempty.notify()

    patches.wrap(module.Queue, "put", put)
    patches.wrap(module.JoinableQueue, "put", put)
