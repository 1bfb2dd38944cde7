"""All that another package needs to add a backend, a foreign runtime or a worker engine.

The JVM and the engines that ship come in through these same names. docs/backends.md explains them.
"""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._core.carrier import Carrier
from cloudpickle_jx._core.dump import Dump, Session
from cloudpickle_jx._core.exports import claim as _claim
from cloudpickle_jx._core.registry import Backend, register_backend
from cloudpickle_jx._core.standins import Reducer, Reduction, StandIn, call
from cloudpickle_jx._core.tracing.findings import Finding
from cloudpickle_jx._install.copying import teach_copy
from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._install.registry import (
    Host,
    Runtime,
    is_fork_safe,
    is_worker,
    keeping_signal_handlers,
    register_host,
)
from cloudpickle_jx._install.start_method import replace_fork
from cloudpickle_jx.errors import refusal

__all__ = [
    "Backend",
    "Carrier",
    "Dump",
    "Finding",
    "Host",
    "Patches",
    "Reducer",
    "Reduction",
    "Runtime",
    "Session",
    "StandIn",
    "call",
    "dumps_message",
    "is_fork_safe",
    "is_worker",
    "keeping_signal_handlers",
    "refusal",
    "register_backend",
    "register_host",
    "replace_fork",
    "teach_copy",
    "worker_bootstrap",
]


def dumps_message(obj: Any, protocol: int | None = None, buffer_callback: Any = None) -> bytes:
    """Like `dumps`, for bytes that go straight to or from a worker on the same Python and are not stored."""
    from cloudpickle_jx._install import messages

    return messages.dumps(obj, protocol, buffer_callback)


def worker_bootstrap() -> bytes:
    """A pickle for a new child process to load first. It makes that process a worker.

    It calls install() and each runtime's worker setup, which may hold secrets: send it nowhere else.
    """
    from cloudpickle_jx._install.registry import declare_worker
    from cloudpickle_jx._install.worker import Bootstrap

    return dumps_message((call(declare_worker), Bootstrap()))


_claim(__name__, [globals()[name] for name in __all__])
