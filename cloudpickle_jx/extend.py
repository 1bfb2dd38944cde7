"""All that another package needs to add a backend, a foreign runtime or a worker engine.

The JVM and the engines that ship come in through these names and the package's other public ones.
Only multiprocessing is handled further down, since several of these names are built on it.
"""

from __future__ import annotations

import functools
import io
import sys
from typing import Any

from cloudpickle_jx._core.carrier import Carrier
from cloudpickle_jx._core.dump import Dump, Session
from cloudpickle_jx._core.exports import claim as _claim
from cloudpickle_jx._core.importable import MAIN_NAMES, is_standard
from cloudpickle_jx._core.registry import Backend, register_backend
from cloudpickle_jx._core.standins import Reduced, Reducer, Reduction, StandIn, call, last_of
from cloudpickle_jx._core.tracing import spelling
from cloudpickle_jx._core.tracing.explanation import path_to
from cloudpickle_jx._core.tracing.findings import CURE, Finding
from cloudpickle_jx._install import program
from cloudpickle_jx._install.contents import holds_foreign, leaves
from cloudpickle_jx._install.import_hooks import when_imported
from cloudpickle_jx._install.installation import is_installed, lasting_patches
from cloudpickle_jx._install.messages import (
    dumps_message,
    failing_task,
    load_message,
    pickler_for,
    protect_live_classes,
)
from cloudpickle_jx._install.patches import Patches, teach_copy
from cloudpickle_jx._install.registry import (
    Host,
    Runtime,
    is_fork_safe,
    is_worker,
    keeping_signal_handlers,
    may_start_runtime,
    register_host,
    running_runtimes,
)
from cloudpickle_jx._install.start_method import default_context, replace_fork
from cloudpickle_jx._install.worker import replaces_fork, worker_bootstrap
from cloudpickle_jx._reducers.attributes import has_own_reduce, own_state
from cloudpickle_jx._reducers.exceptions import carried_link
from cloudpickle_jx.errors import refusal

__all__ = [
    # A backend or a carrier
    "Backend",
    "Carrier",
    "Dump",
    "Reduced",
    "Reducer",
    "Reduction",
    "Session",
    "StandIn",
    "call",
    "carried_link",
    "has_own_reduce",
    "last_of",
    "module_origin",
    "own_state",
    "refusal",
    "register_backend",
    # Paths and `explain`
    "CURE",
    "Finding",
    "path_to",
    "spelling",
    # Any host
    "Host",
    "Patches",
    "is_installed",
    "is_worker",
    "lasting_patches",
    "register_host",
    "when_imported",
    # A runtime
    "Runtime",
    "may_start_runtime",
    "replaces_fork",
    "teach_copy",
    # An engine's messages
    "dumps_message",
    "failing_task",
    "holds_foreign",
    "leaves",
    "load_message",
    "pickler_for",
    "protect_live_classes",
    "write_process_message",
    # An engine's processes
    "default_context",
    "is_fork_safe",
    "keeping_signal_handlers",
    "replace_fork",
    "running_runtimes",
    "worker_bootstrap",
]


def write_process_message(obj: Any, reducers: dict[type, Reducer] | None = None) -> io.BytesIO:
    """A message with multiprocessing's reducers and `reducers`, which names whatever stock pickle would."""
    return _process_messages().write(obj, None, reducers)


@functools.cache
def _process_messages() -> Any:
    """Imported late, because it imports multiprocessing."""
    from cloudpickle_jx._install import process_messages

    return process_messages


def module_origin(name: str) -> str:
    """An imported module's origin: "script", "program" (the user's others), "standard" or "installed"."""
    if name in MAIN_NAMES:
        return "script"
    if is_standard(sys.modules.get(name)):
        return "standard"
    return "program" if program.is_own(name) else "installed"


_claim(__name__, [globals()[name] for name in __all__])
