"""Unpickler, load and loads.

Plain `pickle.loads` reads every stream of ours. These add what only a loader can do: they leave
live classes alone, check the seal, and read Python 2's and JPickler's files.
"""

from __future__ import annotations

import io
import pickle
import sys
from collections.abc import Iterable
from pickle import loads as _plain_loads
from typing import IO, Any

from cloudpickle_jx._core import upstream
from cloudpickle_jx._core.ownership import CHECKED_LOADERS, with_checks
from cloudpickle_jx._core.reading import old_bytecode, python2
from cloudpickle_jx._core.registry import find_backend
from cloudpickle_jx._core.stream import seal


class _Unspecified(str):
    """Equal to pickle's default, but told apart from a caller's own "ASCII"."""


_ASCII = _Unspecified("ASCII")
#: Beyond this size, searching a stream takes longer than making an unpickler.
_SHORT = 2048
#: The marks of a class by value, of the bytecode of an unknown Python, and of JPickler's files.
_CLASS, _BYTECODE, _JPICKLER = upstream.MAKER_PREFIX.encode(), upstream.TYPE_FINDER.encode(), b"jpype.pickle"
#: How the stream of a lone Java object goes on after its seal and its frame's length. It names nothing else.
_LONE_JAVA_OBJECT, _AFTER_SEAL = b"ccloudpickle_jx.format\nopen_java\n", 54
_SHIP_IT = (
    ". The stream names it, but this process cannot import it: install it here, put its folder on "
    "PYTHONPATH, or ship it inside the stream by calling "
    "cloudpickle_jx.register_pickle_by_value(module) before the dump"
)


class UnpicklerCore:
    """A mixin, placed before a base unpickler: compiled or pure-Python."""

    _jx_junpickler: Any = None

    def find_class(self, module: str, name: str) -> Any:
        if module == "jpype.pickle":  # JPickler wrote this file by itself. Its unpickler keeps state.
            if self._jx_junpickler is None:
                self._jx_junpickler = find_backend("jpickler").unpickler(io.BytesIO())
            return self._jx_junpickler.find_class(module, name)
        found = super().find_class(module, name)  # type: ignore[misc]
        return with_checks(found) if name in CHECKED_LOADERS else found

    def load(self) -> Any:
        try:
            return super().load()  # type: ignore[misc]
        except TypeError as error:
            old_bytecode.raise_if_foreign(error)
            raise
        except ModuleNotFoundError as error:
            _advise(error)
            raise


def _advise(error: ModuleNotFoundError) -> None:
    if isinstance(error.msg, str) and _SHIP_IT not in error.msg:
        error.msg += _SHIP_IT
        error.args = (error.msg,)


class _Compiled(UnpicklerCore, pickle.Unpickler):
    pass


class Unpickler(_Compiled):
    """pickle's Unpickler. Non-ASCII Python 2 strings become bytes unless `encoding` is given."""

    _jx_file: Any = None
    #: Once a Python 2 string has stopped this unpickler: the one that reads the rest of the file.
    _jx_successor: Any = None

    def __init__(
        self,
        file: IO[bytes],
        *,
        fix_imports: bool = True,
        encoding: str = _ASCII,
        errors: str = "strict",
        buffers: Iterable[Any] | None = (),
    ) -> None:
        options: Any = {"fix_imports": fix_imports, "encoding": encoding, "errors": errors}
        is_file = hasattr(file, "read") and hasattr(file, "readline")
        if encoding is _ASCII and is_file and not getattr(file, "seekable", bool)():
            file = python2.Rewindable(file)  # type: ignore[assignment]
        super().__init__(file, buffers=buffers, **options)
        self._jx_file, self._jx_options = file, options

    def load(self) -> Any:
        file = self._jx_file
        seal.check_seal_ahead(file)
        if self._jx_successor is not None:
            return self._jx_successor.load()
        if file is None or self._jx_options["encoding"] is not _ASCII:
            return super().load()
        start = file.tell()
        try:
            return super().load()
        except UnicodeDecodeError as error:
            # Only a non-ASCII string shows that Python 2's rules are needed. The pickle is then read again.
            file.seek(start)
            if error.encoding != "ascii" or file.read(2) in python2.PYTHON3:
                raise
        file.seek(start)
        successor = self._jx_successor = python2.BytesUnpickler(file, **self._jx_options)
        vars(successor).update(memo=self.memo.copy(), find_class=self.find_class)
        if hasattr(self, "persistent_load"):
            vars(successor).update(persistent_load=self.persistent_load)
        return successor.load()


class _View(io.RawIOBase):
    """Reads a buffer as a file, without copying all of it first."""

    def __init__(self, view: memoryview) -> None:
        self._rest = view

    def readable(self) -> bool:
        return True

    def read(self, size: int = sys.maxsize) -> bytes:
        data, self._rest = self._rest[:size], self._rest[size:]
        return bytes(data)

    def readinto(self, target: Any) -> int:
        size = min(len(target), len(self._rest))
        target[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _is_plain(data: bytes) -> bool:
    """Whether plain pickle.loads does for this stream, being quicker than an unpickler of ours."""
    if data.startswith(_LONE_JAVA_OBJECT, _AFTER_SEAL):
        return True
    is_short = len(data) <= _SHORT and data.startswith(python2.PYTHON3)
    # `in` takes twice as long as `find`.
    return is_short and -1 == data.find(_CLASS) == data.find(_BYTECODE) == data.find(_JPICKLER)


def load(
    file: IO[bytes],
    *,
    fix_imports: bool = True,
    encoding: str = _ASCII,
    errors: str = "strict",
    buffers: Iterable[Any] | None = (),
) -> Any:
    """Reads one object from `file`. Loading runs code: load only what you trust."""
    return Unpickler(file, fix_imports=fix_imports, encoding=encoding, errors=errors, buffers=buffers).load()


def loads(
    data: Any,
    /,
    *,
    fix_imports: bool = True,
    encoding: str = _ASCII,
    errors: str = "strict",
    buffers: Iterable[Any] | None = (),
) -> Any:
    """Reads one object from bytes. Loading runs code: load only what you trust."""
    if type(data) is not bytes:
        data = memoryview(data).cast("B")
        data = bytes(data) if len(data) <= _SHORT else data
    if encoding is _ASCII and errors == "strict" and fix_imports and type(data) is bytes and _is_plain(data):
        if data[2:3] == pickle.UNICODE:
            seal.check_seal(data)
        try:
            return _plain_loads(data, buffers=buffers)
        except ModuleNotFoundError as error:
            _advise(error)
            raise
    options: Any = {"fix_imports": fix_imports, "encoding": encoding, "errors": errors, "buffers": buffers}
    if data[:2] not in (b"\x80\x05", b"\x80\x04"):
        # Without frames to go by, pickle reads opcode by opcode from a file that cannot peek.
        return Unpickler(io.BufferedReader(io.BytesIO(data)), **options).load()
    seal.check_seal(data)
    # BytesIO shares bytes, but would copy any other buffer.
    return _Compiled(io.BytesIO(data) if type(data) is bytes else _View(data), **options).load()
