"""The JVM as a Runtime: what install() patches in JPype, and what a new worker is told."""

from __future__ import annotations

import contextlib
import functools
import sys
from typing import Any, Callable

from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._install.registry import Runtime
from cloudpickle_jx._jvm.process import settings, status
from cloudpickle_jx._jvm.process.exiting import end_at_once_when_terminated, exit_without_waiting_for_java
from cloudpickle_jx._jvm.process.signals import keeping_handlers


class Jvm(Runtime):
    def install(self, module: Any, patches: Patches) -> None:
        exit_without_waiting_for_java()
        # JPype's classes cannot be changed before the start, and have no instances until then.
        module.onJVMStart(functools.partial(_on_start, patches))

    def is_running(self) -> bool:
        return status.is_running()

    def survives_fork(self) -> bool:
        return False

    def owns(self, obj: Any) -> bool:
        return issubclass(type(obj), sys.modules["_jpype"]._JObject)

    def worker_setup(self) -> Callable[[], Any]:
        described = None
        if status.is_usable():
            from cloudpickle_jx._jvm.process import description

            described = description.for_workers()
        return functools.partial(_set_up_worker, tuple(settings.configured()), described)

    def keeping_signal_handlers(self, call: Callable[[], Any]) -> Any:
        return keeping_handlers(call)


def _set_up_worker(configured: tuple[Any, ...], description: str | None) -> None:
    if settings.configured() == settings.Settings():
        settings.restore(settings.Settings(*configured))
    if description is not None:
        from cloudpickle_jx._jvm.process.on_demand import start_on_demand

        start_on_demand(description)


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
