"""Lets a stream choose, as it loads, between its own Python's way and another version's.

The choice is made with the standard library alone, so this package is imported only by a Python
whose bytecode differs from the writer's.
"""

from __future__ import annotations

import importlib
import importlib.util
import sys
from typing import Any, Callable

from cloudpickle_jx import format
from cloudpickle_jx._core.standins import Reduced, Reduction, StandIn, call, last_of

PYTHON = "{}.{}".format(*sys.version_info)

#: Private modules in which some versions define what all versions export from a public one.
_MOVED = {"pathlib._local": "pathlib", "_py_warnings": "warnings"}
_RENAMED = {
    ("_thread", "lock"): ("threading", "Lock"),
    ("builtins", "weakref"): ("weakref", "ref"),
    ("enum", "EnumType"): ("enum", "EnumMeta"),
    ("re", "PatternError"): ("re", "error"),
    ("typing", "Union"): ("typing", "Union"),  # From 3.14 on, cloudpickle takes it for types.UnionType.
}

_LOADERS_MAGIC = call(getattr, call(importlib.import_module, "importlib.util"), "MAGIC_NUMBER")
_MODULE = call(
    importlib.import_module,
    call(dict.get, {importlib.util.MAGIC_NUMBER: "builtins"}, _LOADERS_MAGIC, format.__name__),
)
# A release that lacks one of the functions must fail here, and not go on to the writer's bytecode.
_CHECK = call(call(getattr, _MODULE, format.check_version.__name__, int), format.VERSION)
_CHECKED_MODULE = Reduced(last_of(_CHECK, _MODULE))


def by_version(same: Any, other: Callable[..., Any]) -> StandIn:
    """Loads as `same` on the writer's Python, and as `other`, a function of format.py, on any other."""
    return call(getattr, _CHECKED_MODULE, other.__name__, same)


SET_IF_KNOWN = by_version(setattr, format.set_if_known)


def by_lasting_name(obj: Any) -> Reduction:
    """For a class or function that only some versions know by its own name. Otherwise NotImplemented."""
    module, name = str(getattr(obj, "__module__", "")), obj.__qualname__
    lasting = (_MOVED[module], name) if module in _MOVED else _RENAMED.get((module, name))
    if lasting is None or getattr(sys.modules.get(lasting[0]), lasting[1], None) is not obj:
        return NotImplemented
    return getattr, (call(importlib.import_module, lasting[0]), lasting[1])
