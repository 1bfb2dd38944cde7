"""dill's own pair. It is imported only on use, because importing it changes pickle._Pickler."""

from __future__ import annotations

import importlib
from types import CodeType
from typing import Any

from cloudpickle_jx._core.registry import Backend
from cloudpickle_jx._reducers.code.writing import reduce_code_alone


def _pickler(file: Any, **options: Any) -> Any:
    # By default dill binds a function to the loader's __main__, where its globals are missing.
    pickler = importlib.import_module("dill").Pickler(file, recurse=True, **options)
    pickler.reducer_override = _reduce
    return pickler


def _reduce(obj: Any) -> Any:
    if type(obj) is bytearray:
        # Python 3.9's own way leaves it out of the memo, so one that was shared would load as two.
        return bytearray, (bytes(obj),)
    # dill would hand one Python's bytecode to another, which can crash it.
    return reduce_code_alone(obj) if type(obj) is CodeType else NotImplemented


def _unpickler(file: Any, **options: Any) -> Any:
    # By default dill gives the top object, and it alone, the class of that name in __main__.
    return importlib.import_module("dill").Unpickler(file, ignore=True, **options)


BACKEND = Backend("dill", _pickler, _unpickler, frozenset({"functions"}), requires=("dill",))
