"""Registers the backends that ship, through the same door as anyone else's."""

from __future__ import annotations

import functools
import importlib
from typing import Any

from cloudpickle_jx._core.pickler import Pickler
from cloudpickle_jx._core.registry import CARRIES_ALL, PYTHON_RULES, Backend, offer_backend, register_backend
from cloudpickle_jx._core.unpickler import Unpickler
from cloudpickle_jx._reducers import reducer_for


def _load(module: str, attribute: str) -> Any:
    return getattr(importlib.import_module(f"cloudpickle_jx.{module}"), attribute)


PYTHON_RULES.append(reducer_for)
register_backend(Backend("cloudpickle", Pickler, Unpickler, CARRIES_ALL))
offer_backend("python", functools.partial(_load, "_backends.python", "BACKEND"))
offer_backend("pickle5", functools.partial(_load, "_backends.pickle5", "COMPILED"))
offer_backend("pickle5-python", functools.partial(_load, "_backends.pickle5", "PURE"))
offer_backend("dill", functools.partial(_load, "_backends.dill", "BACKEND"))
offer_backend("jpickler", functools.partial(_load, "_jvm.jpickler", "BACKEND"), own_files_name="jpype.pickle")
