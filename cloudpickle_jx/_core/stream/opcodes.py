"""Splits a pickle into opcodes without running or decoding anything."""

from __future__ import annotations

import pickle
import pickletools
from collections.abc import Iterator
from typing import Any

from cloudpickle_jx.errors import damaged

_LINE, _TWO_LINES = -1, -9
_LENGTH_WIDTHS = {
    pickletools.TAKEN_FROM_ARGUMENT1: 1,
    pickletools.TAKEN_FROM_ARGUMENT4: 4,
    pickletools.TAKEN_FROM_ARGUMENT4U: 4,
    pickletools.TAKEN_FROM_ARGUMENT8U: 8,
}


def _argument_size(opcode: pickletools.OpcodeInfo) -> int:
    if opcode.arg is None:
        return 0
    return _TWO_LINES if opcode.arg.name == "stringnl_noescape_pair" else opcode.arg.n


_OPCODES = {ord(opcode.code): (opcode, _argument_size(opcode)) for opcode in pickletools.opcodes}


class BufferSource:
    """Reads from bytes or a memory map without copying, so a false length allocates nothing."""

    def __init__(self, data: Any, position: int = 0, end: int | None = None) -> None:
        self.data = data
        self.position = position
        self.end = len(data) if end is None else end
        self._view = memoryview(data)

    def read(self, size: int) -> memoryview:
        start, self.position = self.position, min(self.position + size, self.end)
        return self._view[start : self.position]

    def readline(self) -> memoryview:
        newline = self.data.find(b"\n", self.position, self.end)
        return self.read((self.end if newline < 0 else newline + 1) - self.position)


def scan(source: Any) -> Iterator[tuple[pickletools.OpcodeInfo, Any, Any]]:
    """Yields (opcode, its length prefix, its argument) for one pickle, up to and with STOP."""

    def exactly(size: int) -> Any:
        data = source.read(size)
        if len(data) != size:
            raise pickle.UnpicklingError("the stream is cut short (truncated)")
        return data

    def line() -> Any:
        data = source.readline()
        if data[-1:] != b"\n":
            raise pickle.UnpicklingError("the stream is cut short (truncated)")
        return data

    while True:
        code = exactly(1)[0]
        if code not in _OPCODES:
            raise damaged(f"byte 0x{code:02x} is not a pickle opcode")
        opcode, size = _OPCODES[code]
        if size >= 0:
            yield opcode, b"", exactly(size) if size else b""
        elif size == _LINE:
            yield opcode, b"", line()
        elif size == _TWO_LINES:
            yield opcode, b"", bytes(line()) + bytes(line())
        else:
            prefix = exactly(_LENGTH_WIDTHS[size])
            yield opcode, prefix, exactly(int.from_bytes(prefix, "little"))
        if opcode.name == "STOP":
            return


def memo_index(opcode: pickletools.OpcodeInfo, argument: Any) -> int:
    """The argument of a PUT or GET of any width."""
    return int(bytes(argument)) if opcode.name in ("PUT", "GET") else int.from_bytes(argument, "little")


def count_memo_entries(data: bytes | bytearray, before: int) -> int:
    """The size of a reader's memo after these pickles, given its size before."""
    size, source = before, BufferSource(data)
    while source.position < source.end:
        for opcode, _, argument in scan(source):
            if opcode.name == "MEMOIZE":
                size += 1
            elif opcode.name.endswith("PUT"):
                size = max(size, memo_index(opcode, argument) + 1)
    return size


def lower_memo_indexes(data: bytes, amount: int) -> bytes:
    """The pickle as it would be had the memo started with `amount` fewer entries."""
    rewritten, source = bytearray(), BufferSource(data)
    frame_start = frame_end = 0
    for opcode, prefix, argument in scan(source):
        code = opcode.code.encode("latin-1")
        if opcode.name.endswith(("PUT", "GET")):
            index = memo_index(opcode, argument) - amount
            if opcode.name.startswith("LONG") and index < 256:
                code, argument = pickle.BINPUT if code == pickle.LONG_BINPUT else pickle.BINGET, b"\0"
            argument = b"%d\n" % index if opcode.proto == 0 else index.to_bytes(len(argument), "little")
        rewritten += code + prefix + argument
        if code == pickle.FRAME:
            frame_start, frame_end = len(rewritten), source.position + int.from_bytes(argument, "little")
        elif source.position == frame_end:
            rewritten[frame_start - 8 : frame_start] = (len(rewritten) - frame_start).to_bytes(8, "little")
    return bytes(rewritten)
