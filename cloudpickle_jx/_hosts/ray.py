"""Ray: its private copy of cloudpickle, and its signal handlers."""

from __future__ import annotations

import sys
from typing import Any

from cloudpickle_jx import load, loads
from cloudpickle_jx.extend import (
    Host,
    Patches,
    keeping_signal_handlers,
    pickler_for,
    protect_live_classes,
    running_runtimes,
)


def patch_pickler(package: Any, patches: Patches) -> None:
    # Tune and RLlib write their checkpoints with `dump`, and those may be opened anywhere.
    sending, storing = pickler_for(package), pickler_for(package, is_stored=True)

    def dumps(obj: Any, protocol: int | None = None, buffer_callback: Any = None) -> bytes:
        return b"".join(sending.chunks_of(obj, protocol, buffer_callback))

    def dump(obj: Any, file: Any, protocol: int | None = None, buffer_callback: Any = None) -> None:
        storing.chunks_of(obj, protocol, buffer_callback).write_to(file.write)

    for name, ours in {"dumps": dumps, "dump": dump, "loads": loads, "load": load}.items():
        patches.set(package, name, ours)
    protect_live_classes(package, patches)


class Worker(Host):
    def install(self, module: Any, patches: Patches) -> None:
        def connect(original: Any, *arguments: Any, **options: Any) -> Any:
            if running_runtimes():
                # Java threads may be running, so the handlers are better not replaced even for a moment.
                patches.set(module.ray_constants, "RAY_DISABLE_FAILURE_SIGNAL_HANDLER", True)
            return keeping_signal_handlers(original, *arguments, **options)

        patches.wrap(module, "connect", connect)
        patches.wrap(module, "shutdown", keeping_signal_handlers)
        # If Ray was imported before install(), the package has taken its own reference.
        if hasattr(sys.modules["ray"], "shutdown"):
            patches.set(sys.modules["ray"], "shutdown", module.shutdown)

    def is_worker(self) -> bool:
        ray = sys.modules["ray._private.worker"]
        return hasattr(ray, "global_worker") and ray.global_worker.mode not in (None, ray.SCRIPT_MODE)
