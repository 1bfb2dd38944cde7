"""What this process is to its workers, and to whoever started it."""

from __future__ import annotations

import atexit
import importlib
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


def exit_without_waiting_for_java() -> None:
    """A Java thread that is no daemon would keep a worker alive. Call this after importing JPype."""

    def let_go() -> None:
        if is_worker():
            importlib.import_module("jpype.config").destroy_jvm = False  # type: ignore[attr-defined]

    # Exit handlers run last first, so this comes before JPype's.
    atexit.register(let_go)
