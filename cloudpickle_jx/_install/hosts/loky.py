"""loky, and joblib's copy of it."""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._install import messages
from cloudpickle_jx._install.patches import Patches


def patch(reduction: Any, patches: Patches) -> None:
    # Each task carries the name, so this reaches workers that are running already.
    previous = reduction.get_loky_pickler_name()
    if previous == "cloudpickle":
        reduction.set_loky_pickler(messages.__name__)
        patches.on_undo(lambda: _put_back(reduction, previous))


def _put_back(reduction: Any, previous: str) -> None:
    import cloudpickle

    from cloudpickle_jx._core.upstream import CloudPickler

    # loky reads this name, which is restored only later.
    cloudpickle.CloudPickler = CloudPickler
    reduction.set_loky_pickler(previous)
