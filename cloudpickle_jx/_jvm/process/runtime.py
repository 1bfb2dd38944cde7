"""The JVM as a Runtime: what install() patches in JPype."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any, Callable

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.process import jpype_setup, status
from cloudpickle_jx._jvm.process.exiting import end_at_once_when_terminated, exit_without_waiting_for_java
from cloudpickle_jx.extend import Patches, Runtime


class Jvm(Runtime):
    def install(self, module: Any, patches: Patches) -> None:
        exit_without_waiting_for_java()
        if not internals.missing_names():
            jpype_setup.watch_conversions(patches)
        # JPype's classes cannot be changed before the start, and have no instances until then.
        module.onJVMStart(functools.partial(_on_start, patches))

    def is_running(self) -> bool:
        return status.is_running()

    def survives_fork(self) -> bool:
        return False

    def owns(self, obj: Any) -> bool:
        return issubclass(type(obj), internals.handed_out_types())

    def inherited_states(self, module: Any) -> Iterator[Callable[[], Any]]:
        if status.is_usable():
            from cloudpickle_jx._jvm import helper, statics

            if helper.is_available() and (restore := statics.for_worker()) is not None:
                yield restore


def _on_start(patches: Patches) -> None:
    # Not at the top: it may be one of these that is importing JPype when `install` runs.
    from cloudpickle_jx._jvm.objects.copying import teach_copy
    from cloudpickle_jx._jvm.objects.other_picklers import carrying

    if not patches.active:
        return
    held = contextlib.ExitStack()
    held.enter_context(carrying())
    patches.on_undo(held.close)
    teach_copy(patches)
    end_at_once_when_terminated()
