"""Fetches from Java a batch: the records that a writer has written since it was last asked."""

from __future__ import annotations

import ctypes
import struct
import threading
from typing import Any, NamedTuple

from cloudpickle_jx._jvm.objects import buffers

#: What Port.end writes first.
_HEAD = struct.Struct("<3q2I")
#: From here on, the inbox holds what GraphReader.readPacket takes: position, checksum and records.
PACKET_START = _HEAD.size - 8
_INBOX_SIZE = 128 << 10


class Batch(NamedTuple):
    records: bytes
    checksum: int
    #: The names of the classes that are new in it, separated by spaces.
    classes: str
    #: Changes whenever the class path does.
    class_path_version: int
    #: How many batches the writer has handed over before.
    position: int


class _Inbox(threading.local):
    """Memory that Java writes a small batch to, which saves the calls that would fetch it."""

    def __init__(self) -> None:
        self.memory: Any = (ctypes.c_char * _INBOX_SIZE)()
        self.address = ctypes.addressof(self.memory)


inbox = _Inbox()


def take_batch(port: Any) -> Batch:
    if port.end(inbox.address):
        return batch_in_inbox()
    size, names_size, class_path_version, position, _ = _HEAD.unpack_from(inbox.memory)
    names = buffers.filled(names_size, port.exportNames)[0].decode()
    return Batch(*buffers.filled(size, port.exportRecords), names, class_path_version, position)


def batch_in_inbox() -> Batch:
    memory = inbox.memory
    size, names_size, class_path_version, position, checksum = _HEAD.unpack_from(memory)
    end = _HEAD.size + size
    names = memory[end : end + names_size].decode()
    return Batch(memory[_HEAD.size : end], checksum, names, class_path_version, position)
