"""Tells the parent why its new worker could not be loaded. It would otherwise wait, or see a closed pipe."""

from __future__ import annotations

import contextlib
import sys
from typing import Any, NamedTuple, NoReturn

from cloudpickle_jx._core.standins import call
from cloudpickle_jx._install import messages
from cloudpickle_jx.errors import RefusedError

#: How long such a worker waits for its parent's first request.
_REQUEST_WAIT_SECONDS = 2


class Channels(NamedTuple):
    """A worker's ways to its parent. They are sent first, and need none of the user's code to load."""

    pipes: list[Any]
    #: The queues of tasks and of results, in a Pool's worker.
    pool_queues: tuple[Any, ...]


def channels_of(process: Any) -> Channels:
    connection, pool = sys.modules.get("multiprocessing.connection"), sys.modules.get("multiprocessing.pool")
    arguments = getattr(process, "_args", ())
    pipes = [each for each in arguments if connection and issubclass(type(each), connection._ConnectionBase)]
    is_pools = pool is not None and getattr(process, "_target", None) is pool.worker
    return Channels([pipe for pipe in pipes if not pipe.closed], arguments[:2] if is_pools else ())


def report(error: Exception, channels: Channels) -> NoReturn:
    sent = messages.sendable(error)
    if channels.pool_queues:
        _fail_every_task(sent, *channels.pool_queues)
    _fail_next_recv(sent, channels.pipes)
    raise error


def watch_initializer(process: Any, channels: Channels) -> None:
    """A Pool's initializer may use a global that its spawned worker lacks."""

    def initialize(*arguments: Any) -> None:
        try:
            initializer(*arguments)
        except RefusedError as error:
            _fail_every_task(error, *channels.pool_queues)

    if channels.pool_queues and (initializer := process._args[2]) is not None:
        process._args = (*process._args[:2], initialize, *process._args[3:])


def _fail_every_task(error: Exception, tasks: Any, results: Any) -> NoReturn:
    """A Pool would replace a worker that dies, for ever."""
    tasks._writer.close()
    with contextlib.suppress(EOFError, OSError):
        for job, position, *_ in iter(tasks.get, None):
            results.put((job, position, (False, error)))
    sys.exit()


def _fail_next_recv(error: Exception, pipes: list[Any]) -> None:
    from multiprocessing.connection import wait

    if readable := [pipe for pipe in pipes if pipe.readable and pipe.writable]:
        # Exiting before the request is sent would fail the parent's send instead.
        for pipe in wait(readable, _REQUEST_WAIT_SECONDS):
            with contextlib.suppress(OSError, EOFError):
                pipe.recv_bytes()  # type: ignore[union-attr]
    for pipe in pipes:
        with contextlib.suppress(OSError):
            pipe.send(call(messages.fail, error))
