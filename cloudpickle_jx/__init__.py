"""A drop-in cloudpickle with matched backends, which also carries Java objects held through JPype."""

from __future__ import annotations

# First, because in a forked child any work may set off a collection that hangs.
from cloudpickle_jx._jvm.process import status as _status  # noqa: F401

# isort: split

import importlib
from typing import Any

import cloudpickle as _cloudpickle
from cloudpickle import DEFAULT_PROTOCOL

from cloudpickle_jx._backends import builtin as _builtin  # noqa: F401 (registers the backends that ship)
from cloudpickle_jx._core.carrier import Carrier
from cloudpickle_jx._core.exports import claim as _claim
from cloudpickle_jx._core.pickler import Pickler, dump, dumps
from cloudpickle_jx._core.registry import Backend, backends, register_backend
from cloudpickle_jx._core.tracing.explanation import explain
from cloudpickle_jx._core.tracing.findings import Explanation, Finding
from cloudpickle_jx._core.unpickler import Unpickler, load, loads
from cloudpickle_jx._fingerprint import fingerprint
from cloudpickle_jx._install.installation import install, uninstall
from cloudpickle_jx._jvm import backend as _jvm_backend  # noqa: F401 (registers the JVM)
from cloudpickle_jx._jvm.by_fields import copy_by_fields
from cloudpickle_jx._jvm.embedded.by_value import (
    list_registry_pickle_by_value,
    register_pickle_by_value,
    unregister_pickle_by_value,
)
from cloudpickle_jx._jvm.process.settings import configure_jvm
from cloudpickle_jx._version1 import register_former_modules as _register_former_modules
from cloudpickle_jx.errors import BackendError, RefusedError

__version__ = "0.2.0"

CloudPickler = Pickler

__all__ = [
    "DEFAULT_PROTOCOL",
    "Backend",
    "BackendError",
    "Carrier",
    "CloudPickler",
    "Explanation",
    "Finding",
    "Pickler",
    "RefusedError",
    "Unpickler",
    "__version__",
    "backends",
    "configure_jvm",
    "copy_by_fields",
    "dump",
    "dumps",
    "explain",
    "fingerprint",
    "install",
    "list_registry_pickle_by_value",
    "load",
    "loads",
    "register_backend",
    "register_pickle_by_value",
    "uninstall",
    "unregister_pickle_by_value",
]

_claim(__name__, [globals()[name] for name in __all__])
_register_former_modules()


def __getattr__(name: str) -> Any:
    if name == "json":
        return importlib.import_module(".json", __name__)
    # cloudpickle exports its helpers too, whatever its version calls them.
    if not name.startswith("_") and hasattr(_cloudpickle, name):
        return getattr(_cloudpickle, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
