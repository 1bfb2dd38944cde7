"""cloudpickle, and the private copies of it that engines such as Ray and Spark have."""

from __future__ import annotations

import importlib
from typing import Any

from cloudpickle_jx._core.destination import Destination
from cloudpickle_jx._core.ownership import CHECKED_LOADERS, with_checks
from cloudpickle_jx._core.upstream import CLOUDPICKLE, Upstream, is_compatible
from cloudpickle_jx._install import messages
from cloudpickle_jx._install.patches import Patches


def protect_live_classes(package: Any, patches: Patches) -> None:
    """Keeps a copy of cloudpickle from overwriting this process's own classes under plain pickle.loads."""
    private = importlib.import_module(f"{package.__name__}.cloudpickle")
    if is_compatible(private):
        for name in CHECKED_LOADERS:
            patches.set(private, name, with_checks(getattr(private, name)))


def pickler_for(package: Any, is_stored: bool = False) -> type[messages.Pickler]:
    """Our Pickler, with the loaders, the class tracker and the reducers of an engine's copy of cloudpickle.

    It writes messages, or with `is_stored` streams that may be opened anywhere.
    """
    base: Any = Destination if is_stored else messages.WorkerDestination
    private = importlib.import_module(f"{package.__name__}.cloudpickle")

    class EngineDestination(base):
        # Workers without install() send classes back under the ids in the engine's own tracker.
        upstream = Upstream(private) if is_compatible(private) else CLOUDPICKLE

    class Pickler(messages.Pickler):
        _jx_destination = EngineDestination
        # Ray registers its object references and actor handles here.
        dispatch_table = package.CloudPickler.dispatch_table

    return Pickler
