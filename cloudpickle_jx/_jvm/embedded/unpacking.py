"""The loading side: puts a stream's jars on the class path, unless the JVM has those classes already."""

from __future__ import annotations

import contextlib
import os
import pickle
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from cloudpickle_jx._jvm.objects.table import require  # isort: skip (explains a missing JPype, so it goes first)

import jpype

from cloudpickle_jx._jvm.embedded.jar import Jar, file_of
from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx.errors import damaged

#: By digest: the jars that this JVM has from streams alone.
received: dict[str, Jar] = {}
#: The digests of the jars whose classes this JVM is known to have.
accepted: set[str] = set()

_lock = threading.RLock()


def add_jars(description: str, modules: str, checksum: int, stored: Iterable[tuple[str, bytes, str]]) -> None:
    jars = []
    for name, data, digest in stored:
        if digest not in accepted:
            jars.append(Jar(name, bytes(data)))
            if jars[-1].digest != digest:
                raise damaged("the checksum of its embedded classes is wrong")

    def add_early() -> None:
        # An error here would break the JVM's start. It comes again below.
        with contextlib.suppress(Exception):
            _add_all(jars)

    try:
        if not jpype.isJVMStarted():
            # One of the stream's modules may start the JVM as it is imported, and ask for a class at once.
            jpype.onJVMStart(add_early)
        require(description, "", modules, checksum)
        _add_all(jars)
    finally:
        jars.clear()


def _add_all(jars: list[Jar]) -> None:
    with _lock:
        new = [jar for jar in jars if jar.digest not in accepted]
        if not new:
            return
        files = helper().ClassPathFiles(helper().classes)
        present = {name for jar in new for name in _present_classes(jar, files)}
        # Classes that the JVM started with could not see the others in a jar that JPype adds.
        joins_first = any(files.isOnFirstClassPath(file_of(name)) for name in present)
        for jar in new:
            if not present.issuperset(jar.class_files):
                path = str(_store(jar))
                if joins_first:
                    files.appendToFirstClassPath(path)
                jpype.addClassPath(path)
            accepted.add(jar.digest)
        stored = {Path(str(entry)).stem for entry in helper().classes.classPath()}
        received.update((jar.digest, jar) for jar in new if jar.digest in stored)


def _present_classes(jar: Jar, files: Any) -> Iterator[str]:
    for name, code in jar.class_files.items():
        if (own := files.read(file_of(name))) is not None:
            if bytes(own) != code or files.isOutdated(name):
                raise pickle.UnpicklingError(
                    f"the stream brings its own Java class {name}, and this JVM has a different class of "
                    "that name. Load it in a process that has the same class or none, for instance "
                    "after cloudpickle_jx.configure_jvm(classpath=...) without it"
                )
            yield name


def _store(jar: Jar) -> Path:
    path = _private_folder() / f"{jar.digest}.jar"
    if _holds(path, jar):
        return path
    # Other workers may be reading it, so it appears whole or not at all.
    draft = Path(tempfile.mkdtemp(dir=path.parent), path.name)
    draft.touch(0o600)
    draft.write_bytes(jar.data)
    try:
        draft.replace(path)
    except PermissionError:
        # Windows replaces no file that is open, as it is in the JVM of a worker that came first.
        if not _holds(path, jar):
            return draft
    shutil.rmtree(draft.parent, ignore_errors=True)
    return path


def _holds(path: Path, jar: Jar) -> bool:
    try:
        return path.read_bytes() == jar.data
    except OSError:
        return False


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
