"""Runs the program's top level again in a worker, for what it sets up in libraries.

Under fork it would not run at all. So this run prints nothing, changes no file that exists, and skips the
program's commands.
"""

from __future__ import annotations

import builtins
import contextlib
import functools
import importlib
import importlib.util
import io
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any, NamedTuple

from cloudpickle_jx._install.patches import Patches

_SQL_WRITES = tuple(f"SQLITE_{verb}" for verb in ("INSERT", "UPDATE", "DELETE", "CREATE", "DROP", "ALTER"))


class Outline(NamedTuple):
    """The first record: the program's modules."""

    #: By name: the attributes with which to make the module empty, if it is not imported.
    modules: dict[str, dict[str, Any]]
    imported: set[str]
    #: By module: the names of its globals.
    names: dict[str, list[str]]
    #: The script's file, if it is to be imported, and its name if it was run with -m.
    script: str | None
    script_name: str | None
    environment: dict[str, str]


def import_program(outline: Outline) -> list[str]:
    """Gives `sys.modules` every module of the program. Returns a warning for each import that failed."""
    for name, attributes in outline.modules.items():
        if name not in outline.imported:
            _make_empty(name, attributes)
    main = sys.modules["__mp_main__"] = sys.modules["__main__"]
    failures = []
    # The script comes first, as it did in the parent.
    for name in dict.fromkeys(("__main__", *outline.modules)):
        try:
            if name in outline.imported:
                importlib.import_module(name)
            elif name == "__main__" and outline.script is not None:
                _run_script(main, outline.script, outline.script_name)
        except (Exception, SystemExit) as error:
            # Whatever can be pickled arrives all the same.
            failures.append(f"cloudpickle_jx: a new worker could not import {name} again: {error!r}")
            if name not in sys.modules:
                _make_empty(name, outline.modules[name])
    for name in outline.modules.keys() - outline.imported:
        package, _, last = name.rpartition(".")
        if package in sys.modules:
            setattr(sys.modules[package], last, sys.modules[name])
    return failures


def _make_empty(name: str, attributes: dict[str, Any]) -> None:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(attributes, __builtins__=builtins)


def _run_script(main: ModuleType, file: str, name: str | None) -> None:
    """Unlike multiprocessing's own import, this leaves the functions the module itself as their globals."""
    main.__spec__ = importlib.util.spec_from_file_location(name, file) if name else None
    with open(file, "rb") as source:
        code = compile(source.read(), file, "exec", dont_inherit=True)
    main.__name__ = "__mp_main__"
    try:
        exec(code, vars(main))
    finally:
        main.__name__ = "__main__"


@contextlib.contextmanager
def without_effects(modules: Iterable[str]) -> Iterator[list[str]]:
    """Yields a list for warnings, which are printed once the standard streams are back."""
    patches = Patches()
    warnings: list[str] = []
    files = _ExistingFiles(patches)
    with open(os.devnull, "r+b") as nowhere:
        for stream in filter(None, (sys.stdin, sys.stdout, sys.stderr)):
            _divert(stream, nowhere.fileno(), patches)
    patches.wrap(builtins, "open", files.open)
    patches.set(io, "open", builtins.open)
    patches.wrap(os, "open", files.open_descriptor)
    patches.wrap(os, "mkdir", files.make_folder)
    for owner, name in ((os, "remove"), (os, "unlink"), (os, "rmdir"), (os, "truncate"), (shutil, "rmtree")):
        patches.wrap(owner, name, files.destroy)
    for name in ("rename", "replace"):
        patches.wrap(os, name, files.rename)
    program = {*modules, "__mp_main__"}
    patches.wrap(os, "system", functools.partial(_run_in_shell, program))
    patches.wrap(subprocess.Popen, "__init__", functools.partial(_start_command, program))
    patches.when_imported("sqlite3", lambda sqlite: patches.wrap(sqlite, "connect", files.connect))
    # Before Python 3.11, pathlib holds these functions itself.
    accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)
    for name in ("mkdir", "unlink", "rmdir", "rename", "replace", "open") if accessor else ():
        owner = io if name == "open" and sys.version_info >= (3, 10) else os
        patches.set(accessor, name, getattr(owner, name))
    try:
        yield warnings
    finally:
        patches.active = False
        patches.undo()
        for warning in warnings:
            print(warning, file=sys.stderr)


def _is_skipped(program: set[str]) -> bool:
    """The import may need the answer of a library's own command, or of one that is run for its output."""
    frame: Any = sys._getframe()
    while str(frame.f_globals.get("__name__")).partition(".")[0] in ("os", "subprocess", "cloudpickle_jx"):
        if frame.f_code.co_name in ("check_output", "popen"):
            return False
        frame = frame.f_back
    return frame.f_globals.get("__name__") in program


def _run_in_shell(program: set[str], original: Any, command: Any) -> int:
    return 0 if _is_skipped(program) else original(command)


def _start_command(program: set[str], original: Any, popen: Any, *arguments: Any, **options: Any) -> None:
    if _is_skipped(program):
        arguments = "exit 0", *arguments[1:]
        options = {name: value for name, value in options.items() if name not in ("args", "executable")}
        options["shell"] = True
    original(popen, *arguments, **options)


def _divert(file: Any, target: int, patches: Patches) -> None:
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

    def _is_spared(self, path: Any, options: dict[str, Any]) -> bool:
        if isinstance(path, int) or any(
            key.endswith("dir_fd") and options[key] is not None for key in options
        ):
            return False
        path = os.path.abspath(os.fsdecode(path))
        if not os.path.lexists(path):
            self._made.add(path)
        return path not in self._made

    def open(self, original: Any, file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        # A binary file that is opened to be updated may be huge, or about to be mapped.
        is_update = "r" in mode and "+" in mode and "b" not in mode
        is_writer = is_update or not set(mode).isdisjoint("wxa")
        if not (is_writer and self._is_spared(file, {}) and os.path.isfile(file)):
            return original(file, mode, *arguments, **options)
        # A library may keep the file. What is written after the import goes to its end.
        opened = original(file, mode.replace("w", "a").replace("x", "a"), *arguments, **options)
        with tempfile.TemporaryFile() as scratch:
            if is_update:
                shutil.copyfileobj(opened.buffer, scratch)
                scratch.flush()
                scratch.seek(0), opened.seek(0)
            _divert(opened, scratch.fileno(), self._patches)
        opened.seek(0)
        return opened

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
        if flags & (os.O_CREAT | os.O_TRUNC) and self._is_spared(path, options) and flags & os.O_TRUNC:
            flags = flags & ~os.O_TRUNC | os.O_APPEND
        return original(path, flags, *arguments, **options)

    def make_folder(self, original: Any, path: Any, *arguments: Any, **options: Any) -> None:
        if not (self._is_spared(path, options) and os.path.isdir(path)):
            original(path, *arguments, **options)

    def destroy(self, original: Any, path: Any, *arguments: Any, **options: Any) -> None:
        if not self._is_spared(path, options):
            original(path, *arguments, **options)

    def rename(self, original: Any, src: Any, dst: Any, **options: Any) -> None:
        if self._is_spared(src, options):
            return
        if self._is_spared(dst, options) and os.path.isfile(src):
            os.remove(src)
        else:
            original(src, dst, **options)
