"""`jpype.imports`, which lets any folder of a jar answer an import statement.

A module that tries an optional `import pyarrow` then gets a jar's `pyarrow/` folder. In the writing process
it may have been imported before that could happen. So a package that the writer had not imported answers
no import during a load or a worker's start, and never one by an installed library that does not use JPype.
"""

from __future__ import annotations

import contextlib
import contextvars
import functools
import importlib
import sys
from collections.abc import Iterator
from typing import Any

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.process.usage import any_uses_java
from cloudpickle_jx.extend import lasting_patches, module_origin

#: The top-level Java packages that writers had imported.
_writers: set[str] = set()
_is_loading = contextvars.ContextVar("is_loading", default=False)


def imported_packages() -> tuple[str, ...] | None:
    """The top-level Java packages that this process has imported, or None if it does not import any."""
    return _find_packages(len(sys.modules)) if "jpype.imports" in sys.modules else None


@functools.lru_cache(maxsize=1)
def _find_packages(module_count: int) -> tuple[str, ...]:
    packages = (name for name, each in sys.modules.copy().items() if type(each) is internals.PACKAGE)
    return tuple(sorted(name for name in packages if "." not in name))


def turn_on(described: dict[str, Any]) -> None:
    """If the writer had. Formats 1 and 2 do not say what it had imported, so any package may answer."""
    if described.get("imports"):
        importlib.import_module("jpype.imports")
    if (imported := described.get("imported")) is not None:
        _writers.update(imported)
        for finder in list(sys.meta_path):
            # On the instance, because its class may be patched and put back, as the JVM starts.
            if type(finder) is internals.import_finder() and "find_spec" not in vars(finder):
                lasting_patches().set(finder, "find_spec", functools.partial(_find_spec, finder))


@contextlib.contextmanager
def as_in_writer(described: dict[str, Any]) -> Iterator[None]:
    """While this lasts, this thread's import statements find only the Java packages that the writer's did."""
    turn_on(described)
    token = _is_loading.set(described.get("imported") is not None)
    try:
        yield
    finally:
        _is_loading.reset(token)


def _find_spec(finder: Any, name: str, *rest: Any) -> Any:
    is_known = "." in name or name in _writers or name in sys.modules
    if is_known or not (_is_loading.get() or _is_asked_by_library_without_java()):
        return type(finder).find_spec(finder, name, *rest)
    return None


def _is_asked_by_library_without_java() -> bool:
    frame: Any = sys._getframe()
    while frame.f_back and str(frame.f_globals.get("__name__")).startswith(("importlib", "cloudpickle_jx")):
        frame = frame.f_back
    asker = str(frame.f_globals.get("__name__"))
    library = (name for name in list(sys.modules) if name.partition(".")[0] == asker.partition(".")[0])
    return asker in sys.modules and module_origin(asker) == "installed" and not any_uses_java(library)
