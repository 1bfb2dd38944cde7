"""Python 2's `str` holds both text and raw data, and a pickle does not say which.

ASCII is the same either way and becomes text, as in pickle. Anything else becomes its exact bytes,
which is what NumPy and datetime want, and which garbles nothing.
"""

from __future__ import annotations

import codecs
import io
import pickle
from typing import Any


class Rewindable:
    """Lets a file that cannot seek go back to the start of a pickle, unless that is Python 3's."""

    def __init__(self, file: Any) -> None:
        self._file, self._again = file, io.BytesIO()
        self._recorded: bytearray | None = None
        if hasattr(file, "peek"):
            self.peek = file.peek

    def tell(self) -> int:
        """Takes this place for the start."""
        self._recorded = bytearray()
        return 0

    def seek(self, start: int) -> int | None:
        recorded, self._recorded = self._recorded, None
        self._again = io.BytesIO(recorded or b"")
        return None if recorded is None else start

    def read(self, size: int) -> bytes:
        data = self._again.read(size)
        return data if len(data) == size else data + self._record(self._file.read(size - len(data)))

    def readline(self) -> bytes:
        data = self._again.readline()
        return data if data.endswith(b"\n") else data + self._record(self._file.readline())

    def _record(self, data: bytes) -> bytes:
        if self._recorded is not None:
            self._recorded += data
            if b"\x80\x03" <= self._recorded[:2] <= b"\x80\xff":
                self._recorded = None
        return data


def with_bytes_for_strings(file: Any, start: int) -> bytes | None:
    """The pickle that starts there, with each non-ASCII `str` marked as bytes. None if it has none."""
    from cloudpickle_jx._core.stream.opcodes import scan

    if file.seek(start) is None and isinstance(file, Rewindable):
        return None
    rewritten, is_changed = bytearray(), False
    for opcode, prefix, argument in scan(file):
        text: Any = argument if opcode.name in ("BINSTRING", "SHORT_BINSTRING") else b""
        if opcode.name == "STRING":
            text = codecs.escape_decode(argument.rstrip(b"\r\n")[1:-1])[0]
        if text.isascii():
            rewritten += opcode.code.encode("latin-1") + prefix + argument
        else:
            is_changed = True
            rewritten += pickle.BINBYTES + len(text).to_bytes(4, "little") + text
    return bytes(rewritten) if is_changed else None
