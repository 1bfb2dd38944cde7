"""submitit. A job may be the first to start a JVM, so it gets install() whatever it was sent."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from cloudpickle_jx._core.standins import Reduced, call, last_of
from cloudpickle_jx._install import messages
from cloudpickle_jx._install.installation import install
from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._install.registry import Host


class Submitit(Host):
    def install(self, module: Any, patches: Patches) -> None:
        def dump(submission: Any, filepath: Any) -> None:
            Path(filepath).write_bytes(messages.dumps(Reduced(last_of(call(install), submission))))

        patches.set(module.DelayedSubmission, "dump", dump)

    def is_worker(self) -> bool:
        return "SUBMITIT_FOLDER" in os.environ
