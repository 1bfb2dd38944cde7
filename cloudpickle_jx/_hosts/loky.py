"""loky, and joblib's copy of it."""

from __future__ import annotations

from typing import Any

import cloudpickle

from cloudpickle_jx.extend import Patches, pickler_for

#: loky is given this module's name, and looks this up in it.
Pickler = pickler_for(cloudpickle)


def patch(reduction: Any, patches: Patches) -> None:
    # Each task carries the name, so this reaches workers that are running already.
    if reduction.get_loky_pickler_name() == "cloudpickle":
        reduction.set_loky_pickler(__name__)
        patches.on_undo(lambda: _put_back(reduction))


def _put_back(reduction: Any) -> None:
    # loky reads this name, which is restored only later.
    cloudpickle.CloudPickler = cloudpickle.cloudpickle.CloudPickler
    reduction.set_loky_pickler("cloudpickle")
