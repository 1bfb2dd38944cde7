"""The standard library's pure-Python pair."""

from __future__ import annotations

import pickle
from types import FunctionType
from typing import Any

from cloudpickle_jx._core.pickling import PicklerCore
from cloudpickle_jx._core.registry import CARRIES_ALL, Backend
from cloudpickle_jx._core.unpickler import UnpicklerCore

_SAVED_BY_NAME = (bool, float, bytes, str, tuple, list, dict, set, frozenset, type)
_METHODS: dict[type, str] = {
    **{cls: f"save_{cls.__name__}" for cls in _SAVED_BY_NAME},
    type(None): "save_none",
    int: "save_long",
    pickle.PickleBuffer: "save_picklebuffer",
    FunctionType: "save_global",
}


def _save_bytearray(pickler: Any, obj: bytearray) -> None:
    """Python 3.9 forgets to note it in the memo at protocol 5, so one that was shared would load as two."""
    pickle._Pickler.save_bytearray(pickler, obj)  # type: ignore[attr-defined]
    if id(obj) not in pickler.memo:
        pickler.memoize(obj)


# Not a subclass of cloudpickle's Pickler, whose `dispatch` would hide this base's own.
class PythonPickler(PicklerCore, pickle._Pickler):  # type: ignore[misc]
    _jx_base = pickle._Pickler
    # Importing dill rewrites the `dispatch` that this class would inherit.
    dispatch = {cls: getattr(pickle._Pickler, name) for cls, name in _METHODS.items()}
    dispatch[bytearray] = _save_bytearray


class PythonUnpickler(UnpicklerCore, pickle._Unpickler):
    pass


BACKEND = Backend("python", PythonPickler, PythonUnpickler, CARRIES_ALL)
