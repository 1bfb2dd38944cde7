"""Python 2's `str` holds both text and raw data, and a pickle does not say which.

ASCII is the same either way and becomes text, as in pickle. Anything else becomes its exact bytes,
which is what NumPy and datetime want, and which garbles nothing.
"""

from __future__ import annotations

import codecs
import io
import pickle
from typing import Any


class Recorder:
    """Remembers what is read from a file that cannot seek, while the pickle may be Python 2's."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self._recorded: bytearray | None = bytearray()
        if hasattr(file, "peek"):
            self.peek = file.peek

    def restart(self) -> None:
        self._recorded = bytearray()

    def read(self, size: int) -> bytes:
        return self._record(self._file.read(size))

    def readline(self) -> bytes:
        return self._record(self._file.readline())

    def _record(self, data: bytes) -> bytes:
        recorded = self._recorded
        if recorded is not None:
            if len(recorded) < 2 and is_python3(bytes(recorded) + bytes(data[:2])):
                self._recorded = None
            else:
                recorded += data
        return data

    def replay(self) -> Any:
        """A source that starts at the pickle's first byte again, or None."""
        return None if self._recorded is None else _Joined(io.BytesIO(self._recorded), self._file)


class _Joined:
    def __init__(self, first: io.BytesIO, second: Any) -> None:
        self._first, self._second = first, second

    def read(self, size: int) -> bytes:
        data = self._first.read(size)
        return data if len(data) == size else data + self._second.read(size - len(data))

    def readline(self) -> bytes:
        data = self._first.readline()
        return data if data.endswith(b"\n") else data + self._second.readline()


def is_python3(start: bytes) -> bool:
    return len(start) >= 2 and start[:1] == pickle.PROTO and start[1] > 2


def with_bytes_for_strings(source: Any) -> bytes | None:
    """The same pickle with each non-ASCII `str` marked as bytes, or None if it has none."""
    from cloudpickle_jx._core.stream.opcodes import scan

    rewritten = bytearray()
    changed = False
    for opcode, prefix, argument in scan(source):
        text = b""
        if opcode.name == "STRING":
            text = codecs.escape_decode(argument.rstrip(b"\r\n")[1:-1])[0]  # type: ignore[assignment]
        elif opcode.name in ("BINSTRING", "SHORT_BINSTRING"):
            text = argument
        if text.isascii():
            rewritten += opcode.code.encode("latin-1") + prefix + argument
        else:
            changed = True
            rewritten += pickle.BINBYTES + len(text).to_bytes(4, "little") + text
    return bytes(rewritten) if changed else None
