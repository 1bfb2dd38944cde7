"""The module names that streams of format version 1 may hold, and that the package no longer has.

Such a stream names a public function or class by the module that then defined it, as in
`cloudpickle_jx.pickler dumps`. And with a function by value that uses this package, it imports each
submodule whose name the function's code happens to contain, such as `stream` for `self.stream`.
"""

from __future__ import annotations

import dis
import importlib
import sys
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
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


def find_spec(name: str, asker: FrameType | None) -> ModuleSpec | None:
    """A former module exists only for an unpickler. `asker` is the frame that is looking for it."""
    former = name.removeprefix("cloudpickle_jx")
    package, _, module = former.rpartition(".")
    is_former = former in _MODULES or module in _MODULES.get(package, "").split()
    if not is_former or _is_programs_import(asker):
        return None
    return ModuleSpec(name, _Loader, is_package=former in _MODULES)  # type: ignore[arg-type]


def _is_programs_import(frame: FrameType | None) -> bool:
    """Unpicklers call `__import__`, where a program has an import statement or calls importlib."""
    through_importlib = False
    while frame is not None and "importlib" in str(frame.f_globals.get("__name__")):
        through_importlib |= frame.f_globals["__name__"] in ("importlib", "importlib.util")
        frame = frame.f_back
    if frame is None or frame.f_code.co_name == "find_class":
        return False
    return through_importlib or frame.f_code.co_code[frame.f_lasti] == dis.opmap["IMPORT_NAME"]


class _Loader:
    @staticmethod
    def create_module(spec: ModuleSpec) -> None:
        return None

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        vars(module).update(__getattr__=_find)
        if module.__name__ == "cloudpickle_jx.backends":
            sys.modules["cloudpickle_jx"].__class__ = _KeepingBackends


class _KeepingBackends(ModuleType):
    """The package's class for a moment. An import ends by setting its attribute, which is now a function."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "backends":
            name, value = "__class__", ModuleType
        super().__setattr__(name, value)
