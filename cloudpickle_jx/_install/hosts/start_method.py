"""Keeps multiprocessing's defaults from forking a JVM."""

from __future__ import annotations

import sys
from typing import Any

from cloudpickle_jx._install.import_hooks import when_imported
from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._reducers.bytecode import reach_of

#: Whether the program has called set_start_method.
_chosen = False


def watch_choice(context: Any, patches: Patches) -> None:
    """multiprocessing does not record whether the method was chosen or fixed by a first use."""
    global _chosen
    _chosen = context._default_context._actual_context is not None and (_chosen or _callers_may_have_chosen())

    def set_start_method(original: Any, method: str | None, force: bool = False) -> None:
        global _chosen
        original(method, force)
        _chosen = method is not None

    patches.wrap(context._default_context, "set_start_method", set_start_method)
    # The package exports the bound method, perhaps only once this module's import is over.
    package = sys.modules["multiprocessing"]
    if hasattr(package, "set_start_method"):
        patches.set(package, "set_start_method", context._default_context.set_start_method)


def _callers_may_have_chosen() -> bool:
    frame: Any = sys._getframe()
    while frame is not None:
        is_ours = frame.f_globals.get("__name__", "").startswith("cloudpickle_jx")
        if not is_ours and "set_start_method" in reach_of(frame.f_code).names:
            return True
        frame = frame.f_back
    # A notebook's earlier cells are on no stack.
    cells = getattr(sys.modules.get("__main__"), "_ih", ())
    return any("set_start_method" in cell for cell in cells)


def hook_locks(synchronize: Any, patches: Patches) -> None:
    """A lock made for fork has no name, so a worker that is spawned after all could not open it."""

    def make_lock(original: Any, lock: Any, *arguments: Any, ctx: Any) -> None:
        if "jpype" in sys.modules and not _chosen and ctx is not None and ctx.get_start_method() == "fork":
            ctx = ctx.get_context("spawn")
        original(lock, *arguments, ctx=ctx)

    patches.wrap(synchronize.SemLock, "__init__", make_lock)


def avoid_fork(context: Any, patches: Patches) -> None:
    """Called once a JVM runs. The program can still choose a method afterwards."""
    default, contexts = context._default_context, context._concrete_contexts
    fork, spawn = contexts.get("fork"), contexts["spawn"]
    if default._default_context is fork:
        patches.set(default, "_default_context", spawn)
    if fork is not None and default._actual_context is fork and not _chosen:
        default._actual_context = spawn

    def unfix() -> None:
        if not _chosen and default._actual_context is spawn:
            default._actual_context = None

    patches.on_undo(unfix)

    def keep_main_out(forkserver: Any) -> None:
        # The server would import a script that starts a JVM at top level, and then fork it.
        server = forkserver._forkserver
        patches.set(
            server, "_preload_modules", [name for name in server._preload_modules if name != "__main__"]
        )

    patches.on_undo(when_imported("multiprocessing.forkserver", keep_main_out))
