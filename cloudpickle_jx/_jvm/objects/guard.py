"""Makes plain pickle refuse what JPype hands out. Left alone, it writes an ArrayList as an empty one."""

from __future__ import annotations

import contextlib
import copyreg
import threading
from collections.abc import Iterator
from typing import Any

import _jpype

from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._jvm.objects.handles import PRIMITIVES, is_part_of_jpype, reduce_primitive
from cloudpickle_jx.errors import refusal

_lock = threading.Lock()
_holders = 0
_patches = Patches()


def _refuse(obj: Any) -> Any:
    name = obj.__name__ if isinstance(obj, type) else type(obj).__name__
    raise refusal(name, "this pickler cannot write what JPype hands out", "Use cloudpickle_jx.dumps")


def _refuse_object(obj: Any, protocol: int) -> Any:
    return reduce_primitive(obj) if type(obj) in PRIMITIVES else _refuse(obj)


def _refuse_class(cls: Any) -> Any:
    return cls.__name__ if is_part_of_jpype(cls) else _refuse(cls)


@contextlib.contextmanager
def plain_pickle_refuses() -> Iterator[None]:
    """A reduction per object would split shared objects silently, so there is only the refusal."""
    global _holders
    with _lock:
        _holders += 1
        if _holders == 1:
            _patches.set(_jpype._JObject, "__reduce_ex__", _refuse_object)
            _patches.set_item(copyreg.dispatch_table, _jpype._JClass, _refuse_class)  # type: ignore[attr-defined]
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _patches.undo()
