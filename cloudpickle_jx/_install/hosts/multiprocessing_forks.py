"""The packages that copy multiprocessing: multiprocess, which pathos uses, and billiard."""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._install.hosts.multiprocessing import Processes
from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._install.registry import running_runtimes

MULTIPROCESS = Processes("multiprocess")
BILLIARD = Processes("billiard")


def patch_pool(module: Any, patches: Patches) -> None:
    """multiprocess's `map` waits for ever for a task that cannot be loaded, as in a forked JVM."""
    from multiprocess.reduction import ForkingPickler

    def set_up_queues(original: Any, pool: Any) -> None:
        original(pool)
        send = pool._quick_put

        def put(task: Any) -> None:
            if task is not None and running_runtimes():
                task = *task[:2], _load_and_run, (bytes(ForkingPickler.dumps(task[2:])),), {}
            send(task)

        pool._quick_put = put

    patches.wrap(module.Pool, "_setup_queues", set_up_queues)


def _load_and_run(data: bytes) -> Any:
    """The pool reports an error from in here as the task's own."""
    from multiprocess.reduction import ForkingPickler

    function, arguments, options = ForkingPickler.loads(data)
    return function(*arguments, **options)
