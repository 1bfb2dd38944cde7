"""The user's program: its script and its own modules, as against installed libraries."""

from __future__ import annotations

import functools
import os
import sys
import time
from types import ModuleType
from typing import Any

from cloudpickle_jx._core.importable import is_standard

_OUR_PACKAGE = __name__.partition(".")[0]
#: When the program began, or soon after: a process is at least as old as the processor time it has used.
began = time.time() - time.process_time()


def has_changed(path: str) -> bool:
    """Whether this is a file that has been written since the program began."""
    return os.path.isfile(path) and os.path.getmtime(path) > began


def find(holder: Any, qualname: str) -> Any:
    """What a module holds under a qualified name, or None. No code of the user's runs."""
    for name in qualname.split("."):
        holder = vars(holder).get(name) if issubclass(type(holder), (ModuleType, type)) else None
    return holder


def own_modules() -> dict[str, ModuleType]:
    """The modules of the program that are imported now, by name. `__main__` comes last."""
    main = sys.modules["__main__"]
    found = {
        name: module
        for name, module in sys.modules.copy().items()
        if type(module) is ModuleType and module is not main and module.__name__ == name and is_own(name)
    }
    return {**found, "__main__": main}


def is_own(name: str) -> bool:
    """Whether this imported module is Python source that no installer has put in place."""
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    return isinstance(file, str) and name.partition(".")[0] != _OUR_PACKAGE and _is_own_file(name, file)


@functools.cache
def _is_own_file(name: str, file: str) -> bool:
    if not file.endswith(".py") or is_standard(sys.modules[name]):
        return False
    if not {"site-packages", "dist-packages"}.isdisjoint(file.split(os.sep)):
        return False
    root = file
    for _ in range(name.count(".") + 1 + file.endswith("__init__.py")):
        root = os.path.dirname(root)
    return not _holds_distributions(root)


@functools.cache
def _holds_distributions(folder: str) -> bool:
    """As the target of `pip install --target` does."""
    return os.path.isdir(folder) and any(name.endswith(".dist-info") for name in os.listdir(folder))
