"""Moves primitive arrays between Java and Python buffers with one copy."""

from __future__ import annotations

import ctypes
from typing import Any, Callable

_BYTES_HEADER = bytes.__basicsize__ - 1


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
        self._data = data
        self._buffer = None if type(data) is bytes else _Buffer()

    def __enter__(self) -> tuple[int, int]:
        if self._buffer is None:
            return id(self._data) + _BYTES_HEADER, len(self._data)
        _acquire(self._data, self._buffer, 0)
        return self._buffer.address or 0, self._buffer.size

    def __exit__(self, *error: object) -> None:
        if self._buffer is not None:
            _release(self._buffer)


def filled(size: int, fill: Callable[[int], Any]) -> tuple[bytes, int]:
    """New bytes that `fill` has written, given their address, and the checksum that it may return."""
    # As in the C API, the bytes are made blank and filled before anyone else can see them.
    data = _new_bytes(None, size)
    return data, int(fill(id(data) + _BYTES_HEADER) or 0)
