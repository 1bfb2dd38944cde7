"""`jpype.imports`, which lets any folder of a jar answer an import statement.

A module that tries an optional `import pyarrow` then gets a jar's `pyarrow/` folder. In the writing process
it may have been imported before that could happen, so a load must not let it happen either.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import sys
import threading
from collections.abc import Iterator
from typing import Any

from cloudpickle_jx._jvm import internals
from cloudpickle_jx.extend import Patches


def imported_packages() -> tuple[str, ...] | None:
    """The top-level Java packages that this process has imported, or None if it does not import any."""
    return _find_packages(len(sys.modules)) if "jpype.imports" in sys.modules else None


@functools.lru_cache(maxsize=1)
def _find_packages(module_count: int) -> tuple[str, ...]:
    modules = sys.modules.copy().items()
    return tuple(
        sorted(name for name, each in modules if type(each) is internals.PACKAGE and "." not in name)
    )


@contextlib.contextmanager
def as_in_writer(described: dict[str, Any]) -> Iterator[None]:
    """While this lasts, this thread's import statements find only the Java packages that the writer's did."""
    imported, patches = described.get("imported"), Patches()
    if imported is not None:
        patches.when_imported(
            "jpype.imports", functools.partial(_limit, patches, imported, threading.get_ident())
        )
    # A stream of format 1 or 2 does not say which those were, so any may be needed.
    if imported or (imported is None and described.get("imports")):
        importlib.import_module("jpype.imports")
    try:
        yield
    finally:
        patches.undo()


def _limit(patches: Patches, packages: list[str], thread: int, imports: Any) -> None:
    def find_spec(finder: Any, name: str, *rest: Any) -> Any:
        if name.partition(".")[0] not in packages and threading.get_ident() == thread:
            return None
        return type(finder).find_spec(finder, name, *rest)

    # On the instance, because its class may be patched and put back meanwhile, as the JVM starts.
    for finder in list(sys.meta_path):
        if type(finder) is internals.import_finder():
            patches.set(finder, "find_spec", functools.partial(find_spec, finder))
