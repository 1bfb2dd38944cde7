"""Gives a worker the JVM that its parent has, if and when the worker's code first asks JPype for a class.

A message may hold no Java object and still name a module that calls JClass at import. Under fork
the worker would have had a JVM already.
"""

from __future__ import annotations

import functools
import json
import os
import sys
from typing import Any

from cloudpickle_jx._install.patches import Patches

_JAVA_DOMAINS = ("java", "javax", "com", "org", "net", "edu", "gov", "mil")
_description: str | None = None
_patches = Patches()


def start_on_demand(description: str) -> None:
    global _description
    first, _description = _description is None, description
    if first:
        _patches.when_imported("jpype", _watch_entry_points)
        _patches.when_imported("jpype.imports", _watch_imports)


def _start() -> None:
    # JPype itself calls JClass while it starts, by which time this is true.
    if not sys.modules["_jpype"].isStarted():
        from cloudpickle_jx._jvm.process.launch import ensure_started

        ensure_started(_description)


def _starting_first(function: Any) -> Any:
    @functools.wraps(function)
    def wrapper(*arguments: Any, **options: Any) -> Any:
        _start()
        return function(*arguments, **options)

    return wrapper


def _watch_entry_points(jpype: Any) -> None:
    if jpype.isJVMStarted():
        return
    _patches.set(jpype.JClass, "__new__", staticmethod(_starting_first(jpype.JClass.__new__)))
    # JArray and JObject themselves cannot be changed before the start.
    _patches.set(jpype._jarray, "_toJavaClass", _starting_first(jpype._jarray._toJavaClass))
    _patches.set(jpype._jobject, "_JObjectFactory", _starting_first(jpype._jobject._JObjectFactory))
    package = sys.modules["_jpype"]._JPackage
    look_up = package.__getattribute__

    def look_up_started(self: Any, name: str) -> Any:
        if not name.startswith("_"):
            _start()
        return look_up(self, name)

    _patches.set(package, "__getattribute__", look_up_started)


def _watch_imports(imports: Any) -> None:
    finder = imports._JImportLoader
    find_spec = finder.find_spec

    def find_spec_started(self: Any, name: str, *rest: Any) -> Any:
        # This finder comes last, so Python has no module of that name. Java may have a package.
        if name in imports._JDOMAINS or name in _JAVA_DOMAINS or _is_on_class_path(name):
            _start()
        return find_spec(self, name, *rest)

    _patches.set(finder, "find_spec", find_spec_started)


def _is_on_class_path(package: str) -> bool:
    import zipfile

    if sys.modules["_jpype"].isStarted() or "." in package:
        return False
    for entry in json.loads(_description or "{}").get("classpath", ()):
        if os.path.isdir(os.path.join(entry, package)):
            return True
        if zipfile.is_zipfile(entry):
            with zipfile.ZipFile(entry) as jar:
                if any(name.startswith(f"{package}/") for name in jar.namelist()):
                    return True
    return False
