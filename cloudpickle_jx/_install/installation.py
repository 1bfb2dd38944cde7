"""install() and uninstall(). Each library is patched when it is imported, and none is imported here."""

from __future__ import annotations

import functools
import threading
from types import ModuleType

from cloudpickle_jx._install import registry
from cloudpickle_jx._install.import_hooks import when_imported
from cloudpickle_jx._install.patches import Patches

_lock = threading.RLock()
_patches: Patches | None = None
#: Whether install() or its part for runtimes has ever been applied here.
_is_following = False


class Installation:
    """What install() returns. As a context manager it undoes that call, and no earlier one."""

    def __init__(self, is_first: bool) -> None:
        self._is_first = is_first

    def __enter__(self) -> Installation:
        return self

    def __exit__(self, *error: object) -> None:
        if self._is_first:
            uninstall()


def install() -> Installation:
    """Routes cloudpickle, copy and the worker libraries through cloudpickle_jx. Safe to call twice."""
    global _patches, _is_following
    with _lock:
        if _patches is not None:
            return Installation(is_first=False)
        _is_following = True
        registry.register_entry_points()
        patches = _patches = Patches()
        watch = functools.partial(_watch, patches)
        registry.LISTENERS.append(watch)
        patches.on_undo(lambda: registry.LISTENERS.remove(watch))
        try:
            for entry in list(registry.ENTRIES):
                watch(entry)
        except BaseException:
            uninstall()
            raise
        return Installation(is_first=True)


def uninstall() -> None:
    """Puts back what install() changed. Workers, pools and queues that exist go on working."""
    global _patches
    with _lock:
        if _patches is not None:
            _patches.active = False
            _patches.undo()
            _patches = None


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
            for entry in list(registry.ENTRIES):
                if entry.is_runtime is not False:
                    when_imported(entry.module, functools.partial(_install_if_runtime, entry))
            _is_following = True


def _install_if_runtime(entry: registry.Entry, module: ModuleType) -> None:
    if isinstance(entry.host, registry.Runtime):
        entry.host.install(module, Patches())


def _watch(patches: Patches, entry: registry.Entry) -> None:
    patches.when_imported(entry.module, lambda module: entry.host.install(module, patches))
