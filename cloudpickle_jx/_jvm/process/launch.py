"""Starts a JVM for a load, and stands in for the user's own startJVM afterwards."""

from __future__ import annotations

import functools
import glob
import importlib
import json
import os
import pickle
import threading
from collections.abc import Iterable
from typing import Any

from cloudpickle_jx._install.patches import Patches
from cloudpickle_jx._install.registry import is_worker
from cloudpickle_jx._jvm.process import settings, status
from cloudpickle_jx._jvm.process.exiting import exit_without_waiting_for_java

try:
    import jpype
except ImportError as error:
    raise pickle.UnpicklingError(
        "this stream holds Java objects, and JPype is not installed here: pip install JPype1"
    ) from error

_lock = threading.RLock()
_patches = Patches()
#: The class path so far, if the JVM is one that a load started.
_our_class_path: set[str] | None = None


def ensure_started(description: str | None) -> None:
    """Uses the running JVM, or starts one as described. With no description, JPype's defaults apply."""
    if status.is_forked():
        raise pickle.UnpicklingError(f"cannot load Java objects: {status.FORKED}")
    described = _parse(description)
    with _lock:
        if not jpype.isJVMStarted():
            _start(described)
        elif _our_class_path is not None and settings.effective().classpath is None:
            # The sender may have added a jar since. A JVM of the user's is left as it is.
            _add_class_path(described.get("classpath", ()))
    if described.get("imports"):
        importlib.import_module("jpype.imports")


def takes_static_state() -> bool:
    """Whether the JVM is a worker's, or one that a load started: no user has set its classes up."""
    return _our_class_path is not None or is_worker()


@functools.lru_cache(maxsize=8)
def _parse(description: str | None) -> dict[str, Any]:
    return json.loads(description) if description else {}


def class_path_advice(description: str) -> str:
    wanted = settings.effective().classpath or _parse(description)["classpath"]
    absent = [entry for entry in wanted if not entry.endswith("*") and not os.path.exists(entry)]
    if absent:
        cause = f"These class path entries do not exist here: {', '.join(absent)}"
    else:
        cause = (
            f"The stream was written with the class path {os.pathsep.join(_parse(description)['classpath'])}"
        )
    return (
        f"{cause}. Say where the classes are with cloudpickle_jx.configure_jvm(classpath=...) or "
        "CLOUDPICKLE_JX_CLASSPATH, or with jpype.addClassPath once a JVM runs"
    )


def _start(described: dict[str, Any]) -> None:
    global _our_class_path
    wanted = settings.effective()
    if not wanted.start:
        raise pickle.UnpicklingError(
            "this stream holds Java objects, no JVM is running, and starting one is forbidden "
            "(configure_jvm(start=False) or CLOUDPICKLE_JX_START_JVM=0): call jpype.startJVM first"
        )
    class_path = wanted.classpath if wanted.classpath is not None else described.get("classpath", ())
    class_path = [*class_path, *filter(None, jpype.getClassPath().split(os.pathsep))]
    options = wanted.options if wanted.options is not None else described.get("options", ())
    convert = (
        described.get("convert_strings", False) if wanted.convert_strings is None else wanted.convert_strings
    )
    try:
        jpype.startJVM(
            # The JVM also caps the main thread's stack at this size, 1 MB by default, unknown to Python.
            "-Xss8m",
            *options,
            # JDK 24 and later warn of JPype's native library without this; JDK 11 does not know it.
            "--enable-native-access=ALL-UNNAMED",
            # With interrupt=True, this leaves Ctrl-C and SIGTERM to Python, as they were before the load.
            "-Xrs",
            jvmpath=wanted.jvm_path,
            classpath=class_path,
            ignoreUnrecognized=True,
            convertStrings=convert,
            interrupt=True,
        )
    except (OSError, RuntimeError, ValueError) as error:
        raise pickle.UnpicklingError(
            f"this stream holds Java objects, and no JVM could be started: {error}"
        ) from error
    _our_class_path = set(filter(os.path.exists, class_path))
    if threading.current_thread() is not threading.main_thread():
        # Shutting the JVM down would wait for ever for the thread that started it.
        thread = jpype.JClass("java.lang.Thread")
        thread.detach()
        thread.attachAsDaemon()
    exit_without_waiting_for_java()
    _absorb_next_start(convert)


def _add_class_path(entries: Iterable[Any]) -> None:
    assert _our_class_path is not None
    for entry in map(os.fspath, entries):
        if entry not in _our_class_path:
            for path in glob.glob(glob.escape(entry[:-1]) + "*.jar") if entry.endswith("*") else [entry]:
                if path not in _our_class_path and os.path.exists(path):
                    jpype.addClassPath(os.path.abspath(path))
                    _our_class_path.add(path)


def _absorb_next_start(converts_strings: bool) -> None:
    """A module that starts the JVM at import does not know that a load got there first."""
    real = jpype.startJVM
    absorbed = False

    @functools.wraps(real)
    def start_jvm(*arguments: Any, **options: Any) -> None:
        nonlocal absorbed
        if absorbed or not jpype.isJVMStarted():
            return real(*arguments, **options)
        absorbed = True
        if bool(options.get("convertStrings")) != converts_strings:
            raise OSError(
                f"JVM is already started, by a load, with convertStrings={converts_strings}: start "
                "it before the load, or call cloudpickle_jx.configure_jvm(convert_strings=...)"
            )
        entries = options.get("classpath") or ()
        _add_class_path([entries] if isinstance(entries, (str, os.PathLike)) else entries)
        for argument in arguments:
            if isinstance(argument, str) and argument.startswith("-D"):
                name, _, value = argument[2:].partition("=")
                if name == "java.class.path":
                    _add_class_path(value.split(os.pathsep))
                else:
                    jpype.JClass("java.lang.System").setProperty(name, value)

    for owner in (jpype, jpype._core):
        _patches.set(owner, "startJVM", start_jvm)
