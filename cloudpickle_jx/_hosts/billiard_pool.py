"""billiard's Pool, which waits for ever for a task that is refused, or a message that cannot be loaded.

The program's part of each message is a pickle of its own, so that an error in it still has its job's number.
"""

from __future__ import annotations

import signal
import sys
from typing import Any

from billiard.common import TERM_SIGNAL
from billiard.einfo import ExceptionInfo
from billiard.queues import SimpleQueue
from billiard.reduction import ForkingPickler

from cloudpickle_jx.extend import Patches, call, failing_task, load_message


def patch(module: Any, patches: Patches) -> None:
    patches.wrap(module.Pool, "_setup_queues", _set_up_queues)


def _set_up_queues(original: Any, pool: Any) -> None:
    original(pool)
    send = pool._quick_put
    pool._quick_put = lambda message: send(message and _task_message(*message))
    pool._outqueue = _Results(ctx=pool._ctx)
    pool._quick_get = pool._outqueue._reader.recv


def _task_message(kind: int, task: tuple[Any, ...]) -> Any:
    job, position, *work = task
    try:
        data = ForkingPickler.dumps(work)
    except Exception as error:
        data = ForkingPickler.dumps(failing_task(error))
    return kind, call(_load_task, job, position, bytes(data))


def _load_task(job: int, position: int | None, data: bytes) -> tuple[Any, ...]:
    return job, position, *load_message(data, failing_task)


class _Results(SimpleQueue):
    def put(self, message: Any) -> None:
        kinds = sys.modules["billiard.pool"]
        if message and message[0] == kinds.READY:
            job, position, result, *rest = message[1]
            apart = call(load_message, bytes(ForkingPickler.dumps(result)), _failed_result)
            message = kinds.READY, (job, position, apart, *rest)
        if not (message and message[0] == kinds.DEATH):
            return super().put(message)
        # billiard blocks this signal here, lest the worker die with the lock. But any other thread, such as
        # a JVM's, would take it.
        handler = signal.signal(TERM_SIGNAL, signal.SIG_IGN)
        super().put(message)
        signal.signal(TERM_SIGNAL, handler)


def _failed_result(error: Exception) -> Any:
    failure = ExceptionInfo()
    failure.exception = error  # In the place of a wrapper that only pickling would take off.
    return False, failure
