"""What a multiprocessing worker has of the parent's __main__.

A forked worker has all of it. A spawned one imports the script again, so it lacks what stands under
the main guard, and all of a notebook. Programs written for fork must keep working when a JVM makes
us spawn, so what the worker lacks is sent along and lands in the worker's own __main__.
"""

from __future__ import annotations

import ast
import functools
import sys
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from cloudpickle_jx._core.dump import Dump
from cloudpickle_jx._core.importable import MAIN_NAMES
from cloudpickle_jx._core.standins import call
from cloudpickle_jx._core.upstream import CLOUDPICKLE
from cloudpickle_jx._install import registry
from cloudpickle_jx._install.messages import WorkerDestination
from cloudpickle_jx._reducers.bytecode import reach_of

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def guarded_names() -> frozenset[str] | None:
    """The names that only the main guard binds, or None if a worker cannot import __main__."""
    main = sys.modules["__main__"]
    name = getattr(getattr(main, "__spec__", None), "name", "")
    file = getattr(main, "__file__", None)
    return None if file is None or name.rpartition(".")[2] == "__main__" else _read_guarded_names(file)


def would_run_again() -> bool:
    """Whether importing __main__ in a worker would run the whole program, or find no file."""
    file = getattr(sys.modules["__main__"], "__file__", None)
    return file is not None and _read_guarded_names(file) is None


@functools.cache
def _read_guarded_names(file: str) -> frozenset[str] | None:
    try:
        with open(file, "rb") as source:
            body = ast.parse(source.read()).body
    except OSError:
        return None
    except (SyntaxError, ValueError):
        return frozenset()  # Compiled or frozen; it is left to multiprocessing.
    guards = [node for node in body if isinstance(node, ast.If) and _mentions_main(node.test)]
    if not guards:
        return frozenset() if any(map(_mentions_main, body)) else None
    inside = {name for guard in guards for node in guard.body for name in _bound_by(node)}
    return frozenset(inside)


def _mentions_main(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Constant) and each.value in MAIN_NAMES for each in ast.walk(node))


def _bound_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, _SCOPES):
        yield node.name
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif isinstance(node, ast.alias):
        yield (node.asname or node.name).partition(".")[0]
    else:
        for child in ast.iter_child_nodes(node):
            yield from _bound_by(child)


def main_namespace() -> dict[str, Any]:
    """The globals of __main__'s functions. In a spawned worker the module holds only a copy."""
    namespace = vars(sys.modules["__main__"])
    for value in namespace.values():
        if type(value) is FunctionType and value.__globals__.get("__name__") == "__mp_main__":
            return value.__globals__
    return namespace


def _functions_of(value: Any) -> list[FunctionType]:
    values = vars(value).values() if isinstance(value, type) and value.__module__ in MAIN_NAMES else [value]
    unwrapped = (
        getattr(each, "__func__", each) if type(each) in (classmethod, staticmethod) else each
        for each in values
    )
    return [
        each
        for each in unwrapped
        if type(each) is FunctionType and each.__globals__.get("__name__") in MAIN_NAMES
    ]


class ProcessDestination(WorkerDestination):
    """For multiprocessing, where __main__'s names go by name whenever the other side has them."""

    def travels_by_name(self, obj: Any, name: str | None = None) -> bool:
        if getattr(obj, "__module__", None) not in MAIN_NAMES:
            return super().travels_by_name(obj, name)
        path = (name or obj.__qualname__).split(".")
        found: Any = sys.modules.get(obj.__module__)
        for part in path:
            found = getattr(found, part, None)
        return found is obj and (self._shares_main or self._is_complete_in_worker(path[0]))

    @functools.cached_property
    def _shares_main(self) -> bool:
        if registry.is_worker():
            return True
        import multiprocessing

        context: Any = multiprocessing.context._default_context  # type: ignore[attr-defined]
        return not _has_spawned and (context._actual_context or context._default_context)._name == "fork"

    @functools.cached_property
    def _set_by_functions(self) -> set[str]:
        """Globals that some function assigns, as a pool's initializer does. Each worker has its own."""
        functions = [each for value in list(main_namespace().values()) for each in _functions_of(value)]
        return {name for function in functions for name in reach_of(function.__code__).rebound_globals}

    def _is_complete_in_worker(self, name: str) -> bool:
        guarded = guarded_names()
        if guarded is None or name in guarded:
            return False
        namespace, pending, seen = main_namespace(), [name], {name}
        while pending:
            for function in _functions_of(namespace.get(pending.pop())):
                for used in set(reach_of(function.__code__).globals) - seen:
                    if used in guarded and used not in self._set_by_functions:
                        return False
                    seen.add(used)
                    pending.append(used)
        return True

    def adapt_function(self, dump: Dump, function: Any, reduction: tuple[Any, ...]) -> tuple[Any, ...]:
        if function.__globals__.get("__name__") not in MAIN_NAMES or "<" in function.__qualname__:
            return reduction
        make, (code, _, *rest), (attributes, slots), *_ = reduction
        guarded = guarded_names()
        sent, defaults = {}, {}
        for name, value in slots["__globals__"].items():
            # An empty container is there to be filled by the worker.
            is_workers_own = name in self._set_by_functions or (
                type(value) in (dict, list, set) and not value
            )
            if guarded is not None and name not in guarded:
                continue  # The worker's import of the script has made it.
            if not is_workers_own:
                sent[name] = value
            elif dump.tracing or dump.lookahead.can_pickle(value):
                defaults[name] = value
        state = attributes, {**slots, "__globals__": sent}, defaults
        return make, (code, call(main_namespace), *rest), state, None, None, fill_main_function


_has_spawned = False


def note_spawn() -> None:
    """Some worker was not forked, so messages can no longer count on a shared __main__."""
    global _has_spawned
    _has_spawned = True


def fill_main_function(function: FunctionType, state: tuple[Any, ...]) -> None:
    attributes, slots, defaults = state
    if not registry.is_worker():
        # What comes back must not change the parent's own globals.
        slots["__globals__"], defaults = {}, {**defaults, **slots["__globals__"]}
    for name, value in defaults.items():
        function.__globals__.setdefault(name, value)
    CLOUDPICKLE.fill_function(function, (attributes, slots))
