"""mpire, which forks by a default of its own."""

from __future__ import annotations

import functools
import inspect
from typing import Any

from cloudpickle_jx.extend import Patches, default_context, running_runtimes

#: The start method of a pool that was given none.
_DEFAULT = "fork, while that is safe"
#: By mpire's name for it: the package that makes its processes.
_PACKAGES = {"mp": "multiprocessing", "mp_dill": "multiprocess"}


def patch(module: Any, patches: Patches) -> None:
    if module.DEFAULT_START_METHOD != "fork":
        return
    signature = inspect.signature(module.WorkerPool.__init__)

    def initialize(original: Any, *arguments: Any, **options: Any) -> None:
        is_chosen = "start_method" in signature.bind(*arguments, **options).arguments
        if not is_chosen and running_runtimes(or_imported=True):
            options["start_method"] = _DEFAULT
        original(*arguments, **options)

    def worker_factory(original: Any, start_method: str, use_dill: bool) -> Any:
        family = "mp_dill" if use_dill else "mp"
        if start_method != _DEFAULT or family not in module.MP_CONTEXTS:
            return original("fork" if start_method == _DEFAULT else start_method, use_dill)
        return _worker_class(family)

    for family in _PACKAGES.keys() & module.MP_CONTEXTS:
        # mpire takes only its locks and queues from here. Those made for spawn serve a forked worker too.
        patches.set_item(module.MP_CONTEXTS[family], _DEFAULT, module.MP_CONTEXTS[family]["spawn"])
    patches.wrap(module, "worker_factory", worker_factory)
    patches.wrap(module.WorkerPool, "__init__", initialize)


@functools.cache
def _worker_class(family: str) -> type:
    from mpire.worker import AbstractWorker

    bases = AbstractWorker, default_context(_PACKAGES[family], "fork").Process
    return type(family, bases, {"__module__": __name__})


def __getattr__(name: str) -> type:
    """Lets pickle find each worker class by its name."""
    if name not in _PACKAGES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _worker_class(name)
