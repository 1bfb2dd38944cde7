"""What a new child process does first, whichever engine started it: install(), and each host's set-up."""

from __future__ import annotations

import os
import pickle
import sys
from typing import Any, Callable

from cloudpickle_jx._core.standins import Reduction, StandIn, call
from cloudpickle_jx._install import messages, registry
from cloudpickle_jx._install.installation import install

#: The process that has been set up. A child that it forks is set up already, and loads no Bootstrap.
_entered: int | None = None
_replaces_fork = False
_after_script: list[Callable[[], Any]] = []


class Bootstrap(StandIn):
    """Loading this sets a new worker up like its parent. It is pickled for that worker alone."""

    def __init__(self, before_script: bool = False, replaces_fork: bool = False) -> None:
        self._timing = before_script, replaces_fork

    def __reduce__(self) -> Reduction:
        setups = messages.dumps_message(registry.worker_setups())
        return _enter, (registry.named_entries(), setups, *self._timing)


def worker_bootstrap() -> bytes:
    """A pickle for a new child process to load first. It calls install() and each host's worker setup.

    It may hold secrets: send it nowhere else.
    """
    return messages.dumps_message(Bootstrap())


def with_bootstrap(preparation: dict[str, Any], replaces_fork: bool = False) -> dict[str, Any]:
    """Leads multiprocessing's preparation data, which a worker loads before it imports the script."""
    home = os.path.dirname(sys.modules["cloudpickle_jx"].__path__[0])
    # The worker's sys.path is not yet the parent's.
    path = [*preparation["sys_path"], home]
    first = call(setattr, call(__import__, "sys"), "path", path), Bootstrap(True, replaces_fork)
    return {"cloudpickle_jx": first, **preparation}


def _enter(entries: list[tuple[str, str]], setups: bytes, before_script: bool, replaces_fork: bool) -> Any:
    global _entered, _replaces_fork
    if _entered != os.getpid():
        _entered, _replaces_fork = os.getpid(), replaces_fork
        for module, host in entries:
            registry.register_host(module, host)
        registry.is_declared_worker = True
        install()
        _after_script[:] = filter(callable, [setup() for setup in pickle.loads(setups)])
    if not before_script:
        finish_setup()
    return Bootstrap()


def finish_setup() -> None:
    """Called once the script has been imported, or is known not to be."""
    while _after_script:
        _after_script.pop(0)()


def replaces_fork() -> bool:
    """Whether this process was spawned where its program would have forked it."""
    return _replaces_fork
