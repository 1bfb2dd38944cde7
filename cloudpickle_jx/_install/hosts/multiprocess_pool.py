"""multiprocess's Pool, whose `map` waits for ever for a message that cannot be loaded, as in a forked JVM."""

from __future__ import annotations

import io
from typing import Any

from multiprocess.queues import SimpleQueue
from multiprocess.reduction import ForkingPickler

from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._install.pools import Addressing, addressed, patch_pool


class PoolQueue(Addressing, SimpleQueue):
    loads = staticmethod(ForkingPickler.loads)

    @staticmethod
    def pickled(message: Any, is_task: bool = False) -> bytes:
        buffer = io.BytesIO()
        ForkingPickler(buffer).dump(message)
        return addressed(buffer, message)


def patch(module: Any, patches: Patches) -> None:
    patch_pool(module.Pool, PoolQueue, patches)
