"""Loads the Java helper, in a class loader of its own so that the user's class path stays theirs."""

from __future__ import annotations

import pickle
import threading
import zipfile
from pathlib import Path
from typing import Any

import jpype

from cloudpickle_jx._jvm import recipes
from cloudpickle_jx.errors import RefusedError

JAR = Path(__file__).with_name("helper.jar")


class HelperMissingError(RefusedError, pickle.UnpicklingError):
    pass


class Helper:
    """The helper's public classes as attributes by their simple names, each wrapped at its first use."""

    def __init__(self) -> None:
        if not JAR.exists():
            raise HelperMissingError(
                "cloudpickle_jx was installed where no JDK was found, so it cannot carry Java objects. "
                "Install JDK 11 or later, put javac on PATH or set JAVA_HOME, and reinstall "
                "cloudpickle_jx with: pip install --force-reinstall --no-deps --no-cache-dir"
            )
        application = jpype.JClass("org.jpype.JPypeContext").getInstance().getClassLoader()
        url = jpype.JClass("java.io.File")(str(JAR)).toURI().toURL()
        self._loader = jpype.JClass("java.net.URLClassLoader")([url], application)
        with zipfile.ZipFile(JAR) as jar:
            names = [entry.removesuffix(".class").replace("/", ".") for entry in jar.namelist()]
        self._full_names = {name.rpartition(".")[2]: name for name in names}
        self.classes = self.Classes(application)
        self.Recipe.register(self.classes, recipes.as_text())
        self.converts_strings = isinstance(url.getProtocol(), str)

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
