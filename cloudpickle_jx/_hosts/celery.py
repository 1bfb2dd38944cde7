"""Celery's prefork pool. Its parent loads every task's arguments, and so may come to have a JVM."""

from __future__ import annotations

import os
import threading
from typing import Any

import billiard.context
import billiard.process
import kombu.message

from cloudpickle_jx.extend import Host, Patches, Reduction, is_fork_safe, running_runtimes

#: Celery kills a child that is not up in time, by default after 4 s. A spawned one imports the app first.
_SPAWN_SECONDS = 60.0
#: Tells a child that it is a fresh interpreter, whatever the name says.
_SPAWNED = "FORKED_BY_MULTIPROCESSING"
#: One thread loads tasks while another replaces children. A fork must not catch a JVM half started.
_loading = threading.RLock()


class Process(billiard.process.BaseProcess):
    """Forks while that is safe, and otherwise starts as under Celery's own spawn mode."""

    _start_method = "fork"

    @staticmethod
    def _Popen(process: Any) -> Any:
        with _loading:
            if is_fork_safe():
                return billiard.context.ForkProcess._Popen(process)
        # For good, because no later child of this process can be forked either.
        os.environ[_SPAWNED] = "1"
        return billiard.context.SpawnProcess._Popen(process)


class _Context(billiard.context.SpawnContext):
    """Its locks have names, so that a child that is spawned after all can open them."""

    Process = Process


class Prefork(Host):
    def install(self, module: Any, patches: Patches) -> None:
        if not hasattr(billiard.context, "ForkContext"):
            return  # Windows
        from billiard import popen_fork

        def on_start(original: Any, pool: Any) -> None:
            if pool.forking_enable and isinstance(billiard.get_context(), billiard.context.ForkContext):
                pool.options.setdefault("context", _Context())
            original(pool)
            if hasattr(pool._pool, "_proc_alive_timeout"):
                pool._pool._proc_alive_timeout = max(pool._pool._proc_alive_timeout, _SPAWN_SECONDS)

        def locked(original: Any, *arguments: Any) -> Any:
            with _loading:
                return original(*arguments)

        patches.wrap(module.TaskPool, "on_start", on_start)
        patches.wrap(kombu.message.Message, "_decode", locked)
        # A pool that is older than install() forks by itself.
        patches.wrap(popen_fork.Popen, "_launch", locked)

    def is_worker(self) -> bool:
        # Only a worker imports the pool.
        return True


def patch_request(module: Any, patches: Patches) -> None:
    """The child gets the loaded arguments beside the message, from which it then loads them itself.

    An error in loading the first copy would stall the worker. One in the second fails the task.
    """

    def initialize(original: Any, request: Any, *arguments: Any, **options: Any) -> None:
        original(request, *arguments, **options)
        if running_runtimes():
            fields = request.request_dict
            fields.update(args=_UnsentArguments(fields["args"]), kwargs=_UnsentKeywords(fields["kwargs"]))

    patches.wrap(module.Request, "__init__", initialize)


class _UnsentArguments(tuple):  # type: ignore[type-arg]
    def __reduce__(self) -> Reduction:
        return tuple, ()


class _UnsentKeywords(dict):  # type: ignore[type-arg]
    def __reduce__(self) -> Reduction:
        return dict, ()
