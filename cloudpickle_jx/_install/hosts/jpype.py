"""JPype: copy and plain pickle, and what has to change once a JVM runs."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

from cloudpickle_jx._install.hosts import start_method
from cloudpickle_jx._install.import_hooks import when_imported
from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._jvm.process.exiting import end_at_once_when_terminated, exit_without_waiting_for_java


def hook(jpype: Any, patches: Patches) -> None:
    exit_without_waiting_for_java()
    # JPype's classes cannot be changed before the start, and have no instances until then.
    jpype.onJVMStart(functools.partial(_on_start, patches))


def _on_start(patches: Patches) -> None:
    # Not at the top: it may be one of these that is importing JPype when `hook` runs.
    from cloudpickle_jx._jvm.objects.copying import teach_copy
    from cloudpickle_jx._jvm.objects.guard import plain_pickle_refuses

    if not patches.active:
        return
    guard = contextlib.ExitStack()
    guard.enter_context(plain_pickle_refuses())
    patches.on_undo(guard.close)
    teach_copy(patches)
    end_at_once_when_terminated()
    avoid_fork = functools.partial(start_method.avoid_fork, patches=patches)
    patches.on_undo(when_imported("multiprocessing.context", avoid_fork))
