"""Moves primitive arrays between Java and Python buffers with one copy."""

from __future__ import annotations

import ctypes
from typing import Any

from .helper import helper


class _Buffer(ctypes.Structure):
    """CPython's Py_buffer. Only its first and third members are read."""

    _fields_ = (
        ("address", ctypes.c_void_p),
        ("owner", ctypes.c_void_p),
        ("size", ctypes.c_ssize_t),
        ("rest", ctypes.c_void_p * 16),
    )


_POINTER = ctypes.POINTER(_Buffer)
_acquire = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, _POINTER, ctypes.c_int)(
    ("PyObject_GetBuffer", ctypes.pythonapi)
)
_release = ctypes.PYFUNCTYPE(None, _POINTER)(("PyBuffer_Release", ctypes.pythonapi))
_new_bytes = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t)(
    ("PyBytes_FromStringAndSize", ctypes.pythonapi)
)


class pinned:
    """Gives a contiguous buffer's address and size, which hold until the block ends."""

    def __init__(self, data: Any) -> None:
        self._buffer = _Buffer()
        _acquire(data, self._buffer, 0)

    def __enter__(self) -> tuple[int, int]:
        return self._buffer.address or 0, self._buffer.size

    def __exit__(self, *error: object) -> None:
        _release(self._buffer)


def export(array: Any) -> tuple[bytes, int]:
    """A Java array's bytes, little-endian, and their checksum."""
    memory = helper().Memory
    # As in the C API, the bytes are made blank and filled before anyone else can see them.
    data = _new_bytes(None, memory.byteSize(array))
    with pinned(data) as (address, _):
        return data, int(memory.export(array, address))
