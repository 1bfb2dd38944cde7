"""faulthandler, which pytest and Ray switch on and off. A JVM writes crash reports of its own."""

from __future__ import annotations

from typing import Any

from cloudpickle_jx.extend import Patches, keeping_signal_handlers


def patch(faulthandler: Any, patches: Patches) -> None:
    patches.wrap(faulthandler, "enable", keeping_signal_handlers)
    patches.wrap(faulthandler, "disable", keeping_signal_handlers)
