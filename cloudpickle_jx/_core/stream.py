"""Joins a pickle's body with what has to be loaded before and after it. See docs/format.md."""

from __future__ import annotations

import contextlib
import functools
import io
import pickle
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, Callable

from cloudpickle_jx.errors import damaged

_SEAL = b"Vcloudpickle_jx %016x %08x\n" + pickle.POP
_SEAL_PATTERN = re.compile(rb"(?:\x80.)?Vcloudpickle_jx ([0-9a-f]{16}) ([0-9a-f]{8})\n0", re.DOTALL)
_SEAL_SIZE = 2 + len(_SEAL % (0, 0))
#: The compiled base of io.RawIOBase and io.FileIO, which is much quicker to test for.
_RAW_FILE = io.FileIO.__mro__[1]
_SMALL = 512
_BINGET, _LONG_BINGET = ord(pickle.BINGET), ord(pickle.LONG_BINGET)


class Chunks(list):  # type: ignore[type-arg]
    """A file that keeps what it is given. Large buffers are held, not copied."""

    __slots__ = ()

    write = list.append

    def read(self) -> Iterator[Any]:
        """The stream's bytes, in pieces."""
        return iter(self)

    def size(self) -> int:
        return sum(memoryview(chunk).nbytes for chunk in self)

    def write_to(self, write: Callable[[Any], Any]) -> None:
        """Lets go of each chunk once it is written, so it can be called only once."""
        self.reverse()
        while self:
            write(self.pop())

    def replace_stop(self, opcode: bytes) -> None:
        """The replacement has STOP's length, so the frame around it stays whole."""
        self[-1] = bytes(self[-1])[:-1] + opcode


def writer_of(file: Any) -> Callable[[Any], Any]:
    if not hasattr(file, "write"):
        raise TypeError("file must have a 'write' attribute")
    return functools.partial(_write_all, file) if issubclass(type(file), _RAW_FILE) else file.write


def _write_all(file: Any, chunk: Any) -> None:
    """An unbuffered file may take only a part, as a socket with a timeout does."""
    written = file.write(chunk)
    rest = pickle.PickleBuffer(chunk).raw()
    while written and written < len(rest):
        rest = rest[written:]
        written = file.write(rest)


def unmemoized(obj: Any, protocol: int, kind: Any = pickle.Pickler, **options: Any) -> Chunks:
    """A pickle that leaves the reader's memo alone. It can hold no sharing and no cycle."""
    chunks = Chunks()
    pickler = kind(chunks, protocol, **options)
    pickler.fast = True
    pickler.dump(obj)
    return chunks


@contextlib.contextmanager
def discarding_next(chunks: Chunks) -> Iterator[None]:
    """Makes the next pickle in `chunks` part of the previous one, loaded for its effects alone."""
    chunks.replace_stop(pickle.NONE)
    yield
    chunks.replace_stop(pickle.POP)
    chunks.append(pickle.POP + pickle.STOP)


def refers_to(body: Chunks, index: int) -> bool:
    """Whether the pickle gets this entry from the memo."""
    from cloudpickle_jx._core.opcodes import BufferSource, memo_index, scan

    opcodes = scan(BufferSource(b"".join(body.read())))
    return any(code.name.endswith("GET") and memo_index(code, value) == index for code, _, value in opcodes)


def drop_reserved(body: Chunks, protocol: int, count: int, compiled: bool) -> bool:
    """Rids a small pickle of its unused reserved memo indexes, and returns whether it could.

    Small pickles get compared and used as keys, so they should be the same bytes with and without
    JPype imported. CPython's own tests of pickle expect that too.
    """
    opcodes = body[0]
    if len(body) > 1:
        # The compiled engine follows a short chunk only with the raw data of one large value.
        if protocol < 4 or not compiled or any(len(chunk) >= _SMALL for chunk in body[::2]):
            return False
        opcodes = b"".join(body[::2])
    if len(opcodes) >= _SMALL:
        return False
    if protocol >= 4:
        # Indexes are implicit here, and matter only to a GET.
        return _BINGET not in opcodes and _LONG_BINGET not in opcodes
    from cloudpickle_jx._core.opcodes import lower_memo_indexes

    body[0] = lower_memo_indexes(opcodes, count)
    return True


def fill_reserved(body: Chunks, protocol: int, count: int) -> None:
    """Keeps the reader's memo in step where indexes were reserved for carriers that carried nothing."""
    if protocol < 4:
        return  # Each entry says where it goes.
    filler = (pickle.NONE + pickle.MEMOIZE + pickle.POP) * count
    if count > 1 or body[0][2:3] != pickle.FRAME:
        # Pickle leaves at most three bytes in a row outside a frame.
        filler = pickle.MARK + filler + pickle.POP_MARK
        filler = pickle.FRAME + len(filler).to_bytes(8, "little") + filler
    body[0] = body[0][:2] + filler + body[0][2:]


def assemble(body: Chunks, protocol: int, openers: Mapping[int, Any], fresh: Iterable[int]) -> None:
    """Starts the body with what puts each opener's result at its index in the memo, and seals the whole."""
    opening = Chunks()
    for index in sorted({*openers, *fresh}):
        opening += unmemoized(openers.get(index), protocol)
        opening.replace_stop(pickle.NONE)
        opening.append(pickle.POP + _put(index, protocol) + pickle.POP)
    body[:0] = opening
    checksum = 0
    for piece in body.read():
        checksum = zlib.crc32(piece, checksum)
    start = pickle.PROTO + bytes([protocol]) if protocol >= 2 else b""
    body.insert(0, start + _SEAL % (body.size(), checksum))


def _put(index: int, protocol: int) -> bytes:
    return b"p%d\n" % index if protocol == 0 else pickle.LONG_BINPUT + index.to_bytes(4, "little")


def check_seal(data: Any) -> None:
    """Raises if the pickle at the start of these bytes has a seal and does not match it."""
    seal = _SEAL_PATTERN.match(data)
    if seal:
        sealed = memoryview(data)[seal.end() : seal.end() + int(seal[1], 16)]
        _compare(seal, sealed.nbytes, zlib.crc32(sealed))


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
