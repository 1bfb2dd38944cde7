"""Puts spawn in the place of fork, where fork is only the default and a runtime would not survive it.

Once a runtime is imported, the default becomes a context of our own, which decides as each process
starts. A program that chose a method holds one of the package's own contexts instead, and that is all the
record of its choice. Where the default is not fork, as on Windows, workers get fork's state all the same:
the default there would run the script again, and could not serve a notebook.
This serves multiprocessing, and the packages that copy its layout, such as multiprocess and billiard.
"""

from __future__ import annotations

import functools
import importlib
from typing import Any

from cloudpickle_jx._install.installation import when_runtime_imported
from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._install.registry import is_fork_safe


class _DefaultMethod(str):
    """The default method's name. Handing it back to `get_context` is not a choice of that method."""


def replace_fork(package: str, patches: Patches) -> None:
    """Has a package with multiprocessing's layout spawn by default, whenever fork is not safe."""
    module = importlib.import_module(f"{package}.context")
    default = module._default_context
    stock = default._default_context
    if stock not in module._concrete_contexts.values():
        return
    # A second context of the stock class, so that a later choice of the same method can be told from it.
    unchosen = type(stock)()

    def get_context(original: Any, context: Any, method: Any = None) -> Any:
        return default._default_context if type(method) is _DefaultMethod else original(context, method)

    def force_start_method(original: Any, method: str) -> None:
        # A forked child calls this, and would count the default as chosen for its own children.
        if default._actual_context is not unchosen or method != unchosen._name:
            original(method)

    _set_default(module, unchosen, patches)
    patches.wrap(module.BaseContext, "get_context", get_context)
    patches.wrap(module, "_force_start_method", force_start_method)
    when_runtime_imported(patches, functools.partial(_take_over, module, package, patches))


def _set_default(module: Any, context: Any, patches: Patches) -> None:
    default = module._default_context
    previous = default._default_context

    def replace_actual(old: Any, new: Any) -> None:
        if default._actual_context is old:
            default._actual_context = new

    patches.set(default, "_default_context", context)
    replace_actual(previous, context)
    patches.on_undo(functools.partial(replace_actual, context, previous))


def _take_over(module: Any, package: str, patches: Patches) -> None:
    default = module._default_context
    ours = default_context(package, default._default_context._name)
    _set_default(module, ours, patches)

    def make_lock(original: Any, lock: Any, *arguments: Any, ctx: Any = None) -> None:
        # A lock made for fork has no name, so a worker that is spawned after all could not open it.
        is_default = (ctx or default).get_context() is ours
        original(lock, *arguments, ctx=module._concrete_contexts["spawn"] if is_default else ctx)

    patches.when_imported(
        f"{package}.synchronize", lambda locks: patches.wrap(locks.SemLock, "__init__", make_lock)
    )


@functools.cache
def default_context(package: str, method: str) -> Any:
    """A context of that package, which uses `method` while that is safe and otherwise spawns in its place."""
    stock: Any = importlib.import_module(f"{package}.context")._concrete_contexts[method]
    stock_context: Any = type(stock)

    class Process(stock.Process):
        # Otherwise the child would count the method as chosen, for its own children.
        _start_method = None

        @staticmethod
        def _Popen(process: Any) -> Any:
            if is_fork_safe():
                return stock.Process._Popen(process)
            from cloudpickle_jx._install.fork_state.spawning import spawn

            return spawn(process, package)

    class Context(stock_context):
        def get_start_method(self, allow_none: bool = False) -> str:
            return self._name

        @property
        def _name(self) -> str:
            return _DefaultMethod("spawn" if method == "fork" and not is_fork_safe() else method)

        def __reduce__(self) -> tuple[Any, ...]:
            return default_context, (package, method)

    # Processes are named after their class, so it keeps the stock name.
    Process.__name__, Process.__qualname__ = stock.Process.__name__, f"Process {package} {method}"
    Context.Process = Process
    return Context()


def __getattr__(name: str) -> Any:
    """Lets pickle find each context's Process by its name."""
    if not name.startswith("Process "):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return default_context(*name.split()[1:]).Process
