"""An engine's private copy of cloudpickle, such as Ray's and Spark's."""

from __future__ import annotations

import importlib
from typing import Any

from cloudpickle_jx._core.upstream import CLOUDPICKLE, Upstream, is_compatible
from cloudpickle_jx._install import messages


def pickler_for(package: Any, destination: Any = messages.WorkerDestination) -> type[messages.Pickler]:
    """Our pickler, with the loaders, the class tracker and the registered reducers of that copy."""
    private = importlib.import_module(f"{package.__name__}.cloudpickle")

    class Destination(destination):
        # Workers without install() send classes back under the ids in the engine's own tracker.
        upstream = Upstream(private) if is_compatible(private) else CLOUDPICKLE

    class Pickler(messages.Pickler):
        _jx_destination = Destination
        # Ray registers its object references and actor handles here.
        dispatch_table = package.CloudPickler.dispatch_table

    return Pickler
