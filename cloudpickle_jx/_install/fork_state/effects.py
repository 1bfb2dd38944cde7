"""Stops a worker's import of the user's module just before it repeats what the parent has done already."""

from __future__ import annotations

import _thread
import contextlib
import functools
import operator
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any, Callable

from cloudpickle_jx._install.patches import Patches

#: Python's audit events that start a command or a thread.
_STARTS = {
    *("os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.startfile", "os.system"),
    *("subprocess.Popen", "_winapi.CreateProcess"),
    *("_thread.start_new_thread", "_thread.start_joinable_thread"),
}
#: The parent may hold the lock, and the import would wait for ever.
_LOCKS = {"fcntl.flock", "fcntl.lockf", "msvcrt.locking"}
#: Those that change a file or folder, and how many of their first arguments are paths.
_CHANGES = {
    "os.rename": 2,
    **dict.fromkeys(("os.remove", "os.rmdir", "os.truncate", "shutil.rmtree"), 1),
    **dict.fromkeys(("os.chmod", "os.chown", "os.chflags", "os.utime", "os.setxattr", "os.removexattr"), 1),
}
_EVENTS = {*_STARTS, *_LOCKS, *_CHANGES, "open", "os.mkdir", "sqlite3.connect"}


class GivenUp(BaseException):
    """Ends a module's import. It is no Exception, so that the module's own handlers let it pass."""


class Effects:
    """Watches the top-level code of the modules in `names`, and whatever that code calls."""

    def __init__(self, names: set[str]) -> None:
        self._names = names
        #: By module: why its import was given up.
        self.reasons: dict[str, str] = {}
        #: The files and folders that the imports have made, and so may change.
        self._made: set[str] = set()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        hook: Any = functools.partial(self._audit)
        sys.addaudithook(hook)
        patches = Patches()
        if sys.version_info < (3, 12):
            patches.wrap(_thread, "start_new_thread", _audit_thread)
            patches.wrap(threading, "_start_new_thread", _audit_thread)
        try:
            yield
        finally:
            patches.undo()
            # An audit hook cannot be removed, and even id() calls it. So it becomes a cheap compiled call.
            hook.__setstate__((operator.is_, (), None, None))

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        module = self._importing() if event in _EVENTS else None
        if module is not None and (effect := self._effect(event, arguments)) is not None:
            self.reasons.setdefault(module, f"it would {effect}")
            raise GivenUp

    def _importing(self) -> str | None:
        """The watched module whose top level has led here, unless it was through another import."""
        frame: Any = sys._getframe()
        while frame is not None and not frame.f_code.co_filename.startswith("<frozen importlib"):
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") in self._names:
                return frame.f_globals["__name__"]
            frame = frame.f_back
        return None

    def _effect(self, event: str, arguments: tuple[Any, ...]) -> str | None:
        if event in _STARTS:
            return "start a thread" if event.startswith("_thread") else "start a command"
        if event in _LOCKS:
            return "lock a file"
        if event == "open":
            writes = arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC)
            return self._change(arguments[0], os.path.isfile) if writes else None
        if event == "sqlite3.connect":
            return self._change(_database_to_write(os.fsdecode(arguments[0])), os.path.isfile)
        if event == "os.mkdir":
            return self._change(arguments[0], lambda path: False)
        changes = (self._change(path, os.path.lexists) for path in arguments[: _CHANGES[event]])
        return next(filter(None, changes), None)

    def _change(self, path: Any, is_at_stake: Callable[[str], bool]) -> str | None:
        if not isinstance(path, (str, bytes, os.PathLike)):
            return None  # A descriptor, whose opening has been judged.
        path = os.path.abspath(os.fsdecode(path))
        if not os.path.lexists(path):
            self._made.add(path)
        is_made = any(f"{path}{os.sep}".startswith(f"{each}{os.sep}") for each in self._made)
        return f"change {path!r}" if not is_made and is_at_stake(path) else None


def _audit_thread(start: Any, *arguments: Any) -> Any:
    """Python documents this event, but raises it only from 3.12 on."""
    sys.audit("_thread.start_new_thread", *arguments)
    return start(*arguments)


def _database_to_write(database: str) -> str | None:
    """SQLite opens its file for writing, unless a URI says otherwise."""
    if not database.startswith("file:"):
        return database
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    uri = urlsplit(database)
    return None if "mode=ro" in uri.query.split("&") else url2pathname(uri.path)
