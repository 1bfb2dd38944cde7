"""JPype: copy and plain pickle, and what has to change once a JVM runs."""

from __future__ import annotations

import contextlib
from typing import Any

from ..import_hooks import when_imported
from ..jvm.copying import teach_copy
from ..jvm.guard import plain_pickle_refuses
from ..jvm.launch import exit_without_waiting_in_workers
from ..patches import Patches
from . import start_method


def hook(jpype: Any, patches: Patches) -> None:
    guard = contextlib.ExitStack()
    guard.enter_context(plain_pickle_refuses())
    patches.on_undo(guard.close)
    teach_copy(patches)
    exit_without_waiting_in_workers()

    def avoid_fork() -> None:
        if patches.active:
            patches.on_undo(
                when_imported("multiprocessing.context", lambda module: start_method.avoid_fork(module, patches))
            )

    jpype.onJVMStart(avoid_fork)
