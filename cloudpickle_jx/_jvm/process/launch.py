"""Starts a JVM as a stream or a parent process describes it, for a load or for the user's own startJVM."""

from __future__ import annotations

import os
import pickle
import threading
from collections.abc import Iterable, Sequence
from typing import Any

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.process import class_path, exiting, java_imports, settings, status
from cloudpickle_jx.extend import lasting_patches, may_start_runtime

try:
    import jpype
except ImportError as error:
    raise pickle.UnpicklingError(
        "this stream holds Java objects, and JPype is not installed here: pip install JPype1"
    ) from error

from cloudpickle_jx._jvm.process import late_options

_CLASS_PATH_OPTION = "-Djava.class.path="
# The JVM also caps the main thread's stack at -Xss, 1 MB by default, unknown to Python.
_STACK = "-Xss8m"
# JDK 24 and later warn of JPype's native library without this; JDK 11 does not know it.
_NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED"
# Otherwise Ctrl-C or a pool's SIGTERM would shut the JVM down, and leave the process running.
_LEAVE_SIGNALS = "-Xrs"

_lock = threading.RLock()
#: True while the call of startJVM is ours, which our own patches of it must let through.
is_booting = False
#: The class path so far, if the JVM was started here. One that the user started is never added to.
_our_class_path: set[str] | None = None
#: The last description whose class path that JVM has whole.
_satisfied: str | None = None
#: The `convertStrings` of a JVM that a load started, until the user's own startJVM has been called.
_unclaimed: bool | None = None


def ensure_started(description: str | None) -> None:
    """Uses the running JVM, or starts one as described. With no description, JPype's defaults apply."""
    global _satisfied
    if status.is_forked():
        raise pickle.UnpicklingError(f"cannot load Java objects: {status.FORKED}")
    described = class_path.parse(description)
    with _lock:
        if not jpype.isJVMStarted():
            _start_for_load(*_plan(described))
        elif (
            _our_class_path is not None
            and description != _satisfied
            and settings.effective().classpath is None
        ):
            # The sender may have added a jar since.
            entries = class_path.located(described)
            _add_class_path(entries)
            _satisfied = description if _our_class_path.issuperset(entries) else None
    java_imports.turn_on(described)


def may_start() -> bool:
    return bool(settings.effective().start) and may_start_runtime()


def _plan(described: dict[str, Any]) -> tuple[Any, list[str], list[str], bool]:
    """The JVM's library, flags, class path and `convertStrings`: the user's, the parent's or the stream's."""
    wanted, parent = settings.effective(), settings.parent
    flags = described.get("options", ()) if wanted.options is None else wanted.options
    entries, converts = class_path.located(described), described.get("convert_strings", False)
    if parent is not None:
        parents = class_path.parse(parent.description)
        flags, converts = [*parent.options, *(wanted.options or ())], parents["convert_strings"]
        entries = [*parents["classpath"], *entries]
    return (
        (parent and parent.library) or wanted.jvm_path,
        list(flags),
        entries if wanted.classpath is None else list(wanted.classpath),
        converts if wanted.convert_strings is None else wanted.convert_strings,
    )


def _start_for_load(library: Any, flags: list[str], entries: list[str], converts: bool) -> None:
    global _unclaimed
    if not may_start():
        raise pickle.UnpicklingError(
            "this stream holds Java objects, no JVM is running, and starting one is forbidden "
            "(configure_jvm(start=False) or CLOUDPICKLE_JX_START_JVM=0): call jpype.startJVM first"
        )
    flags, entries = [_STACK, *flags, _NATIVE_ACCESS, _LEAVE_SIGNALS], [*entries, *_added_class_path()]
    try:
        _boot(library, flags, entries, ignoreUnrecognized=True, convertStrings=converts, interrupt=True)
    except (OSError, RuntimeError, ValueError) as error:
        message = f"this stream holds Java objects, and no JVM could be started: {error}"
        raise pickle.UnpicklingError(message) from error
    if threading.current_thread() is not threading.main_thread():
        # Shutting the JVM down would wait for ever for the thread that started it.
        thread = jpype.JClass("java.lang.Thread")
        thread.detach()
        thread.attachAsDaemon()
    _unclaimed = converts
    patches = lasting_patches()
    for owner in internals.owners_of_start():
        patches.wrap(owner, "startJVM", start_again)


def start_for_caller(description: str | None, *arguments: Any, **options: Any) -> None:
    """The user's own startJVM, to which the description adds what the call leaves out."""
    own_library, own_flags, own_entries = _split(arguments, options)
    library, flags, entries, converts = _plan(class_path.parse(description))
    parent = settings.parent
    options["ignoreUnrecognized"] = bool(flags or options.get("ignoreUnrecognized"))
    # Of two options for one thing, the JVM takes the later.
    if parent is not None and parent.prevails:
        flags, options["convertStrings"] = [*own_flags, *flags], converts
    else:
        flags += own_flags
    if parent is not None:
        own_library, flags = library or own_library, [*flags, _LEAVE_SIGNALS]
    with _lock:
        _boot(own_library or library, flags, [*own_entries, *entries], **options)


def start_again(original: Any, *arguments: Any, **options: Any) -> None:
    """The first startJVM after a load's: its caller does not know that the load got there first."""
    global _unclaimed
    converts, parent, _unclaimed = _unclaimed, settings.parent, None
    if converts is None or not jpype.isJVMStarted():
        return original(*arguments, **options)
    _, flags, entries = _split(arguments, options)
    _add_class_path(entries)
    if parent is not None and parent.prevails:
        flags = [flag for flag in flags if flag[2:].partition("=")[0] not in parent.properties]
    elif bool(options.get("convertStrings")) != converts:
        raise OSError(
            f"JVM is already started, by a load, with convertStrings={converts}: start "
            "it before the load, or call cloudpickle_jx.configure_jvm(convert_strings=...)"
        )
    late_options.apply(flags)


def _split(arguments: Sequence[Any], options: dict[str, Any]) -> tuple[Any, list[str], list[str]]:
    """Takes the JVM's library, its flags and its class path out of the arguments of startJVM."""
    flags, library = list(arguments), options.pop("jvmpath", None)
    if flags and not str(flags[0]).startswith("-"):
        library = flags.pop(0)
    entries = list(settings.several(options.pop("classpath", None) or ()))
    for flag in [flag for flag in flags if flag.startswith(_CLASS_PATH_OPTION)]:
        flags.remove(flag)
        entries += flag.removeprefix(_CLASS_PATH_OPTION).split(os.pathsep)
    return library, flags, entries or _added_class_path()


def _added_class_path() -> list[str]:
    return list(filter(None, jpype.getClassPath().split(os.pathsep)))


def _boot(library: Any, flags: list[str], entries: list[str], **options: Any) -> None:
    global _our_class_path, is_booting
    # An agent must not be loaded twice. The last of equal flags stays, since it is the one that counts.
    flags = list(dict.fromkeys(reversed(flags)))[::-1]
    is_booting = True
    try:
        jpype.startJVM(*flags, jvmpath=library, classpath=list(dict.fromkeys(entries)), **options)
    finally:
        is_booting = False
    _our_class_path = set(filter(os.path.exists, entries))
    exiting.exit_without_waiting_for_java()
    if (parent := settings.parent) is not None:
        own = {flag[2:].partition("=")[0] for flag in flags if flag not in parent.options}
        system = jpype.JClass("java.lang.System")
        for name, value in parent.properties.items():
            if parent.prevails or name not in own:
                system.setProperty(name, value)


def _add_class_path(entries: Iterable[str]) -> None:
    assert _our_class_path is not None
    for path in class_path.expanded(entries):
        if path not in _our_class_path and os.path.exists(path):
            jpype.addClassPath(os.path.abspath(path))
            _our_class_path.add(path)
