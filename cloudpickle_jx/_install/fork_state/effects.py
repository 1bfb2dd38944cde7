"""Stops a worker's import of the user's module just before it repeats what the parent has done already.

An audit hook sees what Python does. It cannot see Java or compiled code write a file, as h5py, pyarrow and
torch.save do. But such a file is one that has changed since the program began. So a trace function stops
an import that passes its path to an installed library, or that uses Java and comes by its path.
"""

from __future__ import annotations

import _thread
import contextlib
import functools
import linecache
import operator
import os
import pathlib
import sys
import tempfile
import threading
from collections.abc import Container, Iterable
from typing import Any

from cloudpickle_jx._core.importable import is_standard
from cloudpickle_jx._install import program, registry
from cloudpickle_jx._install.patches import Patches

#: By audit event: what it would do, whatever its arguments.
_ALWAYS = {
    **dict.fromkeys(("os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn"), "start a command"),
    **dict.fromkeys(("os.startfile", "os.system", "subprocess.Popen"), "start a command"),
    **dict.fromkeys(("_thread.start_new_thread", "_thread.start_joinable_thread"), "start a thread"),
    # The parent may hold the lock, and the import would wait for ever.
    **dict.fromkeys(("fcntl.flock", "fcntl.lockf", "msvcrt.locking"), "lock a file"),
}
_CHANGES = ("os.remove", "os.rmdir", "os.truncate", "shutil.rmtree", "os.chmod", "os.chown", "os.utime")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class GivenUp(BaseException):
    """Ends a module's import. It is no Exception, so that the module's own handlers let it pass."""


class Effects:
    """Watches this thread's imports of the modules in `names`, until `patches` is undone."""

    def __init__(self, names: Container[str], patches: Patches) -> None:
        self._names, self._thread = names, threading.get_ident()
        #: The module whose top level is running, or None while that is a library's.
        self.module: str | None = None
        #: By module: why its import was given up.
        self.reasons: dict[str, str] = {}
        #: What `tempfile` has made for these imports, which they may change.
        self._temporary: list[str] = []
        #: The calls that have been looked at. Each keeps its code alive, and so its ids taken.
        self._calls: dict[tuple[int, ...], Any] = {}
        tempfile.gettempdir()  # Its first call writes a file, to try the folder.
        patches.set(sys, "dont_write_bytecode", True)
        hook: Any = functools.partial(self._audit)
        sys.addaudithook(hook)
        # An audit hook cannot be removed, and even id() calls it. So it becomes a cheap compiled call.
        patches.on_undo(lambda: hook.__setstate__((operator.is_, (), None, None)))
        if sys.version_info < (3, 12):
            patches.wrap(_thread, "start_new_thread", _audit_thread)
            patches.wrap(threading, "_start_new_thread", _audit_thread)

    def is_watching(self) -> bool:
        return threading.get_ident() == self._thread

    def _give_up(self, reason: str) -> None:
        self.reasons.setdefault(str(self.module), reason)
        raise GivenUp

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.module is None or not self.is_watching():
            return
        if event in _ALWAYS:
            self._give_up(f"it would {_ALWAYS[event]}")
        if event in ("tempfile.mkstemp", "tempfile.mkdtemp"):
            self._temporary.append(os.path.abspath(os.fsdecode(arguments[0])))
        for path in _changed_by(event, arguments):
            # A descriptor was judged as it was opened.
            if type(path) is not int and not _absolute(path).startswith(tuple(self._temporary)):
                self._give_up(f"it would change {_absolute(path)!r}")

    def trace(self, frame: Any, event: str, result: Any) -> Any:
        """For `sys.settrace`. It looks at the first call from each place, which keeps loops fast."""
        caller, name = frame.f_back, frame.f_globals.get("__name__")
        call = id(caller.f_code), caller.f_lasti, id(frame.f_code)
        is_own, is_from_own = name in self._names, caller.f_globals.get("__name__") in self._names
        if call in self._calls or not (is_own or is_from_own):
            return None
        self._calls[call] = caller.f_code, frame.f_code
        if not is_own and not is_standard(sys.modules.get(name)):
            self._check(_written_files(frame.f_locals.values()))
        spelled = _written_files(frame.f_code.co_consts) if is_own else []
        frame.f_trace_lines = bool(spelled)
        return functools.partial(self._trace_beside_java, spelled)

    def _trace_beside_java(self, spelled: list[str], frame: Any, event: str, result: Any) -> Any:
        """The arguments of a call into Java cannot be seen, so any path that its caller comes by counts."""
        if event == "line":
            line = linecache.getline(frame.f_code.co_filename, frame.f_lineno)
            paths = [path for path in spelled if os.path.basename(path) in line]
        else:
            paths, frame = _written_files([result]), frame.f_back
        if paths and _uses_runtime(frame):
            self._check(paths)

    def _check(self, paths: list[str]) -> None:
        if paths:
            self._give_up(f"it might write {_absolute(paths[0])!r} again")


def _written_files(values: Iterable[Any]) -> list[str]:
    # A decorator has the arguments in a tuple.
    flat = (each for value in values for each in (value if type(value) is tuple else [value]))
    paths = (str(each) for each in flat if issubclass(type(each), (str, pathlib.PurePath)))
    with contextlib.suppress(AttributeError):  # A path that is still being made.
        return [path for path in paths if not path.endswith(".py") and program.has_changed(path)]
    return []


def _uses_runtime(frame: Any) -> bool:
    values = *frame.f_globals.values(), *frame.f_locals.values()
    # The runtime's module may be imported by the very line that uses it.
    named = [entry.host for entry in registry.ENTRIES if entry.module in frame.f_code.co_names]
    return any(isinstance(host, registry.Runtime) for host in named) or any(
        any(map(runtime.owns, values)) for runtime in registry.running_runtimes(or_imported=True)
    )


def _absolute(path: Any) -> str:
    return os.path.abspath(os.fsdecode(path))


def _changed_by(event: str, arguments: tuple[Any, ...]) -> list[Any]:
    """The files and folders that an audit event is about to make or change."""
    if event == "open" and arguments[2] & _WRITING:
        is_device = os.path.exists(arguments[0]) and not os.path.isfile(arguments[0])
        return [] if is_device else [arguments[0]]
    if event == "sqlite3.connect":
        name = os.fsdecode(arguments[0])
        is_harmless = not name or any(word in name for word in (":memory:", "mode=memory", "mode=ro"))
        return [] if is_harmless else [name]
    if event == "os.mkdir":
        return [] if os.path.lexists(arguments[0]) else [arguments[0]]
    paths = arguments[:2] if event == "os.rename" else arguments[:1] if event in _CHANGES else ()
    return [path for path in paths if type(path) is not int and os.path.lexists(path)]


def _audit_thread(start: Any, *arguments: Any) -> Any:
    """Python documents this event, but raises it only from 3.12 on."""
    sys.audit("_thread.start_new_thread", *arguments)
    return start(*arguments)
