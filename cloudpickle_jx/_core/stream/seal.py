"""The length and checksum at the start of a stream with an opener, checked before anything runs."""

from __future__ import annotations

import io
import pickle
import re
import zlib
from typing import IO, Any

from cloudpickle_jx._core.stream.chunks import Chunks
from cloudpickle_jx.errors import damaged

_SEAL = b"Vcloudpickle_jx %016x %08x\n" + pickle.POP
_SEAL_PATTERN = re.compile(rb"(?:\x80.)?Vcloudpickle_jx ([0-9a-f]{16}) ([0-9a-f]{8})\n0", re.DOTALL)
_SEAL_SIZE = 2 + len(_SEAL % (0, 0))


def add_seal(body: Chunks, protocol: int) -> None:
    size = checksum = 0
    for piece in body.read():
        size += len(piece) if type(piece) is bytes else memoryview(piece).nbytes
        checksum = zlib.crc32(piece, checksum)
    body.insert(0, _seal(size, checksum, protocol))


def sealed(opcodes: bytes, protocol: int | None) -> bytes:
    protocol = pickle.HIGHEST_PROTOCOL if protocol is None or protocol < 0 else protocol
    return _seal(len(opcodes), zlib.crc32(opcodes), protocol) + opcodes


def _seal(size: int, checksum: int, protocol: int) -> bytes:
    start = b"%b%c" % (pickle.PROTO, protocol) if protocol >= 2 else b""
    return start + _SEAL % (size, checksum)


def check_seal(data: Any) -> None:
    """Raises if the pickle at the start of these bytes has a seal and does not match it."""
    seal = _SEAL_PATTERN.match(data)
    if seal:
        start, size = seal.end(), int(seal[1], 16)
        sealed = memoryview(data)[start : start + size]
        checksum = zlib.crc32(sealed)
        if len(sealed) != size or checksum != int(seal[2], 16):
            _compare(seal, len(sealed), checksum)


def check_seal_ahead(file: IO[bytes]) -> None:
    """The same for a file that can be read twice at no great cost. Its position stays."""
    if type(file) not in (io.BytesIO, io.BufferedReader, io.BufferedRandom, io.FileIO) or not file.seekable():
        return
    start = file.tell()
    try:
        seal = _SEAL_PATTERN.match(file.read(_SEAL_SIZE))
        if seal:
            file.seek(start + seal.end())
            size = checksum = 0
            while piece := file.read(min(int(seal[1], 16) - size, 1 << 20)):
                size, checksum = size + len(piece), zlib.crc32(piece, checksum)
            _compare(seal, size, checksum)
    finally:
        file.seek(start)


def _compare(seal: re.Match[bytes], size: int, checksum: int) -> None:
    missing = int(seal[1], 16) - size
    if missing:
        raise pickle.UnpicklingError(
            f"the stream is cut short (truncated): its last {missing} bytes are missing"
        )
    if checksum != int(seal[2], 16):
        raise damaged("its checksum is wrong")
