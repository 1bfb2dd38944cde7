"""What a child process is told of its parent's JVM as it starts. None of this goes into a stream."""

from __future__ import annotations

import contextlib
import functools
import glob
import os
import pickle
import re
import sys
import warnings
from collections.abc import Iterator
from typing import Any, Callable

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.process import parent, settings, status
from cloudpickle_jx.extend import Host, dumps_message, replaces_fork

#: These listen on a port that the parent holds, and would stop a second JVM from starting.
_PARENTS_ALONE = re.compile(r"-agentlib:jdwp|-Xrunjdwp|-Dcom\.sun\.management\.jmxremote")
#: The JVM reads these variables itself, and a child has them too.
_OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS")
_SET_BY_START = ("java.class.path", "jpype.class.path", "java.system.class.loader")


#: The JPype set-up of this process's parent, to pass on while no JVM runs here.
_parents_setup: Any = None


class Children(Host):
    def worker_setup(self) -> Callable[[], Any] | None:
        jvm, setup = _describe() if status.is_usable() else (parent.jvm(), _parents_setup)
        declared = list(_declarations(has_jvm=jvm is not None and status.is_usable()))
        if jvm is None and not declared and settings.configured() == settings.Settings():
            return None
        return functools.partial(_set_up, settings.configured(), jvm, setup, declared)


def _declarations(has_jvm: bool) -> Iterator[bytes]:
    """The user's word on Java classes, as calls. Each is pickled by itself, so that one can fail alone."""
    if declarations := sys.modules.get("cloudpickle_jx._jvm.declarations"):
        for declare in declarations.for_workers():
            with _warning_of_refusal(declare.args[0].name):
                yield dumps_message(declare)
    if has_jvm:
        from cloudpickle_jx._jvm.process import reducers

        for cls, reducer in reducers.registered_reducers().items():
            with _warning_of_refusal(cls.__name__):
                yield dumps_message(reducers.declaring(cls, reducer))


@contextlib.contextmanager
def _warning_of_refusal(name: str) -> Iterator[None]:
    try:
        yield
    except pickle.PicklingError as error:
        advice = "register it at the top level of a module, or in an initializer"
        warnings.warn(f"workers may lack your rule for {name}: {advice} ({error})", RuntimeWarning, 1)


def _describe() -> tuple[parent.ParentJvm | None, Any]:
    from cloudpickle_jx._jvm.helper import helper
    from cloudpickle_jx._jvm.process import description, jpype_setup

    described = description.for_workers()
    if described is None:
        return None, None
    held = sys.modules["jpype"].JClass("java.lang.System").getProperties()
    properties = {str(name): str(held.getProperty(name)) for name in held.stringPropertyNames()}
    from_environment = " ".join(os.environ.get(name, "") for name in _OPTION_VARIABLES).split()
    options = tuple(
        option
        for option in map(str, helper().Classes.jvmArguments())
        if option.startswith("-")
        and option not in from_environment
        and not _PARENTS_ALONE.match(option)
        and not internals.is_own_jar(option)
        and option[2:].partition("=")[0] not in _SET_BY_START
    )
    kept = {name: value for name, value in properties.items() if name not in _SET_BY_START}
    return parent.ParentJvm(described, _library(properties["java.home"]), options, kept), jpype_setup.record()


@functools.cache
def _library(home: str) -> str | None:
    patterns = ("lib/server/libjvm.*", "bin/server/jvm.dll", "lib/*/libjvm.*", "bin/*/jvm.dll")
    found = (path for each in patterns for path in sorted(glob.glob(os.path.join(glob.escape(home), each))))
    return next((path for path in found if path.endswith((".so", ".dylib", ".dll"))), None)


def _set_up(
    configured: settings.Settings, jvm: parent.ParentJvm | None, setup: Any, declared: list[bytes]
) -> Any:
    global _parents_setup
    if settings.configured() == settings.Settings():
        settings.restore(configured)
    if jvm is None:
        return functools.partial(_finish, None, declared)
    from cloudpickle_jx._jvm.process import jpype_setup, on_demand

    parent.follow(jvm._replace(prevails=replaces_fork()))
    on_demand.start_on_demand(jvm.description)
    _parents_setup = setup
    return functools.partial(_finish, jpype_setup.repeat(setup), declared)


def _finish(finish_jpypes: Callable[[], None] | None, declared: list[bytes]) -> None:
    """Once the program is imported, as these may name its functions."""
    if finish_jpypes is not None:
        finish_jpypes()
    for data in declared:
        pickle.loads(data)()
