"""Reads and renumbers the memo indexes in pickles that we have written, without running anything."""

from __future__ import annotations

import io
import pickle
import pickletools
from collections.abc import Iterator
from typing import Any


def _scan(data: bytes) -> Iterator[tuple[Any, Any, int, int]]:
    """Each opcode with its argument, its start and its end. `pickletools.genops` fails on non-ASCII names."""
    file, start = io.BytesIO(data), 0
    while code := file.read(1):
        opcode, argument = pickletools.code2op[code.decode("latin-1")], None  # type: ignore[attr-defined]
        if code == pickle.GLOBAL:
            file.readline()
        if opcode.arg is not None:
            is_line = opcode.arg.n == pickletools.UP_TO_NEWLINE
            argument = file.readline() if is_line else opcode.arg.reader(file)
        yield opcode, argument, start, (start := file.tell())


def refers_to(data: bytes, index: int) -> bool:
    """Whether the pickle gets this entry from the memo."""
    return any(opcode.name.endswith("GET") and int(argument) == index for opcode, argument, *_ in _scan(data))


def count_memo_entries(data: bytes | bytearray, size: int) -> int:
    """The size of a reader's memo after these pickles, given its size before."""
    for opcode, argument, *_ in _scan(bytes(data)):
        if opcode.name == "MEMOIZE":
            size += 1
        elif opcode.name.endswith("PUT"):
            size = max(size, int(argument) + 1)
    return size


def lower_memo_indexes(data: bytes, amount: int) -> bytes:
    """The pickle as it would be had the memo started with `amount` fewer entries."""
    rewritten = bytearray()
    frame_start = frame_end = 0
    for opcode, argument, start, end in _scan(data):
        if not opcode.name.endswith(("PUT", "GET")):
            rewritten += data[start:end]
        elif opcode.proto == 0:
            rewritten += b"%c%d\n" % (data[start], int(argument) - amount)
        else:
            is_long = argument - amount > 255
            rewritten += getattr(pickle, f"{'LONG_' * is_long}BIN{opcode.name[-3:]}")
            rewritten += (argument - amount).to_bytes(4 if is_long else 1, "little")
        if opcode.name == "FRAME":
            frame_start, frame_end = len(rewritten), end + argument
        elif end == frame_end:
            rewritten[frame_start - 8 : frame_start] = (len(rewritten) - frame_start).to_bytes(8, "little")
    return bytes(rewritten)
