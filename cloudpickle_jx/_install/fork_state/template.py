"""Forks workers from a process that has imported large libraries, and has no JVM and none of the program.

It is for workers that start again and again, as a DataLoader's do with each epoch. Spawned, each would
spend seconds on those imports. The template is a forkserver, apart from the one that the program may use.
"""

from __future__ import annotations

import functools
import os
from multiprocessing import forkserver, popen_forkserver, reduction
from typing import Any

from cloudpickle_jx._core.standins import Reduction, StandIn, call, last_of
from cloudpickle_jx._install.patches import Patches

_OURS = ("cloudpickle_jx._install.fork_state.spawning", "cloudpickle_jx._install.processes")


@functools.cache
def _server(pid: int, modules: tuple[str, ...]) -> Any:
    server = forkserver.ForkServer()
    server.set_forkserver_preload([*modules, *_OURS])
    return server


def fork(process: Any, modules: tuple[str, ...], patches: Patches) -> Any:
    """Returns the Popen, or None if the worker needs more descriptors than a server can be sent."""
    patches.set(forkserver, "connect_to_new_process", functools.partial(_connect, modules))
    try:
        return popen_forkserver.Popen(_Detached(process))  # type: ignore[arg-type]
    except OverflowError:
        return None


def _connect(modules: tuple[str, ...], descriptors: list[int]) -> Any:
    # Linux passes 253 in one message, of which the server takes four.
    if len(descriptors) > 240:
        raise OverflowError
    return _server(os.getpid(), modules).connect_to_new_process(descriptors)


class _Detached(StandIn):
    """Loads as the process, once the child has been made independent of the template."""

    def __init__(self, process: Any) -> None:
        self._process, self._name = process, process._name

    def __reduce__(self) -> Reduction:
        return last_of(call(_detach, reduction.DupFd(1), reduction.DupFd(2)), self._process)


def _detach(*outputs: Any) -> None:
    # The parent may have redirected them since the template started.
    for number, handle in enumerate(outputs, 1):
        os.dup2(handle.detach(), number)
        os.close(handle.detach())
    # Then the template ends with the parent, which is how a worker notices that the parent has died.
    server: Any = forkserver._forkserver  # type: ignore[attr-defined]
    os.close(server._forkserver_alive_fd)
    server._forkserver_alive_fd = None
