"""A worker's import of the user's modules, which it makes for what they register with libraries."""

from __future__ import annotations

import builtins
import contextlib
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any, Callable, NamedTuple

from cloudpickle_jx._install.fork_state.effects import Effects, GivenUp

#: By module: why its import was given up in this worker.
given_up: dict[str, str] = {}


class Outline(NamedTuple):
    """The first record: the program's modules."""

    #: By name: the attributes with which to make the module empty, if it is not imported.
    modules: dict[str, dict[str, Any]]
    #: By name, for each module to import: its definitions by value, in case the import is given up.
    spares: dict[str, bytes]
    #: By module: the names of its globals.
    names: dict[str, list[str]]
    environment: dict[str, str]


def import_program(outline: Outline, first_folder: str | None, load: Callable[[bytes], Any]) -> None:
    """Gives `sys.modules` every module of the program. `load` puts a module's spare definitions in place."""
    empty = [name for name in outline.modules if name not in outline.spares]
    for name in empty:
        _make_empty(name, outline.modules[name])
    sys.modules["__mp_main__"] = sys.modules["__main__"]
    _set_environment(outline.environment)
    if outline.spares:
        with _as_at_first(first_folder), _silently():
            empty += _Importer(outline, load).import_all()
        _set_environment(outline.environment)
    for name in empty:
        package, _, last = name.rpartition(".")
        if package in sys.modules:
            setattr(sys.modules[package], last, sys.modules[name])


class _Importer:
    """A finder, so that an import which is given up fails neither its importer nor a library in between."""

    def __init__(self, outline: Outline, load: Callable[[bytes], Any]) -> None:
        self._outline, self._load = outline, load
        self._effects = Effects(set(outline.spares))
        self._searching: set[str] = set()

    def import_all(self) -> list[str]:
        """Returns the modules that could not be found, and were made empty instead."""
        lost = []
        sys.meta_path.insert(0, self)
        with self._effects.watching():
            for name in self._outline.spares:
                try:
                    importlib.import_module(name)
                except Exception as error:
                    lost.append(name)
                    _make_empty(name, self._outline.modules[name])
                    self._give_up(name, repr(error))
        sys.meta_path.remove(self)
        return lost

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self._outline.spares or name in self._searching or name in sys.modules:
            return None
        self._searching.add(name)
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._searching.remove(name)
        if spec is not None and spec.loader is not None:
            spec.loader = _Loader(spec.loader, self._execute)
        return spec

    def _execute(self, loader: Any, module: Any) -> None:
        name, reasons = module.__spec__.name, self._effects.reasons
        module.__loader__ = module.__spec__.loader = loader
        try:
            loader.exec_module(module)
        except (Exception, SystemExit, GivenUp) as error:
            reasons.setdefault(name, f"it raised {error!r}")
        if name in reasons:
            self._give_up(name, reasons[name])

    def _give_up(self, name: str, reason: str) -> None:
        given_up[name] = reason
        self._load(self._outline.spares[name])


class _Loader:
    def __init__(self, real: Any, execute: Callable[[Any, Any], None]) -> None:
        self._real, self._execute = real, execute

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def exec_module(self, module: Any) -> None:
        self._execute(self._real, module)


def _make_empty(name: str, attributes: dict[str, Any]) -> None:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(attributes, __builtins__=builtins)


def _set_environment(environment: dict[str, str]) -> None:
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ.update(environment)


@contextlib.contextmanager
def _as_at_first(first_folder: str | None) -> Iterator[None]:
    """The imports run in the folder where the program began, and what they set gives way to the parent's."""
    folder, path, arguments = os.getcwd(), list(sys.path), list(sys.argv)
    with contextlib.suppress(OSError):
        os.chdir(first_folder or folder)
    yield
    os.chdir(folder)
    sys.path[:], sys.argv[:] = path, arguments


@contextlib.contextmanager
def _silently() -> Iterator[None]:
    """The parent has printed what the imports print, and has read their input."""
    with contextlib.ExitStack() as stack, open(os.devnull, "r+b") as nowhere:
        for stream in filter(None, (sys.stdin, sys.stdout, sys.stderr)):
            number = stream.fileno()
            real = os.dup(number)
            stack.callback(os.close, real)
            stack.callback(os.dup2, real, number)
            os.dup2(nowhere.fileno(), number)
        stack.callback(_flush)
        yield


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        # A module may have detached a stream's buffer, to wrap it anew.
        with contextlib.suppress(AttributeError, ValueError):
            stream.flush()  # type: ignore[union-attr]
