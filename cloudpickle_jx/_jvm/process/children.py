"""What a child process is told of its parent's JVM as it starts. None of this goes into a stream."""

from __future__ import annotations

import functools
import glob
import os
import re
import sys
from typing import Any, Callable

from cloudpickle_jx._install.registry import Host
from cloudpickle_jx._install.worker import replaces_fork
from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.process import parent, settings, status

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
        if jvm is None and settings.configured() == settings.Settings():
            return None
        return functools.partial(_set_up, settings.configured(), jvm, setup)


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


def _set_up(configured: settings.Settings, jvm: parent.ParentJvm | None, setup: Any) -> Any:
    global _parents_setup
    if settings.configured() == settings.Settings():
        settings.restore(configured)
    if jvm is None:
        return None
    from cloudpickle_jx._jvm.process import jpype_setup, on_demand

    parent.follow(jvm._replace(prevails=replaces_fork()))
    on_demand.start_on_demand(jvm.description)
    _parents_setup = setup
    return jpype_setup.repeat(setup)
