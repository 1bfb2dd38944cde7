"""cloudpickle itself, and with it SuperSuit, Gymnasium and SB3, which call it."""

from __future__ import annotations

from typing import Any

import cloudpickle_jx
from cloudpickle_jx.extend import Patches, protect_live_classes


def patch(package: Any, patches: Patches) -> None:
    for name in ("dump", "dumps", "load", "loads", "Pickler", "CloudPickler"):
        patches.set(package, name, getattr(cloudpickle_jx, name))
    # A `from cloudpickle import dumps` that came earlier looks this name up at each call.
    patches.set(package.cloudpickle, "Pickler", cloudpickle_jx.Pickler)
    protect_live_classes(package, patches)
