"""The module names that streams of format version 1 may hold, and that the package no longer has.

Such a stream names a public function or class by the module that then defined it, as in
`cloudpickle_jx.pickler dumps`. And with a function by value that uses this package, it imports each
submodule whose name the function's code happens to contain, such as `stream` for `self.stream`.
"""

from __future__ import annotations

import importlib
import sys
from types import ModuleType
from typing import Any

from cloudpickle_jx._core.registry import find_backend

#: By former package: its modules.
_MODULES = {
    "": "cli core dispatch import_hooks memo opcodes patches paths pickler python2 runner standins stream "
    "unpickler upstream workers",
    ".backends": "builtin dill handover jpickler jvm pickle5 python registry",
    ".documents": "decoding encoding markers",
    ".hosts": "cloudpickle contents dask faulthandler gymnasium jpype loky main_script messages "
    "multiprocessing pool queues ray stable_baselines3 start_method torch",
    ".inspection": "machine report",
    ".jvm": "buffers callbacks carrier copying description exiting fork graph guard handles helper launch "
    "on_demand settings signals slices table usage",
    ".python": "attributes bytecode classes enums exceptions functions modules ownership stdlib "
    "type_hints weak",
}
#: The classes that are not public, by the module that has them now.
_PRIVATE = {
    "Installation": "_install.installation",
    "PicklerCore": "_core.pickling",
    "UnpicklerCore": "_core.unpickler",
}
#: What `backends()` handed out, by its former name: the backend, and its field.
_BACKEND_PARTS = {
    "_pickler": ("dill", "pickler"),
    "_unpickler": ("dill", "unpickler"),
    "CheckedJPickler": ("jpickler", "pickler"),
    "StartingJUnpickler": ("jpickler", "unpickler"),
    "_describe_jvm": ("jpickler", "prepare"),
    "_LazyCarrier": ("jvm", "carrier"),
    "PythonPickler": ("python", "pickler"),
    "PythonUnpickler": ("python", "unpickler"),
    "CompiledPickler": ("pickle5", "pickler"),
    "CompiledUnpickler": ("pickle5", "unpickler"),
    "PurePickler": ("pickle5-python", "pickler"),
    "PureUnpickler": ("pickle5-python", "unpickler"),
}


def _find(name: str) -> Any:
    package = sys.modules["cloudpickle_jx"]
    if name in _PRIVATE:
        return getattr(importlib.import_module(f"cloudpickle_jx.{_PRIVATE[name]}"), name)
    if name in package.__all__:
        return getattr(package, name)
    if name not in _BACKEND_PARTS:
        raise AttributeError(name)
    backend, field = _BACKEND_PARTS[name]
    return getattr(find_backend(backend), field)


def register_former_modules() -> None:
    """One module answers to all the names.

    It goes straight into sys.modules because an import would also set the package's attribute of
    that name, and so replace the function `backends`.
    """
    module = ModuleType("cloudpickle_jx.pickler", __doc__)
    vars(module).update(__getattr__=_find)
    for package, names in _MODULES.items():
        sys.modules.setdefault(f"cloudpickle_jx{package}", module)
        sys.modules.update({f"cloudpickle_jx{package}.{name}": module for name in names.split()})
