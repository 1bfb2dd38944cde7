"""Holds a long stream until its dump has succeeded, without keeping it in memory piece by piece."""

from __future__ import annotations

import io
import pickle
from collections.abc import Iterator
from typing import IO, Any, Callable

from cloudpickle_jx._core.stream.chunks import Chunks

#: A stream up to this size stays as it is.
_KEPT_BYTES = 256 << 10
#: A shorter chunk is the opcodes between two large buffers, and not worth moving.
_MIN_MOVED = 4 << 10
_READ_SIZE = 128 << 10


class _Run:
    """Takes the place of consecutive chunks that have been moved to the store."""

    def __init__(self, start: int) -> None:
        self.start = self.end = start

    def __len__(self) -> int:
        return self.end - self.start


class Spool(Chunks):
    """Chunks whose middle moves to a store as they grow. The first and the last stay, to be edited.

    The graph's own large buffers are not moved either, because to hold them costs nothing.
    """

    _store: IO[bytes] | None = None
    _stored = 0
    _is_store_full = False
    _last_is_waiting = True
    #: The size of the chunks so far that only the spool holds.
    _own_bytes = 0
    #: The end of the chunk before the last, which has the last one's opcode if that is a large value.
    _opcode = b""

    def _open_store(self) -> IO[bytes]:
        raise NotImplementedError

    def write(self, chunk: Any) -> None:  # type: ignore[override]
        if not self:
            self.append(chunk)
            return
        if self._last_is_waiting:
            self._consider_last()
        self.append(chunk)
        # What may be the stream's end waits for a next chunk. Any other goes at once: the pickler can then
        # reuse its memory, where a new block each time would keep the store from growing in place.
        self._last_is_waiting = type(chunk) is bytes and chunk.endswith(pickle.STOP)
        if not self._last_is_waiting:
            self._consider_last()

    def _consider_last(self) -> None:
        last, opcode = self[-1], self._opcode
        self._opcode = b""
        if type(last) is not bytes or _announces_bytes(opcode, len(last)):
            return
        self._opcode = last[-9:]
        self._own_bytes += len(last)
        if self._own_bytes <= _KEPT_BYTES or len(self) == 1 or self._is_store_full:
            return
        follows_run = type(self[-2]) is _Run
        if (follows_run or len(last) >= _MIN_MOVED) and self._put(last):
            if follows_run:
                self.pop()
                self.has_merged = True
            else:
                self[-1] = _Run(self._stored)
            self[-1].end = self._stored = self._stored + len(last)

    def _put(self, chunk: bytes) -> bool:
        try:
            if self._store is None:
                self._store = self._open_store()
            self._is_store_full = self._store.write(chunk) != len(chunk)
        except OSError:
            # With no room for temporary files, the rest stays in memory and the dump still succeeds.
            self._is_store_full = True
        return not self._is_store_full

    def read(self) -> Iterator[Any]:
        return super().read() if self._store is None else self._read_through(self._store)

    def _read_through(self, store: IO[bytes]) -> Iterator[Any]:
        for chunk in self:
            if type(chunk) is not _Run:
                yield chunk
                continue
            store.seek(chunk.start)
            for start in range(chunk.start, chunk.end, _READ_SIZE):
                yield store.read(min(_READ_SIZE, chunk.end - start))

    def size(self) -> int:
        return self._stored + sum(memoryview(chunk).nbytes for chunk in self if type(chunk) is not _Run)

    def write_to(self, write: Callable[[Any], Any]) -> None:
        for chunk in self.read():
            write(chunk)

    def clear(self) -> None:
        list.clear(self)
        if self._own_bytes:
            if self._store is not None:
                self._store.close()
            vars(self).clear()


def _announces_bytes(opcode: bytes, size: int) -> bool:
    length = size.to_bytes(8, "little")
    return opcode.endswith((pickle.BINBYTES + length[:4], pickle.BINBYTES8 + length))


class FileSpool(Spool):
    """For a dump to a file. Its store is a temporary file that has no name."""

    def _open_store(self) -> IO[bytes]:
        import tempfile

        return tempfile.TemporaryFile(buffering=0)


class BytesSpool(Spool):
    """For `dumps`. Its store becomes the result, so that a long stream is not in memory twice."""

    def _open_store(self) -> IO[bytes]:
        return io.BytesIO()

    def join(self) -> bytes:
        store = self._store
        if store is None:
            return b"".join(self)
        assert isinstance(store, io.BytesIO)
        runs = [position for position, chunk in enumerate(self) if type(chunk) is _Run]
        if len(runs) > 1 or 2 * self._stored < self.size():
            view = store.getbuffer()
            return b"".join([view[each.start : each.end] if type(each) is _Run else each for each in self])
        head = b"".join(self[: runs[0]])
        store.seek(len(head) + self._stored - 1)
        store.writelines([b"\0", *self[runs[0] + 1 :]])
        with store.getbuffer() as view:
            view[len(head) : len(head) + self._stored] = view[: self._stored]
            view[: len(head)] = head
        return store.getvalue()


def spool_for(file: Any) -> Chunks:
    # What is bound for memory has no need to touch a disk.
    return Chunks() if type(file) is io.BytesIO else FileSpool()
