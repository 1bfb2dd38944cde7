"""The packages that copy multiprocessing: multiprocess, which pathos uses, and billiard."""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._install.hosts.multiprocessing import Processes
from cloudpickle_jx._install.patches import Patches

MULTIPROCESS = Processes("multiprocess")
BILLIARD = Processes("billiard")


def patch_queues(module: Any, patches: Patches) -> None:
    from cloudpickle_jx._install import queues

    queues.patch(module, patches)
