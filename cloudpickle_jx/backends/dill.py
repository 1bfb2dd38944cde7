"""dill's own pair. It refuses Java objects."""

from __future__ import annotations

from typing import Any

import dill

from .registry import Backend


class DillPickler(dill.Pickler):
    def __init__(self, file: Any, **options: Any) -> None:
        # By default dill binds a function to the loader's __main__, where its globals are missing.
        super().__init__(file, recurse=True, **options)


class DillUnpickler(dill.Unpickler):
    def __init__(self, file: Any, **options: Any) -> None:
        # By default dill gives the top object, and it alone, the class of that name in __main__.
        super().__init__(file, ignore=True, **options)


BACKEND = Backend("dill", DillPickler, DillUnpickler, frozenset({"functions"}))
