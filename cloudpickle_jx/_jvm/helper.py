"""Loads the Java helper, in a class loader of its own so that the user's class path stays theirs."""

from __future__ import annotations

import re
import threading
import zipfile
from pathlib import Path
from typing import Any

import jpype

from cloudpickle_jx._jvm import declarations, internals, recipes

JAR = Path(__file__).with_name("helper.jar")
#: Every build of HotSpot ends its name so. The helper relies on how HotSpot lays out objects and classes.
_HOTSPOT = re.compile(r"(Server|Client|Minimal|Zero) VM$")


def _check_jvm() -> None:
    """Asks only what Java 8 can answer, and loads nothing of the helper."""
    system = jpype.JClass("java.lang.System")
    name, version, home = (str(system.getProperty(f"java.{key}")) for key in ("vm.name", "version", "home"))
    if float(str(system.getProperty("java.specification.version"))) < 11:
        fault = "is too old"
    elif not _HOTSPOT.search(name):
        fault = "is not HotSpot"
    elif not _has_class("sun.reflect.ReflectionFactory"):
        fault = "lacks the module jdk.unsupported"
    else:
        return
    raise internals.UnsupportedError(
        f"cloudpickle_jx cannot carry Java objects on {name} {version} at {home}, which {fault}. It needs "
        "Java 11 or later on HotSpot, with the module jdk.unsupported, as in any full OpenJDK: "
        "set JAVA_HOME to one before the JVM starts"
    )


def _has_class(name: str) -> bool:
    try:
        jpype.JClass("java.lang.Class").forName(name)
    except jpype.JException:
        return False
    return True


class Helper:
    """The helper's public classes as attributes by their simple names, each wrapped at its first use."""

    def __init__(self) -> None:
        if not JAR.exists():
            raise internals.UnsupportedError(
                "cloudpickle_jx was installed where no JDK was found, so it cannot carry Java objects. "
                "Install JDK 11 or later, put javac on PATH or set JAVA_HOME, and reinstall "
                "cloudpickle_jx with: pip install --force-reinstall --no-deps --no-cache-dir"
            )
        internals.check()
        _check_jvm()
        application = internals.class_loader()
        url = jpype.JClass("java.io.File")(str(JAR)).toURI().toURL()
        self._loader = jpype.JClass("java.net.URLClassLoader")([url], application)
        with zipfile.ZipFile(JAR) as jar:
            names = [entry.removesuffix(".class").replace("/", ".") for entry in jar.namelist()]
        self._full_names = {name.rpartition(".")[2]: name for name in names}
        self.classes = self.Classes(application)
        self.Recipe.register(recipes.as_text())
        self.Policy.ignoreContractsOf(" ".join(recipes.BY_FIELDS))
        self.converts_strings = isinstance(url.getProtocol(), str)
        declarations.tell_helper(self)

    def __getattr__(self, name: str) -> Any:
        if not name[0].isupper():
            raise AttributeError(name)
        wrapped = vars(self)[name] = jpype.JClass(self._full_names[name], loader=self._loader)
        return wrapped


_helper: Helper | None = None
_lock = threading.Lock()


def helper() -> Helper:
    global _helper
    if _helper is None:
        with _lock:
            _helper = _helper or Helper()
    return _helper


def is_available() -> bool:
    """Whether the running JVM's objects can be carried. Python objects must travel even if they cannot."""
    try:
        helper()
    except internals.UnsupportedError:
        return False
    return True
