"""Pool.terminate(), which can wait for ever if a message is on its way. Slow Java dumps make that common.

It kills the workers and then joins the pool's threads. One of those may be reading half a result, waiting
for a lock that a dead worker holds, or writing a task for which the pipe has no room.
"""

from __future__ import annotations

import functools
import threading
from types import SimpleNamespace
from typing import Any

from cloudpickle_jx._install.patches import Patches

#: How long a wait lasts before we look at what may be holding it up.
_WAIT_SECONDS = 0.01


def patch_termination(pool_class: type, patches: Patches) -> None:
    patches.wrap(pool_class, "_handle_tasks", _handle_tasks)
    patches.wrap(pool_class, "_terminate_pool", _terminate)


def _handle_tasks(original: Any, waiting: Any, send: Any, results: Any, *arguments: Any) -> None:
    """The thread that sends a pool's tasks. As it ends, it puts a sentinel among the results."""
    if _has_lock(results):
        results = SimpleNamespace(put=functools.partial(_put_unless_terminated, results))
    original(waiting, send, results, *arguments)


def _put_unless_terminated(results: Any, sentinel: None) -> None:
    """terminate() sends a sentinel of its own, and then kills the workers. One may take the lock with it."""
    while vars(threading.current_thread())["_state"] != "TERMINATE":
        if results._wlock.acquire(True, _WAIT_SECONDS):
            try:
                return results._writer.send(sentinel)
            finally:
                results._wlock.release()


def _has_lock(results: Any) -> bool:
    """A pool of threads has no pipes, and those of Windows need no lock."""
    return getattr(results, "_wlock", None) is not None


def _terminate(original: Any, cls: type, waiting: Any, tasks: Any, results: Any, *arguments: Any) -> None:
    if _has_lock(results):
        *_, task_sender, result_reader, _ = arguments
        task_sender.join = functools.partial(_join_sender, task_sender, tasks._reader)
        # Tasks that no worker has taken are thrown away unloaded, since a load may fail.
        unread = SimpleNamespace(poll=tasks._reader.poll, recv=tasks._reader.recv_bytes)
        tasks = SimpleNamespace(_rlock=tasks._rlock, _reader=unread)
        results = SimpleNamespace(put=functools.partial(_end_reader, result_reader, results))
    original(cls, waiting, tasks, results, *arguments)


def _end_reader(reader: threading.Thread, results: Any, sentinel: None) -> None:
    """Ends the thread that reads results while no worker is writing, and so before any is killed."""
    is_caller = reader is threading.current_thread()
    while not results._wlock.acquire(True, _WAIT_SECONDS):
        if is_caller or not reader.is_alive():
            _empty(results._reader)
    # Any message ends that thread now, and a pipe that holds one may have no room for another.
    if not results._reader.poll():
        results._writer.send(sentinel)
    if not is_caller:
        reader.join()
        results._wlock.release()


def _join_sender(sender: threading.Thread, pipe: Any) -> None:
    while sender.is_alive():
        _empty(pipe)
        threading.Thread.join(sender, _WAIT_SECONDS)


def _empty(pipe: Any) -> None:
    while pipe.poll():
        pipe.recv_bytes()
