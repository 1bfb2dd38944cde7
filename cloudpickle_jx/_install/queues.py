"""multiprocessing.Queue, whose feeder thread pickles an item later, and drops it if that fails."""

from __future__ import annotations

import contextlib
from queue import Full
from typing import Any

from cloudpickle_jx._core.standins import Reduction, StandIn
from cloudpickle_jx._install.patches import Patches


class Pickled(StandIn):
    """An item that is pickled already. It arrives as itself even if uninstall() comes before the feeder."""

    def __init__(self, data: memoryview, loads: Any) -> None:
        self.data = data
        self._loads = loads

    def __reduce__(self) -> Reduction:
        return self._loads, (bytes(self.data),)


def patch(module: Any, patches: Patches) -> None:
    def put(original: Any, queue: Any, obj: Any, block: bool = True, timeout: float | None = None) -> None:
        # A subclass may count on the feeder to report an item that it could not pickle.
        if type(queue) not in (module.Queue, module.JoinableQueue) or queue._closed:
            return original(queue, obj, block, timeout)
        # First, so that an item for which there is no room is never pickled.
        if not queue._sem.acquire(block, timeout):
            raise Full
        try:
            item = Pickled(module._ForkingPickler.dumps(obj), module._ForkingPickler.loads)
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
