"""A stream in pieces, held until its dump has succeeded."""

from __future__ import annotations

import contextlib
import functools
import io
import pickle
from collections.abc import Iterator
from typing import IO, Any, Callable

#: The compiled base of io.RawIOBase and io.FileIO, which is much quicker to test for.
_RAW_FILE = io.FileIO.__mro__[1]
#: A spool keeps this much in memory.
_KEPT_BYTES = 256 << 10
#: A shorter chunk is the opcodes between two large buffers, and not worth moving to a file.
_MIN_MOVED = 4 << 10


class Chunks(list):  # type: ignore[type-arg]
    """A file that keeps what it is given. Large buffers are held, not copied."""

    write = list.append

    def read(self) -> Iterator[Any]:
        """The stream's bytes, in pieces."""
        return iter(self)

    def size(self) -> int:
        return sum(len(each) if type(each) in (bytes, range) else memoryview(each).nbytes for each in self)

    def write_to(self, write: Callable[[Any], Any]) -> None:
        """Lets go of each chunk once it is written, so that a long stream is never in memory twice."""
        for position, chunk in enumerate(self.read()):
            write(chunk)
            self[position] = None
        self.clear()

    def join(self) -> bytes:
        if len(self) < 16:
            return b"".join(self)
        file = io.BytesIO()
        self.write_to(file.write)
        return file.getvalue()

    def replace_stop(self, opcode: bytes) -> None:
        """The replacement has STOP's length, so the frame around it stays whole."""
        self[-1] = bytes(self[-1])[:-1] + opcode


class Spool(Chunks):
    """Chunks that move to a nameless temporary file as they grow. The range of its place stands for each.

    The first and the last stay, to be edited. So do the graph's own buffers, which cost nothing to hold.
    """

    _file: IO[bytes] | None = None
    _own_bytes = 0
    _is_last_movable = False

    def write(self, chunk: Any) -> None:  # type: ignore[override]
        is_own = bool(self) and type(chunk) is bytes and not _announces_bytes(self[-1], len(chunk))
        if self._is_last_movable:
            with contextlib.suppress(OSError):  # With no room for temporary files, it stays in memory.
                self[-1] = self._move(self[-1])
        self.append(chunk)
        if is_own:
            self._own_bytes += len(chunk)
        self._is_last_movable = is_own and len(chunk) >= _MIN_MOVED and self._own_bytes > _KEPT_BYTES

    def _move(self, chunk: bytes) -> bytes | range:
        if self._file is None:
            import tempfile

            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (`clear` closes it)
        start = self._file.seek(0, io.SEEK_END)
        # A file takes only a part when its disk is full, or of a chunk above 2 GB.
        return range(start, start + len(chunk)) if self._file.write(chunk) == len(chunk) else chunk

    def read(self) -> Iterator[Any]:
        for chunk in self:
            if type(chunk) is range and self._file is not None:
                self._file.seek(chunk.start)
                chunk = self._file.read(len(chunk))
            yield chunk

    def clear(self) -> None:
        list.clear(self)
        if self._file is not None:
            self._file.close()
        vars(self).clear()


def _announces_bytes(opcodes: Any, size: int) -> bool:
    """Whether the next chunk is a bytes object of the graph."""
    length = size.to_bytes(8, "little")
    endings = pickle.BINBYTES + length[:4], pickle.BINBYTES8 + length
    return type(opcodes) is bytes and opcodes.endswith(endings)


def spool_for(file: Any) -> Chunks:
    # What is bound for memory has no need to touch a disk.
    return Chunks() if type(file) is io.BytesIO else Spool()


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
