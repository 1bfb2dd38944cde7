"""torch's DataLoader, which replaces a worker's signal handlers after the dataset has been loaded."""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._install.registry import keeping_signal_handlers


def hook(signal_handling: Any, patches: Patches) -> None:
    patches.wrap(signal_handling, "_set_worker_signal_handlers", keeping_signal_handlers)
