"""Runs a function when a module has been imported, without importing it."""

from __future__ import annotations

import contextlib
import sys
import threading
from collections.abc import Iterator
from importlib._bootstrap import _DeadlockError, _ModuleLockManager  # type: ignore[attr-defined]
from types import ModuleType
from typing import Any, Callable

ImportCallback = Callable[[ModuleType], Any]

_waiting: dict[str, list[ImportCallback]] = {}
_searching = threading.local()


def when_imported(name: str, callback: ImportCallback) -> Callable[[], None]:
    """Calls `callback(module)` now or after the import. Returns a function that cancels the wait.

    A name such as "*.cloudpickle" stands for that submodule of every package.
    """
    if name.startswith("*."):
        for each in sys.modules.copy():
            if _in_any_package(each) == name:
                with _between_imports(each):
                    module = sys.modules.get(each)
                if module is not None:
                    callback(module)
    with _between_imports(name):
        module = sys.modules.get(name)
        if module is None:
            _waiting.setdefault(name, []).append(callback)
            if _Finder not in sys.meta_path:
                sys.meta_path.insert(0, _Finder)  # type: ignore[arg-type]
    if module is not None:
        callback(module)
        return lambda: None

    def cancel() -> None:
        if callback in _waiting.get(name, ()):
            _waiting[name].remove(callback)
        if not any(_waiting.values()) and _Finder in sys.meta_path:
            sys.meta_path.remove(_Finder)  # type: ignore[arg-type]

    return cancel


@contextlib.contextmanager
def _between_imports(name: str) -> Iterator[None]:
    """Holds the import system's lock for a module, so that no other thread is half-way through it."""
    with contextlib.ExitStack() as held:
        # A thread that imports a submodule takes its lock and then waits for the package, which may be ours.
        with contextlib.suppress(_DeadlockError):
            held.enter_context(_ModuleLockManager(name))
        yield


def _in_any_package(name: str) -> str:
    return f"*.{name.rpartition('.')[2]}"


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        is_awaited = _waiting.get(name) or _waiting.get(_in_any_package(name))
        # Another library's finder of this kind may call back into this one.
        if not is_awaited or getattr(_searching, "name", None) == name:
            return None
        _searching.name = name
        try:
            finders = (finder for finder in list(sys.meta_path) if hasattr(finder, "find_spec"))
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        finally:
            _searching.name = None
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
        return spec


class _Loader:
    def __init__(self, real: Any) -> None:
        self._real = real

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def exec_module(self, module: Any) -> None:
        name = module.__spec__.name
        module.__loader__ = module.__spec__.loader = self._real
        self._real.exec_module(module)
        for callback in (*_waiting.pop(name, ()), *_waiting.get(_in_any_package(name), ())):
            callback(sys.modules[name])
