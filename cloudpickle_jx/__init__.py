"""A drop-in cloudpickle with matched backends, which also carries Java objects held through JPype."""

from __future__ import annotations

import importlib
import os
import sys
from typing import Any

__version__ = "0.3.0"


def _guard_jvm(is_forking: bool = True) -> None:
    """A JVM does not survive fork. The module that sees to that is imported only once JPype is."""
    if "_jpype" in sys.modules and f"{__name__}._jvm.process.status" not in sys.modules:
        from cloudpickle_jx._jvm.process import status

        if is_forking:
            status.hold_still()  # Its own hook is registered too late for this fork.


# First, because in a forked child any work may set off a collection that hangs.
_guard_jvm(is_forking=False)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_guard_jvm)

import cloudpickle as _cloudpickle  # noqa: E402

from cloudpickle_jx._backends import builtin as _builtin  # noqa: E402, F401 (registers the backends that ship)
from cloudpickle_jx._core import exports as _exports  # noqa: E402

#: By public name: the module that defines it. To add a name, add its line to __init__.pyi.
_HOMES = _exports.listed_in_stub(sys.modules[__name__])
__all__ = ["__version__", *(name for name, home in _HOMES.items() if home != __name__)]


def __getattr__(name: str) -> Any:
    home = _HOMES.get(name)
    if home == __name__:
        return importlib.import_module(f"{__name__}.{name}")
    if home is not None:
        found = globals()[name] = getattr(importlib.import_module(home), name)
        _exports.claim(__name__, [found])
        return found
    # cloudpickle exports its helpers too, whatever its version calls them.
    if not name.startswith("_") and hasattr(_cloudpickle, name):
        return getattr(_cloudpickle, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})


# A stream can reach these without a look-up here, as through `Backend.pickler`, and must name them publicly.
for _name, _home in _HOMES.items():
    if _home != __name__ and _home in sys.modules:
        __getattr__(_name)


class _FormerModules:
    """Comes after Python's own finders. Streams of format version 1 name modules that no longer exist."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        if name.startswith(f"{__name__}.") and not name.startswith(f"{__name__}._"):
            from cloudpickle_jx._version1 import former_modules

            return former_modules.find_spec(name, sys._getframe(1))
        return None


sys.meta_path.append(_FormerModules)  # type: ignore[arg-type]
