"""A stream in pieces, held until its dump has succeeded."""

from __future__ import annotations

import functools
import io
import pickle
from collections.abc import Iterator
from typing import Any, Callable

#: The compiled base of io.RawIOBase and io.FileIO, which is much quicker to test for.
_RAW_FILE = io.FileIO.__mro__[1]


class Chunks(list):  # type: ignore[type-arg]
    """A file that keeps what it is given. Large buffers are held, not copied."""

    __slots__ = ()

    write = list.append
    #: Whether chunks that the base pickler wrote apart have become one.
    has_merged = False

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
