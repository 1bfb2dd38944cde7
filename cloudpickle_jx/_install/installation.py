"""install() and uninstall(). Each library is patched when it is imported, and none is imported here."""

from __future__ import annotations

import functools
import threading
from types import ModuleType
from typing import Any, Callable

from cloudpickle_jx._install import registry
from cloudpickle_jx._install.import_hooks import ImportCallback
from cloudpickle_jx._install.patches import Patches

_lock = threading.RLock()
_patches: Patches | None = None
#: What dumps and loads have changed, with or without install().
_lasting: list[Patches] = []
_awaiting_runtime: list[Callable[[], Any]] = []
#: Whether install() or its part for runtimes has ever been applied here. No load then applies it again.
_is_following = False


class Installation:
    """What install() returns. As a context manager it undoes that call, and no earlier one."""

    def __init__(self, patches: Patches | None) -> None:
        self._patches = patches

    def __enter__(self) -> Installation:
        return self

    def __exit__(self, *error: object) -> None:
        global _patches
        with _lock:
            if self._patches is not None and self._patches is _patches:
                _patches = None
                _lasting.remove(self._patches)
                _retire(self._patches)


def install() -> Installation:
    """Routes cloudpickle, copy and the worker libraries through cloudpickle_jx. Safe to call twice."""
    global _patches, _is_following
    with _lock:
        if _patches is not None:
            return Installation(None)
        _is_following = True
        registry.register_entry_points()
        patches = _patches = lasting_patches()
        watch = functools.partial(_watch, patches)
        registry.LISTENERS.append(watch)
        patches.on_undo(lambda: registry.LISTENERS.remove(watch))
        try:
            for entry in list(registry.ENTRIES):
                watch(entry)
        except BaseException:
            uninstall()
            raise
        return Installation(patches)


def uninstall() -> None:
    """Puts back what install(), dumps and loads have changed in other libraries.

    Workers, pools and queues that exist go on working, and a JVM goes on running.
    """
    global _patches
    with _lock:
        _patches = None
        while _lasting:
            _retire(_lasting.pop())


def lasting_patches() -> Patches:
    """New `Patches` that uninstall() undoes, for what a dump or a load has to change and leave changed."""
    patches = Patches()
    _lasting.append(patches)
    return patches


def when_runtime_imported(patches: Patches, callback: Callable[[], Any]) -> None:
    """Calls `callback` now, or once JPype or another runtime is imported."""
    if registry.runtime_entries():
        callback()
    else:
        step = functools.partial(patches.attempt, callback) if type(patches) is _HostPatches else callback
        _awaiting_runtime.append(step)
        patches.on_undo(lambda: _awaiting_runtime.remove(step) if step in _awaiting_runtime else None)


def _retire(patches: Patches) -> None:
    patches.active = False
    patches.undo()


def is_installed() -> bool:
    """Whether install() is in force."""
    return _patches is not None


def install_if_worker() -> None:
    """For a process that loads what was dumped under install(), and so may have to send such things back."""
    global _is_following
    with _lock:
        if _patches is not None:
            return
        registry.register_entry_points()
        if registry.is_worker():
            install()
        elif not _is_following:
            # Its engine, if any, is unknown. The runtimes' own patches let any pickler carry their objects.
            # The load that has led here may be yet to import its runtime's module.
            patches = lasting_patches()
            for entry in list(registry.ENTRIES):
                if entry.is_runtime is not False:
                    patches.when_imported(entry.module, functools.partial(_apply_if_runtime, patches, entry))
            _is_following = True


def _apply_if_runtime(patches: Patches, entry: registry.Entry, module: ModuleType) -> None:
    if isinstance(entry.host, registry.Runtime):
        _apply(patches, entry, module)


def _watch(patches: Patches, entry: registry.Entry) -> None:
    patches.when_imported(entry.module, functools.partial(_apply, patches, entry))


def _apply(patches: Patches, entry: registry.Entry, module: ModuleType) -> None:
    own = _HostPatches(entry, module, patches)
    patches.on_undo(functools.partial(_retire, own))
    own.attempt(entry.host.install, module, own)
    while entry.is_runtime and _awaiting_runtime:
        _awaiting_runtime.pop(0)()


class _HostPatches(Patches):
    """One host's changes, which are all taken back if any fails. Half of them may be worse than none."""

    def __init__(self, entry: registry.Entry, module: ModuleType, outer: Patches) -> None:
        super().__init__()
        self._entry, self._module, self._outer = entry, module, outer

    def when_imported(self, module: str, callback: ImportCallback) -> None:
        super().when_imported(module, functools.partial(self.attempt, callback))

    def attempt(self, step: Any, *arguments: Any) -> None:
        with self._entry.warning_of_failure():
            try:
                step(*arguments)
            except Exception:
                _retire(self)
                self._entry.host.fall_back(self._module, self._outer)
                raise
        if not self.active:
            self.undo()  # A step within this one has failed, and this one went on.
