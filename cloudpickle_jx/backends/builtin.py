"""Registers the backends that ship, through the same door as anyone else's."""

from __future__ import annotations

import functools
import importlib
from typing import Any

from ..pickler import Pickler
from ..unpickler import Unpickler
from . import jvm
from .registry import Backend, offer_backend, register_backend


def _load(module: str, attribute: str) -> Any:
    return getattr(importlib.import_module(f"{__package__}.{module}"), attribute)


register_backend(Backend("cloudpickle", Pickler, Unpickler, jvm.CARRIES_ALL))
register_backend(jvm.BACKEND)
offer_backend("python", functools.partial(_load, "python", "BACKEND"))
offer_backend("pickle5", functools.partial(_load, "pickle5", "COMPILED"))
offer_backend("pickle5-python", functools.partial(_load, "pickle5", "PURE"))
offer_backend("dill", functools.partial(_load, "dill", "BACKEND"))
offer_backend("jpickler", functools.partial(_load, "jpickler", "BACKEND"), own_files_name="jpype.pickle")
