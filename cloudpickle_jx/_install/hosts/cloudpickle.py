"""cloudpickle itself, and with it SuperSuit, Gymnasium and SB3, which call it."""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._core.ownership import CHECKED_LOADERS, with_checks
from cloudpickle_jx._core.pickler import Pickler, dump, dumps
from cloudpickle_jx._core.unpickler import load, loads
from cloudpickle_jx._core.upstream import CLOUDPICKLE
from cloudpickle_jx._install.patches import Patches

_PUBLIC = {
    "dump": dump,
    "dumps": dumps,
    "load": load,
    "loads": loads,
    "Pickler": Pickler,
    "CloudPickler": Pickler,
}


def patch(package: Any, patches: Patches) -> None:
    for name, ours in _PUBLIC.items():
        patches.set(package, name, ours)
    # A `from cloudpickle import dumps` that came earlier looks this name up at each call.
    patches.set(CLOUDPICKLE.module, "Pickler", Pickler)
    protect_live_classes(CLOUDPICKLE.module, patches)


def protect_live_classes(module: Any, patches: Patches) -> None:
    """Makes plain pickle.loads, which most libraries use, leave live classes alone too."""
    for name in CHECKED_LOADERS:
        patches.set(module, name, with_checks(getattr(module, name)))
