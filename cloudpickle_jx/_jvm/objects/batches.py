"""Fetches from Java what a writer has written since it was last asked."""

from __future__ import annotations

import ctypes
import struct
import threading
from typing import Any, NamedTuple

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
    port.end(address, _ROOM)
    names_size, size, checksum, class_path_version = _HEAD.unpack_from(memory)
    if checksum < 0:
        names = buffers.filled(names_size, port.exportNames)[0]
        records, checksum = buffers.filled(size, port.exportRecords)
    else:
        start = _HEAD.size + names_size
        names, records = memory[_HEAD.size : start], memory[start : start + size]
    return Batch(records, checksum, names.decode(), class_path_version)
