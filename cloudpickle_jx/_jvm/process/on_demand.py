"""Starts a described JVM when Python code first needs one, unless that code starts it itself.

A library that starts the JVM sets itself up as it does so, and skips that if one runs already. So a
worker or a load waits with its own start until some code asks JPype for a class.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import sys
import threading
from collections.abc import Sequence
from typing import Any

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.process import class_path, java_imports, settings, status
from cloudpickle_jx.extend import Patches, lasting_patches

_lock = threading.RLock()
_description: str | None = None
#: The patches of JPype, for as long as a JVM is awaited.
_patches: Patches | None = None


def start_on_demand(description: str) -> None:
    global _description, _patches
    with _lock:
        _description = description
        if _patches is None and not status.is_running():
            patches = _patches = lasting_patches()
            patches.on_undo(_stop_waiting)
            patches.when_imported("jpype", functools.partial(_watch_entry_points, patches))
            patches.when_imported("jpype.imports", functools.partial(_watch_imports, patches))


def start_after_imports(description: str, modules: Sequence[str]) -> None:
    """Makes sure that a JVM runs. First the stream's modules are imported, and may start it themselves."""
    from cloudpickle_jx._jvm.process.launch import ensure_started, may_start

    was_awaited = _patches is not None
    described = class_path.parse(description)
    if not status.is_running() and may_start():
        internals.check()
        start_on_demand(description)
        # A library that holds the jars sets up their JVM, even if the stream has none of its Python objects.
        modules = *modules, *described.get("libraries", ())
    elif not described.get("imports") or all(name in sys.modules for name in modules):
        return ensure_started(description)
    try:
        with java_imports.as_in_writer(described):
            if _patches is None:
                ensure_started(description)
            for module in modules:
                # If the stream does need the module, it fails later with this same error.
                with contextlib.suppress(Exception):
                    importlib.import_module(module)
        ensure_started(description)
    finally:
        if status.is_running() or not was_awaited:
            _stop_waiting()


def _stop_waiting() -> None:
    global _patches
    with _lock:
        patches, _patches = _patches, None
    if patches is not None:
        patches.undo()


def _start() -> None:
    # JPype itself calls JClass while it starts, by which time this is true.
    if not status.is_running() and _patches is not None:
        from cloudpickle_jx._jvm.process.launch import ensure_started

        ensure_started(_description)
        _stop_waiting()


def _starting_first(original: Any, *arguments: Any, **options: Any) -> Any:
    _start()
    return original(*arguments, **options)


def _watch_entry_points(patches: Patches, jpype: Any) -> None:
    from cloudpickle_jx._jvm.process import launch

    if internals.missing_names():
        return

    def start_jvm(original: Any, *arguments: Any, **options: Any) -> None:
        if status.is_running() or _patches is None or launch.is_booting:
            return launch.start_again(original, *arguments, **options)
        launch.start_for_caller(_description, *arguments, **options)
        _stop_waiting()

    def look_up(original: Any, package: Any, name: str) -> Any:
        return original(package, name) if name.startswith("_") else _starting_first(original, package, name)

    for owner in internals.owners_of_start():
        patches.wrap(owner, "startJVM", start_jvm)
    # JArray and JObject themselves cannot be changed before the start.
    for owner, name in ((jpype.JClass, "__new__"), *internals.class_finders()):
        patches.wrap(owner, name, _starting_first)
    patches.wrap(internals.PACKAGE, "__getattribute__", look_up)


def _watch_imports(patches: Patches, imports: Any) -> None:
    if internals.missing_names():
        return
    domains = internals.import_domains()

    def find_spec(original: Any, finder: Any, name: str, *rest: Any) -> Any:
        # This finder comes last, so Python has no module of that name. Java may have a package.
        may_be_java = not status.is_running() and "." not in name
        if may_be_java and (name in (*domains, "javax") or name in _top_packages(_description)):
            _start()
        return original(finder, name, *rest)

    patches.wrap(internals.import_finder(), "find_spec", find_spec)


@functools.lru_cache(maxsize=1)
def _top_packages(description: str | None) -> set[str]:
    import zipfile

    found: set[str] = set()
    entries = settings.effective().classpath or class_path.located(class_path.parse(description))
    for path in class_path.expanded(entries):
        if os.path.isdir(path):
            found.update(each.name for each in os.scandir(path) if each.is_dir())
        elif zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as jar:
                found.update(name.partition("/")[0] for name in jar.namelist() if "/" in name)
    return found
