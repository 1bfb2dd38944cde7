"""What this process is to its workers, and to whoever started it."""

from __future__ import annotations

import sys

_hooked = False


def are_hooked() -> bool:
    """Whether install() is in force."""
    return _hooked


def set_hooked(hooked: bool) -> None:
    global _hooked
    _hooked = hooked


def is_worker() -> bool:
    """Whether multiprocessing, loky, Dask or Ray runs this process for another."""
    process = sys.modules.get("multiprocessing.process")
    if process and (process.parent_process() or getattr(process.current_process(), "_inheriting", False)):
        return True
    ray = sys.modules.get("ray._private.worker")
    if ray and ray.global_worker.mode not in (None, ray.SCRIPT_MODE):
        return True
    dask = sys.modules.get("distributed")
    return bool(getattr(getattr(dask, "Worker", None), "_instances", ()))
