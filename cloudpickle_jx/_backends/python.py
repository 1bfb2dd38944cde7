"""The standard library's pure-Python pair."""

from __future__ import annotations

import pickle
from types import FunctionType

from cloudpickle_jx._core.pickling import PicklerCore
from cloudpickle_jx._core.registry import CARRIES_ALL, Backend
from cloudpickle_jx._core.unpickler import UnpicklerCore

_SAVED_BY_NAME = (bool, float, bytes, bytearray, str, tuple, list, dict, set, frozenset, type)
_METHODS: dict[type, str] = {
    **{cls: f"save_{cls.__name__}" for cls in _SAVED_BY_NAME},
    type(None): "save_none",
    int: "save_long",
    pickle.PickleBuffer: "save_picklebuffer",
    FunctionType: "save_global",
}


# Not a subclass of cloudpickle's Pickler, whose `dispatch` would hide this base's own.
class PythonPickler(PicklerCore, pickle._Pickler):  # type: ignore[misc]
    _jx_base = pickle._Pickler
    # Importing dill rewrites the `dispatch` that this class would inherit.
    dispatch = {cls: getattr(pickle._Pickler, name) for cls, name in _METHODS.items()}


class PythonUnpickler(UnpicklerCore, pickle._Unpickler):
    pass


BACKEND = Backend("python", PythonPickler, PythonUnpickler, CARRIES_ALL)
