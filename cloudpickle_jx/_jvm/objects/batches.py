"""Fetches from Java what a writer has written since it was last asked."""

from __future__ import annotations

import ctypes
import struct
import threading
from typing import Any, NamedTuple

from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.objects import buffers

#: What Port.end writes first. A batch that fits into the room after it needs no further call.
_HEAD = struct.Struct("<4q")
_ROOM = 128 << 10


class Batch(NamedTuple):
    records: bytes
    checksum: int
    #: The names of the classes that are new in it, separated by spaces.
    classes: str
    #: Changes whenever the class path does.
    class_path_version: int


class _Inbox(threading.local):
    def __init__(self) -> None:
        memory = (ctypes.c_char * _ROOM)()
        self.place = memory, ctypes.addressof(memory)


_inbox = _Inbox()


def take_batch(port: Any) -> Batch:
    memory, address = _inbox.place
    if port.end(address, _ROOM):
        return _read(memory)
    names_size, size, _, class_path_version = _HEAD.unpack_from(memory)
    names = buffers.filled(names_size, port.exportNames)[0]
    return Batch(*buffers.filled(size, port.exportRecords), names.decode(), class_path_version)


def batch_of(obj: Any) -> Batch | None:
    """The batch whose one root is this object, or None if that takes more than one call into Java."""
    java = helper()
    memory, address = _inbox.place
    return _read(memory) if java.Port.dumpAlone(java.classes, obj, type(obj), address, _ROOM) else None


def _read(memory: Any) -> Batch:
    names_size, size, checksum, class_path_version = _HEAD.unpack_from(memory)
    start = _HEAD.size + names_size
    names = memory[_HEAD.size : start].decode()
    return Batch(memory[start : start + size], checksum, names, class_path_version)
