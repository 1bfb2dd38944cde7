"""submitit. A job may be the first to start a JVM, so it gets install() whatever it was sent."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from cloudpickle_jx import install
from cloudpickle_jx.extend import Host, Patches, Reduced, call, dumps_message, last_of


class Submitit(Host):
    def install(self, module: Any, patches: Patches) -> None:
        def dump(submission: Any, filepath: Any) -> None:
            Path(filepath).write_bytes(dumps_message(Reduced(last_of(call(install), submission))))

        patches.set(module.DelayedSubmission, "dump", dump)

    def is_worker(self) -> bool:
        return "SUBMITIT_FOLDER" in os.environ
