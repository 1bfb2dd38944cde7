"""A class path that outlives its folder: a jar inside a Python package is found by that package."""

from __future__ import annotations

import contextlib
import functools
import glob
import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import Any

from cloudpickle_jx._jvm.process import settings

_LONGEST_NAME = 120


@functools.lru_cache(maxsize=8)
def parse(description: str | None) -> dict[str, Any]:
    return json.loads(description) if description else {}


def expanded(entries: Iterable[str]) -> Iterator[str]:
    """With each `folder/*` replaced by its jars."""
    for entry in entries:
        yield from glob.glob(glob.escape(entry[:-1]) + "*.jar") if entry.endswith("*") else [entry]


def packaged(entries: Iterable[str]) -> dict[str, str]:
    """For each entry inside a Python package: its path from the folder that holds the package."""
    found = {}
    for entry in entries:
        parents = Path(entry).parents
        # A namespace package has no __init__.py, so only its import tells where it starts.
        packages = [*filter(_is_imported, parents), *filter(_is_top_package, parents)]
        if packages:
            found[entry] = Path(entry).relative_to(packages[0].parent).as_posix()
    return found


def imported_owners(inside: dict[str, str]) -> list[str]:
    """For what `packaged` returned: the innermost imported package around each entry."""
    owners = []
    for relative in inside.values():
        names = (".".join(folder.parts) for folder in PurePath(relative).parents)
        owners += [name for name in names if _search_path(name)][:1]
    return list(dict.fromkeys(owners))


def _search_path(name: str) -> list[str]:
    module = sys.modules.get(name)
    return list(getattr(module, "__dict__", {}).get("__path__", ()))


def _is_imported(folder: Path) -> bool:
    return any(os.path.realpath(each) == os.path.realpath(folder) for each in _search_path(folder.name))


def _is_top_package(folder: Path) -> bool:
    if not folder.name.isidentifier():
        return False
    if folder.parent.name in ("site-packages", "dist-packages"):
        return True
    return os.path.exists(folder / "__init__.py") and not os.path.exists(folder.parent / "__init__.py")


def located(described: dict[str, Any]) -> list[str]:
    """The description's class path, as it is on this machine."""
    # Another system's path means nothing here. A JVM on Linux would take C:\sim.jar for two folders.
    return [entry for entry in _relocated(described) if os.path.isabs(entry)]


def _relocated(described: dict[str, Any]) -> list[str]:
    inside = described.get("packaged", {})
    entries = described.get("classpath", ())
    return list(
        dict.fromkeys(_locate(entry, inside[entry]) if entry in inside else entry for entry in entries)
    )


def _locate(entry: str, relative: str) -> str:
    package, *rest = relative.split("/")
    for folder in _folders_of(package):
        path = Path(folder, *rest).absolute()
        if path.exists():
            return str(path)
        if path.suffix == ".jar" and not os.path.exists(entry) and any(path.parent.glob("*.jar")):
            # Another release of the package, whose jars have its version in their names.
            return str(path.parent / "*")
    return entry


def _folders_of(package: str) -> list[str]:
    if not package.isidentifier() or package in sys.modules:
        return _search_path(package)
    # JPype's finder is not asked: it would start a JVM, and need this very class path to do so.
    for finder in [each for each in sys.meta_path if type(each).__module__ != "jpype.imports"]:
        with contextlib.suppress(ImportError, AttributeError):
            if (spec := finder.find_spec(package, None)) is not None:
                return list(spec.submodule_search_locations or ())
    return []


def missing_classes_message(classes: list[str], description: str, this_jdk: int) -> str:
    """Opens with the cure, and stays short however much is missing."""
    described = parse(description)
    if of_jdk := [name for name in classes if name.startswith(("java.", "jdk.", "sun."))]:
        writers = f"JDK {described['jdk']}" if "jdk" in described else "the JDK"
        return (
            f"Load the stream on {writers}, which wrote it, with all its modules. "
            f"This is JDK {this_jdk}, which lacks {_first_of(of_jdk)}."
        )
    wanted = settings.effective().classpath or _relocated(described)
    absent = [entry for entry in wanted if not entry.endswith("*") and not os.path.exists(entry)]
    inside = described.get("packaged", {})
    packages = dict.fromkeys(PurePath(inside[entry]).parts[0] for entry in absent if entry in inside)
    install = f"Install the Python package {_first_of(list(packages))}, or add" if packages else "Add"
    cause = f" Not on this machine: {_first_of(absent)}." if absent else ""
    if not absent and described.get("classpath"):
        cause = f" The writer's class path was {_first_of(described['classpath'])}."
    return (
        f"{install} the missing jar with cloudpickle_jx.configure_jvm(classpath=...), "
        "CLOUDPICKLE_JX_CLASSPATH or, once a JVM runs, jpype.addClassPath. "
        f"Java class not found: {_first_of(classes)}.{cause} "
        "Renamed or removed? Call migrate(..., formerly=...)."
    )


def _first_of(names: list[str]) -> str:
    first = names[0] if len(names[0]) <= _LONGEST_NAME else f"...{names[0][-_LONGEST_NAME:]}"
    return first if len(names) == 1 else f"{first} and {len(names) - 1} more"
