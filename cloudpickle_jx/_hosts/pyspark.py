"""PySpark. Its pickler would carry Java objects as it is, but not tell a worker which JVM to start.

A function that only calls into Java needs to be told, and ours does that.
"""

from __future__ import annotations

import sys
from typing import Any

from cloudpickle_jx.extend import Host, Patches, pickler_for, running_runtimes


class Spark(Host):
    def install(self, module: Any, patches: Patches) -> None:
        pickler = pickler_for(module)

        def dumps(original: Any, obj: Any, *arguments: Any, **options: Any) -> bytes:
            if not running_runtimes():
                return original(obj, *arguments, **options)
            return b"".join(pickler.chunks_of(obj, *arguments, **options))

        patches.wrap(module, "dumps", dumps)

    def is_worker(self) -> bool:
        tasks = sys.modules.get("pyspark.taskcontext")
        return tasks is not None and tasks.TaskContext.get() is not None
