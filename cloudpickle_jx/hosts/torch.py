"""torch's DataLoader, which replaces a worker's signal handlers after the dataset has been loaded."""

from __future__ import annotations

from typing import Any

from ..jvm.signals import handlers_kept
from ..patches import Patches


def hook(signal_handling: Any, patches: Patches) -> None:
    def set_handlers(original: Any) -> None:
        with handlers_kept():
            original()

    patches.wrap(signal_handling, "_set_worker_signal_handlers", set_handlers)
