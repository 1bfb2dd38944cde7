"""The loading side: puts a stream's jars on the class path, unless the JVM has those classes already."""

from __future__ import annotations

import contextlib
import os
import pickle
import sys
import tempfile
import threading
from pathlib import Path

from cloudpickle_jx._jvm.embedded.jar import Jar, file_of
from cloudpickle_jx._jvm.process import status
from cloudpickle_jx.errors import damaged

#: By digest: the jars that this JVM has from streams alone.
received: dict[str, Jar] = {}

_lock = threading.RLock()
_waiting: dict[str, Jar] = {}
_accepted: set[str] = set()


def offer(name: str, data: bytes, digest: str) -> None:
    """Adds the jar now or, so as not to start a JVM ahead of the user's modules, as soon as one runs."""
    if digest in _accepted:
        return
    jar = Jar(name, bytes(data))
    if jar.digest != digest:
        raise damaged("the checksum of its embedded classes is wrong")
    with _lock:
        _waiting[digest] = jar
        if status.is_usable():
            add_waiting()


def is_waiting(top_package: str) -> bool:
    return any(jar.name.partition(".")[0] == top_package for jar in list(_waiting.values()))


def add_waiting(*, again_on_failure: bool = False) -> None:
    """`again_on_failure` is for callers whose error a module's import may swallow."""
    with _lock:
        try:
            for digest in list(_waiting):
                _add(_waiting[digest])
                _accepted.add(digest)
                del _waiting[digest]
        finally:
            if not again_on_failure:
                _waiting.clear()


def _add(jar: Jar) -> None:
    import jpype

    from cloudpickle_jx._jvm.helper import helper

    files = helper().ClassPathFiles(helper().classes)
    present = []
    for name, code in jar.class_files.items():
        if (own := files.read(file_of(name))) is not None:
            if bytes(own) != code or files.isOutdated(name):
                raise pickle.UnpicklingError(
                    f"the stream brings its own Java class {name}, and this JVM has a different class of "
                    "that name. Load it in a process that has the same class or none, for instance "
                    "after cloudpickle_jx.configure_jvm(classpath=...) without it"
                )
            present.append(name)
    if len(present) < len(jar.class_files):
        path = str(_store(jar))
        # The parts of a package must have one class loader.
        if any(files.isOnFirstClassPath(file_of(name)) for name in present):
            files.appendToFirstClassPath(path)
        jpype.addClassPath(path)
    if any(Path(str(entry)).stem == jar.digest for entry in helper().classes.classPath()):
        received[jar.digest] = jar


def _store(jar: Jar) -> Path:
    path = _private_folder() / f"{jar.digest}.jar"
    if not (path.is_file() and path.read_bytes() == jar.data):
        # Other workers may be reading it, so it appears whole or not at all.
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(jar.data)
        os.replace(file.name, path)
    return path


def _private_folder() -> Path:
    """The user's cache or, where that is missing or open to others, a new temporary folder."""
    with contextlib.suppress(OSError, RuntimeError):
        cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        folder = Path(cache, "cloudpickle_jx", "classes").absolute()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        found = folder.lstat()
        is_private = sys.platform == "win32" or (found.st_uid == os.getuid() and not found.st_mode & 0o077)
        if is_private and os.access(folder, os.W_OK):
            return folder
    return Path(tempfile.mkdtemp(prefix="cloudpickle_jx-"))
