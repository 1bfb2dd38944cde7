"""Python 2's `str` holds both text and raw data, and a pickle does not say which.

ASCII is the same either way and becomes text, as in pickle. Anything else becomes its exact bytes,
which is what NumPy and datetime want, and which garbles nothing.
"""

from __future__ import annotations

import io
import pickle
from typing import Any

#: How the pickles start that Python 2 cannot have written.
PYTHON3 = (b"\x80\x05", b"\x80\x04", b"\x80\x03")


class Rewindable:
    """Lets a file that cannot seek go back to the start of a pickle, and re-read it if it is Python 2's."""

    def __init__(self, file: Any) -> None:
        self._file, self._again = file, io.BytesIO()
        self._recorded = bytearray()
        if hasattr(file, "peek"):
            self.peek = file.peek

    def tell(self) -> int:
        """Takes this place for the start."""
        self._recorded = bytearray()
        return 0

    def seek(self, start: int) -> None:
        self._again = io.BytesIO(self._recorded)

    def read(self, size: int) -> bytes:
        data = self._again.read(size)
        return data if len(data) == size else data + self._record(self._file.read(size - len(data)))

    def readline(self) -> bytes:
        data = self._again.readline()
        return data if data.endswith(b"\n") else data + self._record(self._file.readline())

    def _record(self, data: bytes) -> bytes:
        if self._recorded[:2] not in PYTHON3:
            self._recorded += data
        return data


class BytesUnpickler(pickle._Unpickler):
    """The compiled unpickler has no such hook."""

    def _decode_string(self, value: bytes) -> str | bytes:
        return value.decode("ascii") if value.isascii() else value
