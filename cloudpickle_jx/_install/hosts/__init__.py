"""install() and uninstall(). Each library is hooked when it is imported, and none is imported here."""

from __future__ import annotations

import functools
import importlib
import threading
from types import ModuleType

from cloudpickle_jx._install import workers
from cloudpickle_jx._install.import_hooks import when_imported
from cloudpickle_jx._install.patches import Patches

#: A module, and the function in this package that hooks it.
_HOOKS = (
    ("cloudpickle", "cloudpickle.hook"),
    ("faulthandler", "faulthandler.hook"),
    ("jpype", "jpype.hook"),
    ("multiprocessing.context", "multiprocessing.hook"),
    ("multiprocessing.spawn", "multiprocessing.hook_spawn"),
    ("multiprocessing.synchronize", "start_method.hook_locks"),
    ("multiprocessing.queues", "queues.hook_queues"),
    ("multiprocessing.pool", "pool.hook"),
    ("concurrent.futures.process", "queues.hook_executor"),
    ("loky.backend.reduction", "loky.hook"),
    ("joblib.externals.loky.backend.reduction", "loky.hook"),
    ("joblib.pool", "loky.hook_joblib_pool"),
    ("dask.multiprocessing", "dask.hook_local_scheduler"),
    ("distributed.protocol", "dask.hook_protocol"),
    ("ray.cloudpickle", "ray.hook_pickler"),
    ("ray._private.worker", "ray.hook_signals"),
    ("gymnasium.vector.async_vector_env", "gymnasium.hook"),
    ("stable_baselines3.common.save_util", "stable_baselines3.hook"),
    ("torch.utils.data._utils.signal_handling", "torch.hook"),
)

_lock = threading.RLock()
_patches: Patches | None = None


class Installation:
    """What install() returns. As a context manager it undoes that call, and no earlier one."""

    def __init__(self, is_first: bool) -> None:
        self._is_first = is_first

    def __enter__(self) -> Installation:
        return self

    def __exit__(self, *error: object) -> None:
        if self._is_first:
            uninstall()


def install() -> Installation:
    """Routes cloudpickle, copy and the worker libraries through cloudpickle_jx. Safe to call twice."""
    global _patches
    with _lock:
        if _patches is not None:
            return Installation(is_first=False)
        patches = _patches = Patches()
        workers.set_hooked(True)
        try:
            for module, hook in _HOOKS:
                patches.on_undo(when_imported(module, functools.partial(_run, hook, patches)))
        except BaseException:
            uninstall()
            raise
        return Installation(is_first=True)


def uninstall() -> None:
    """Puts back what install() changed. Workers that are running stay as they are."""
    global _patches
    with _lock:
        if _patches is not None:
            _patches.active = False
            _patches.undo()
            _patches = None
            workers.set_hooked(False)


def install_if_worker() -> None:
    if workers.is_worker():
        install()


def _run(hook: str, patches: Patches, module: ModuleType) -> None:
    file, function = hook.split(".")
    getattr(importlib.import_module(f"{__name__}.{file}"), function)(module, patches)
