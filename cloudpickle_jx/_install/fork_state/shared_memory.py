"""Arrays and buffers over memory that processes share, which must not arrive as private copies.

Whoever mapped the memory (RawArray, SharedMemory, numpy.memmap, torch), Linux tells which file is
behind an address. The worker maps the same part of that file.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import mmap
import os
import sys
from typing import Any, Callable, NamedTuple

from cloudpickle_jx._core.standins import Reduction, call
from cloudpickle_jx._install.fork_state.memory_owners import find_shared
from cloudpickle_jx._install.fork_state.missing import UnshareableError

_MAPS, _DESCRIPTORS = "/proc/self/maps", "/proc/self/fd"


class _Mapping(NamedTuple):
    start: int
    end: int
    offset: int
    inode: int
    path: str
    writable: bool


class SharedMemory:
    """The reducers for one new worker. `hand_over` gives what loads there as a descriptor."""

    def __init__(self, hand_over: Callable[[int], Any]) -> None:
        self._hand_over = hand_over
        self._sent: dict[_Mapping, Any] = {}

    def reduce_array(self, array: Any) -> Reduction:
        if array.base is None or array.dtype.hasobject or not array.size:
            return NotImplemented
        numpy, address = sys.modules["numpy"], array.ctypes.data
        base = array.base
        if (found := self._locate(array, address)) is not None:
            buffer, offset = found
        elif type(base) is type(array) is numpy.ndarray and base.flags.forc and not base.dtype.hasobject:
            # A view stays a view, so that the worker's writes to one show in the other.
            buffer, offset = base, address - base.ctypes.data
        else:
            return NotImplemented
        layout = array.shape, array.dtype, buffer, offset, array.strides
        return _make_view, (type(array), layout, array.flags.writeable)

    def reduce_buffer(self, buffer: Any) -> Reduction:
        """For a memoryview or an mmap."""
        with memoryview(buffer) as view:
            if view.readonly or not view.nbytes or not view.c_contiguous:
                return NotImplemented
            address = ctypes.addressof(ctypes.c_char.from_buffer(view))
            layout = view.nbytes, view.format, view.shape
        if type(buffer) is mmap.mmap and (mapping := self._mapping_at(address)) is not None:
            offset = mapping.offset + address - mapping.start
            return _map, (self._file_of(mapping), len(buffer), offset, True, buffer.tell())
        found = self._locate(buffer, address)
        return NotImplemented if found is None else (_make_memoryview, (*found, *layout))

    def _locate(self, obj: Any, address: int) -> tuple[Any, int] | None:
        """What loads as the shared mapping that holds the address, and the offset in it."""
        if self._mappings is None:
            found = find_shared(obj, _map)
            return found and (found[0], address - found[1])
        mapping = self._mapping_at(address)
        if mapping is None:
            return None
        if mapping not in self._sent:
            size = mapping.end - mapping.start
            self._sent[mapping] = call(_map, self._file_of(mapping), size, mapping.offset, mapping.writable)
        return self._sent[mapping], address - mapping.start

    def _mapping_at(self, address: int) -> _Mapping | None:
        return next((each for each in self._mappings or () if each.start <= address < each.end), None)

    @functools.cached_property
    def _mappings(self) -> list[_Mapping] | None:
        if sys.platform != "linux" or not os.path.exists(_MAPS):
            return None
        found = []
        with open(_MAPS, errors="surrogateescape") as lines:
            for line in lines:
                span, access, offset, _, inode, *path = line.rstrip("\n").split(maxsplit=5)
                if access.endswith("s"):
                    start, end = (int(each, 16) for each in span.split("-"))
                    found.append(
                        _Mapping(start, end, int(offset, 16), int(inode), "".join(path), "w" in access)
                    )
        return found

    def _file_of(self, mapping: _Mapping) -> Any:
        """The file's path, or an open descriptor of it if it has been unlinked."""
        with contextlib.suppress(OSError):
            if os.stat(mapping.path).st_ino == mapping.inode and not mapping.path.startswith("/dev/shm/"):
                return mapping.path
        for name in os.listdir(_DESCRIPTORS):
            with contextlib.suppress(OSError):
                path, inode = os.readlink(f"{_DESCRIPTORS}/{name}"), os.fstat(int(name)).st_ino
                if (path, inode) == (mapping.path, mapping.inode):
                    return self._hand_over(int(name))
        if os.path.isfile(mapping.path):
            return mapping.path
        raise UnshareableError(
            "its memory is shared, but has no file by which another process could map it, "
            "as that of multiprocessing.RawArray has"
        )


def _map(file: Any, size: int, offset: int, writable: bool, position: int = 0) -> mmap.mmap:
    is_path = type(file) is str
    descriptor = os.open(file, os.O_RDWR if writable else os.O_RDONLY) if is_path else os.dup(file)
    try:
        # A mapping is whole pages, so it may reach past the end of its file.
        size = min(size, os.fstat(descriptor).st_size - offset)
        access = mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ
        mapped = mmap.mmap(descriptor, size, access=access, offset=offset)
    finally:
        os.close(descriptor)
    mapped.seek(position)
    return mapped


def _make_view(cls: Any, layout: tuple[Any, ...], writable: bool) -> Any:
    import numpy

    array = numpy.ndarray(*layout).view(cls)
    if not writable:
        array.flags.writeable = False
    return array


def _make_memoryview(mapped: mmap.mmap, offset: int, size: int, item: Any, shape: Any) -> memoryview:
    return memoryview(mapped)[offset : offset + size].cast(item.lstrip("<@"), shape)
