"""The dumping side: which jars a stream needs, and what goes into them."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any

from cloudpickle_jx._jvm.embedded import unpacking
from cloudpickle_jx._jvm.embedded.jar import Jar, class_names
from cloudpickle_jx._jvm.embedded.registry import JavaName, registered_in_java
from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx.errors import refusal


def has_jars() -> bool:
    return bool(unpacking.received or registered_in_java())


def available_jars() -> list[Jar]:
    """What came by value goes on by value, since the next process has no copy either."""
    try:
        registered = [jar_of(name) for name in sorted(registered_in_java())]
    except ValueError as error:
        raise refusal("Java classes by value", str(error), "Or unregister them") from None
    return list(dict.fromkeys([*registered, *unpacking.received.values()]))


def jars_for(names: Iterable[str]) -> list[Jar]:
    """The jars with these classes or packages, and those that their code refers to."""
    if not has_jars():
        return []
    available, wanted = available_jars(), set(names)
    needed = [jar for jar in available if not wanted.isdisjoint(_names_in(jar))]
    for jar in needed:
        needed += [other for other in available if other not in needed and _refers_to(jar, other)]
    return needed


def jar_of(java_name: JavaName) -> Jar:
    """Raises ValueError if the class path has no such files."""
    return _pack(java_name, int(helper().classes.classPathVersion()))


@functools.lru_cache(maxsize=64)
def _pack(java_name: JavaName, class_path_version: int) -> Jar:
    name, path = java_name.name, java_name.name.replace(".", "/")
    files = helper().ClassPathFiles(helper().classes)
    if java_name.is_package:
        paths = list(map(str, files.below(f"{path}/")))
    else:
        beside = map(str, files.below(path[: path.rfind("/") + 1]))
        paths = [each for each in beside if each == f"{path}.class" or each.startswith(f"{path}$")]
    if not class_names(paths):
        raise ValueError(f"the class path has no class files of {name} (the JDK's own need not travel)")
    for class_name in class_names(paths):
        if files.isOutdated(class_name):
            raise ValueError(f"the class file of {class_name} is no longer what this JVM runs")
    contents = {each: bytes(files.read(each)) for each in paths}
    jar = Jar.of(name, {**contents, **_services(files, set(class_names(paths)))})
    unpacking.accepted.add(jar.digest)
    return jar


def _services(files: Any, classes: set[str]) -> dict[str, bytes]:
    """The files through which ServiceLoader finds these classes. They lie outside the package's folder."""
    found = {}
    for path in map(str, files.services()):
        lines = (line for text in files.readAll(path) for line in str(text).splitlines())
        providers = dict.fromkeys(line.partition("#")[0].strip() for line in lines)
        if own := [provider for provider in providers if provider in classes]:
            found[path] = "".join(f"{provider}\n" for provider in own).encode()
    return found


@functools.lru_cache(maxsize=64)
def _names_in(jar: Jar) -> frozenset[str]:
    """Its classes, and every package through which code can reach them."""
    split = [name.split(".") for name in jar.class_files]
    return frozenset(".".join(parts[: end + 1]) for parts in split for end in range(len(parts)))


@functools.lru_cache(maxsize=1024)
def _refers_to(jar: Jar, other: Jar) -> bool:
    # Bytecode spells a class's name with slashes, and reflection with dots.
    spellings = other.name.replace(".", "/").encode(), other.name.encode()
    return any(spelling in code for code in jar.class_files.values() for spelling in spellings)
