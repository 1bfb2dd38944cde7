"""Puts spawn in the place of fork, where fork is only the default and a runtime would not survive it.

The default becomes a context of our own, which decides as each process starts. A program that chose
a method holds one of the package's own contexts instead, and that is all the record of its choice.
This serves multiprocessing, and the packages that copy its layout, such as multiprocess and billiard.
"""

from __future__ import annotations

import functools
import importlib
from typing import Any

from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._install.registry import is_fork_safe


class _DefaultMethod(str):
    """The default method's name. Handing it back to `get_context` is not a choice of that method."""


def replace_fork(package: str, patches: Patches) -> None:
    """Makes `default_context(package)` the default of a package that would fork by default."""
    module = importlib.import_module(f"{package}.context")
    default, fork = module._default_context, module._concrete_contexts.get("fork")
    if fork is None or default._default_context._name != "fork":
        return
    ours, stock = default_context(package), default._default_context
    patches.set(default, "_default_context", ours)
    if default._actual_context is stock:
        default._actual_context = ours

    def put_back() -> None:
        if default._actual_context is ours:
            default._actual_context = stock

    def get_context(original: Any, context: Any, method: Any = None) -> Any:
        return ours if type(method) is _DefaultMethod else original(context, method)

    def make_lock(original: Any, lock: Any, *arguments: Any, ctx: Any = None) -> None:
        # A lock made for fork has no name, so a worker that is spawned after all could not open it.
        is_default = (ctx or default).get_context() is ours
        original(lock, *arguments, ctx=module._concrete_contexts["spawn"] if is_default else ctx)

    patches.on_undo(put_back)
    patches.wrap(module.BaseContext, "get_context", get_context)
    patches.when_imported(
        f"{package}.synchronize", lambda locks: patches.wrap(locks.SemLock, "__init__", make_lock)
    )


@functools.cache
def default_context(package: str) -> Any:
    """A context that forks while that is safe, and otherwise spawns a worker as fork would have made it."""
    module: Any = importlib.import_module(f"{package}.context")

    # Processes are named after their class, so these keep the stock names.
    class ForkProcess(module.ForkProcess):
        # Otherwise the child would make fork the method of its own children.
        _start_method = None

        @staticmethod
        def _Popen(process: Any) -> Any:
            if is_fork_safe():
                return module.ForkProcess._Popen(process)
            from cloudpickle_jx._install.inheritance.spawning import spawn

            return spawn(process, package)

    class ForkContext(module.ForkContext):
        Process = ForkProcess

        def get_start_method(self, allow_none: bool = False) -> str:
            return self._name

        @property
        def _name(self) -> str:
            return _DefaultMethod("fork" if is_fork_safe() else "spawn")

        def __reduce__(self) -> tuple[Any, ...]:
            return default_context, (package,)

    ForkProcess.__qualname__ = f"ForkProcess of {package}"
    return ForkContext()


def __getattr__(name: str) -> Any:
    """Lets pickle find each package's ForkProcess by its name."""
    if not name.startswith("ForkProcess of "):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return default_context(name.rpartition(" ")[2]).Process
