"""Keeps a worker's import of the program from changing the files that its parent has."""

from __future__ import annotations

import builtins
import contextlib
import ctypes
import io
import mmap
import os
import shutil
import sys
import tempfile
import weakref
from typing import Any

from cloudpickle_jx._install.inheritance.compiled_writers import redirect_compiled_writers
from cloudpickle_jx._install.patches import Patches

_SQL_WRITES = tuple(f"SQLITE_{verb}" for verb in ("INSERT", "UPDATE", "DELETE", "CREATE", "DROP", "ALTER"))
#: The same on Linux, macOS and the BSDs. The mmap module does not export it.
_MAP_FIXED = 0x10


def spare_existing_files(patches: Patches) -> None:
    files = _ExistingFiles(patches)
    patches.wrap(builtins, "open", files.open)
    patches.set(io, "open", builtins.open)
    patches.wrap(os, "open", files.open_descriptor)
    patches.wrap(os, "mkdir", files.make_folder)
    for owner, name in ((os, "remove"), (os, "unlink"), (os, "rmdir"), (os, "truncate"), (shutil, "rmtree")):
        patches.wrap(owner, name, files.destroy)
    for name in ("rename", "replace"):
        patches.wrap(os, name, files.rename)
    patches.when_imported("sqlite3", lambda sqlite: patches.wrap(sqlite, "connect", files.connect))
    redirect_compiled_writers(patches, lambda path: files.is_spared(path, {}))
    if os.name == "posix":
        patches.when_imported("numpy", lambda numpy: patches.wrap(numpy.memmap, "__new__", files.map_array))
    # Before Python 3.11, pathlib holds these functions itself.
    accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)
    for name in ("mkdir", "unlink", "rmdir", "rename", "replace", "open") if accessor else ():
        owner = io if name == "open" and sys.version_info >= (3, 10) else os
        patches.set(accessor, name, getattr(owner, name))


def divert(file: Any, target: int, patches: Patches) -> None:
    """Until the patches are undone, the file's descriptor stands for `target`."""
    number = file.fileno()
    real = os.dup(number)
    os.dup2(target, number, inheritable=number <= 2)

    def restore() -> None:
        # A file whose buffer was detached, to be wrapped anew, is still open.
        is_open = True
        with contextlib.suppress(ValueError):
            is_open = not file.closed
            file.flush()
        if number in (1, 2):
            with contextlib.suppress(AttributeError, ValueError):
                (sys.stdout if number == 1 else sys.stderr).flush()
        if is_open:
            os.dup2(real, number, inheritable=number <= 2)
        os.close(real)

    patches.on_undo(restore)


class _ExistingFiles:
    """Wrappers that spare what was on disk before the import. Each takes the original first."""

    def __init__(self, patches: Patches) -> None:
        self._patches = patches
        self._made: set[str] = set()

    def is_spared(self, path: Any, options: dict[str, Any]) -> bool:
        if isinstance(path, int) or any(
            key.endswith("dir_fd") and options[key] is not None for key in options
        ):
            return False
        path = os.path.abspath(os.fsdecode(path))
        if not os.path.lexists(path):
            self._made.add(path)
        return path not in self._made

    def open(self, original: Any, file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        is_update = "r" in mode and "+" in mode
        is_writer = is_update or not set(mode).isdisjoint("wxa")
        if not (is_writer and self.is_spared(file, {}) and os.path.isfile(file)):
            return original(file, mode, *arguments, **options)
        # A library may keep the file. What is written after the import goes to its end.
        opened = original(file, mode.replace("w", "a").replace("x", "a"), *arguments, **options)
        if is_update and "b" in mode:
            # It may be too large to copy, or about to be mapped.
            _drop_writes(opened, self._patches)
            return opened
        with tempfile.TemporaryFile() as scratch:
            if is_update:
                shutil.copyfileobj(opened.buffer, scratch)
                scratch.flush()
                scratch.seek(0), opened.seek(0)
            divert(opened, scratch.fileno(), self._patches)
        opened.seek(0)
        return opened

    def map_array(self, original: Any, *arguments: Any, **options: Any) -> Any:
        """What the import writes to a numpy.memmap is its own. Afterwards the array shows the file."""
        array = original(*arguments, **options)
        if array.mode in ("r+", "w+") and array.filename and self.is_spared(array.filename, {}):
            descriptor, memory = os.open(array.filename, os.O_RDWR), weakref.ref(array._mmap)
            start = array.offset - array.offset % mmap.ALLOCATIONGRANULARITY
            self._patches.on_undo(lambda: os.close(descriptor))
            self._patches.on_undo(lambda: _map_in_place(memory(), descriptor, start, mmap.MAP_SHARED))
            # Under "w+", `open` has already given it a scratch file.
            if array.mode == "r+":
                _map_in_place(memory(), descriptor, start, mmap.MAP_PRIVATE)
        return array

    def connect(self, original: Any, *arguments: Any, **options: Any) -> Any:
        """SQLite writes its files itself, but asks an authorizer about each statement."""
        sqlite = sys.modules["sqlite3"]
        writes = {
            code for name, code in vars(sqlite).items() if name.startswith(_SQL_WRITES) and "TEMP" not in name
        }

        def authorize(action: int, table: str | None, column: Any, database: str | None, trigger: Any) -> int:
            if not self._patches.active or action not in writes or database == "temp":
                return sqlite.SQLITE_OK
            # SQLite would go on with the deletion of rows that it was told to ignore.
            deletes_rows = action == sqlite.SQLITE_DELETE and table != "sqlite_master"
            return sqlite.SQLITE_DENY if deletes_rows else sqlite.SQLITE_IGNORE

        def release() -> None:
            # Setting it again discards the statements that were prepared to do nothing.
            with contextlib.suppress(sqlite.Error):
                connection.set_authorizer(None if sys.version_info >= (3, 11) else authorize)

        connection = original(*arguments, **options)
        path = connection.execute("pragma database_list").fetchone()[2]
        if path and os.path.getsize(path):
            connection.set_authorizer(authorize)
            self._patches.on_undo(release)
        return connection

    def open_descriptor(self, original: Any, path: Any, flags: int, *arguments: Any, **options: Any) -> int:
        if flags & (os.O_CREAT | os.O_TRUNC) and self.is_spared(path, options) and flags & os.O_TRUNC:
            flags = flags & ~os.O_TRUNC | os.O_APPEND
        return original(path, flags, *arguments, **options)

    def make_folder(self, original: Any, path: Any, *arguments: Any, **options: Any) -> None:
        if not (self.is_spared(path, options) and os.path.isdir(path)):
            original(path, *arguments, **options)

    def destroy(self, original: Any, path: Any, *arguments: Any, **options: Any) -> None:
        if not self.is_spared(path, options):
            original(path, *arguments, **options)

    def rename(self, original: Any, src: Any, dst: Any, **options: Any) -> None:
        if self.is_spared(src, options):
            return
        if self.is_spared(dst, options) and os.path.isfile(src):
            os.remove(src)
        else:
            original(src, dst, **options)


def _drop_writes(file: Any, patches: Patches) -> None:
    """Until the patches are undone, a write to this binary file only moves its position."""
    raw = getattr(file, "raw", file)

    def skip(data: Any) -> int:
        size = memoryview(data).nbytes
        raw.seek(size, os.SEEK_CUR)
        return size

    patches.set(raw, "write", skip)
    patches.set(raw, "truncate", lambda size=None: raw.tell() if size is None else size)
    patches.on_undo(lambda: file.closed or file.flush())


def _map_in_place(memory: mmap.mmap | None, descriptor: int, offset: int, sharing: int) -> None:
    """Puts the file behind the same addresses, so that arrays over them stay valid."""
    if memory is None or memory.closed:
        return
    system_mmap = ctypes.CDLL(None, use_errno=True).mmap
    system_mmap.argtypes = ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long
    system_mmap.restype = ctypes.c_void_p
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    access = mmap.PROT_READ | mmap.PROT_WRITE
    if system_mmap(address, len(memory), access, sharing | _MAP_FIXED, descriptor, offset) != address:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
