"""A worker's import of the user's modules, which it makes for what they register with libraries."""

from __future__ import annotations

import builtins
import contextlib
import functools
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any, Callable

from cloudpickle_jx._install.fork_state import records
from cloudpickle_jx._install.fork_state.effects import Effects, GivenUp
from cloudpickle_jx._install.patches import Patches

#: By module: what loads its functions and classes by value, in case its import is given up.
Fallbacks = dict[str, Callable[[], Any]]


def import_program(modules: dict[str, dict[str, Any]], fallbacks: Fallbacks, folder: str) -> dict[str, str]:
    """Imports the modules that have a fallback, and makes the others empty, with the attributes given.

    `folder` is where the program began. Returns, by module, why its import was given up.
    """
    for name in modules.keys() - fallbacks.keys():
        _make_empty(name, modules[name])
    sys.modules["__mp_main__"] = sys.modules["__main__"]
    if not fallbacks:
        return {}
    patches = Patches()
    with _as_at_first(folder), _silently():
        effects = Effects(fallbacks, patches)
        # Every module's top level runs inside this function, whichever finder has found the module.
        patches.wrap(importlib._bootstrap, "_load_unlocked", functools.partial(_load, effects, fallbacks))  # type: ignore[attr-defined]
        for name in fallbacks:
            try:
                importlib.import_module(name)
            except ImportError as error:
                effects.reasons[name] = f"it raised {error!r}"
                _make_empty(name, modules[name])
                fallbacks[name]()
        patches.undo()
    return effects.reasons


def _load(effects: Effects, fallbacks: Fallbacks, original: Any, spec: Any) -> Any:
    """An import that is given up fails neither its importer nor a library in between."""
    if not effects.is_watching():
        return original(spec)
    if spec.name not in fallbacks:
        with _running(effects, None):
            return original(spec)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        with _running(effects, spec.name):
            spec.loader.exec_module(module)
    except (Exception, SystemExit, GivenUp) as error:
        effects.reasons.setdefault(spec.name, f"it raised {error!r}")
        # Its frames hold the objects that were half made.
        records.never_destroyed.append(error)
    if spec.name in effects.reasons:
        with _running(effects, None):
            fallbacks[spec.name]()
    return sys.modules[spec.name]


@contextlib.contextmanager
def _running(effects: Effects, module: str | None) -> Iterator[None]:
    outer, trace = effects.module, sys.gettrace()
    sys.settrace(effects.trace if module else None)
    effects.module = module
    try:
        yield
    finally:
        effects.module = outer
        sys.settrace(trace)


def _make_empty(name: str, attributes: dict[str, Any]) -> None:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(attributes, __builtins__=builtins)


@contextlib.contextmanager
def _as_at_first(first_folder: str) -> Iterator[None]:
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
            real = os.dup(stream.fileno())
            stack.callback(os.close, real)
            stack.callback(os.dup2, real, stream.fileno())
            os.dup2(nowhere.fileno(), stream.fileno())
        yield
        for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
            # A module may have detached a stream's buffer, to wrap it anew.
            with contextlib.suppress(AttributeError, ValueError):
                stream.flush()  # type: ignore[union-attr]
