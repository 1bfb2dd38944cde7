"""Finds out which part of its array a slice shows.

JPype hands Java the whole array for a slice, and offers no way to ask for the bounds. They are read
from its native record, whose layout is first confirmed on a slice with known bounds.
"""

from __future__ import annotations

import ctypes
import functools
import struct
from typing import Any

import jpype

from cloudpickle_jx.errors import refusal

#: start, step, length, is a slice
_BOUNDS = struct.Struct("iii?")
#: The bounds follow a handful of pointers.
_OFFSETS = range(8, 49, 4)


def _record(array: Any) -> int:
    return ctypes.c_size_t.from_address(id(array) + object.__basicsize__).value


def _read(record: int, offset: int) -> tuple[Any, ...]:
    return _BOUNDS.unpack(ctypes.string_at(record + offset, _BOUNDS.size))


@functools.cache
def _offset() -> int:
    sample = jpype.JByte[:](100)[13:90:7]
    for offset in _OFFSETS:
        if _read(_record(sample), offset) == (13, 7, len(sample), True):
            return offset
    raise refusal(
        "a Java array", f"JPype {jpype.__version__} hides whether it is a slice", "Upgrade cloudpickle_jx"
    )


def slice_of(array: Any) -> slice | None:
    """The slice that gives this view of the whole array, or None if it is the whole array."""
    record = _record(array)
    if not record:
        return None  # A typed null.
    start, step, length, is_slice = _read(record, _offset())
    if not is_slice:
        return None
    stop = start + step * length
    return slice(start, stop if stop >= 0 else None, step) if length else slice(0, 0)
