"""The standard library's pure-Python pair."""

from __future__ import annotations

import pickle

from ..core import PicklerCore
from ..unpickler import UnpicklerCore
from .jvm import CARRIES_ALL
from .registry import Backend


# Not a subclass of cloudpickle's Pickler, whose `dispatch` would hide this engine's own.
class PythonPickler(PicklerCore, pickle._Pickler):  # type: ignore[misc]
    engine = pickle._Pickler


class PythonUnpickler(UnpicklerCore, pickle._Unpickler):
    pass


BACKEND = Backend("python", PythonPickler, PythonUnpickler, CARRIES_ALL)
