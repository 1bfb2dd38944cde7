"""What a child process is told of its parent's JVM as it starts. None of this goes into a stream."""

from __future__ import annotations

import contextlib
import functools
import os
import pickle
import re
import sys
import warnings
from pathlib import Path
from typing import Any, Callable

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.process import class_path, java_imports, jpype_setup, settings, status
from cloudpickle_jx.extend import Host, dumps_message, replaces_fork

#: These listen on a port that the parent holds, and would stop a second JVM from starting.
_PARENTS_ALONE = re.compile(r"-agentlib:jdwp|-Xrunjdwp|-Dcom\.sun\.management\.jmxremote")
#: The JVM reads these variables itself, and a child has them too.
_OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS")
_SET_BY_START = ("java.class.path", "jpype.class.path", "java.system.class.loader")
_LIBRARIES = ("lib/server/libjvm.*", "bin/server/jvm.dll", "lib/*/libjvm.*", "bin/*/jvm.dll")


class Children(Host):
    def worker_setup(self) -> Callable[[], Any] | None:
        jvm = _describe() if status.is_usable() else settings.parent
        declared = _declarations(has_jvm=jvm is not None and status.is_usable())
        if jvm is None and not declared and settings.configured == settings.Settings():
            return None
        return functools.partial(_set_up, settings.configured, jvm, declared)


def _declarations(has_jvm: bool) -> list[bytes]:
    """The user's word on Java classes, as calls. Each is pickled by itself, so that one can fail alone."""
    declarations = sys.modules.get("cloudpickle_jx._jvm.declarations")
    calls, pickled = declarations.for_workers() if declarations else [], []
    if has_jvm:
        from cloudpickle_jx._jvm.process import reducers

        calls += reducers.for_workers()
    for declare in calls:
        try:
            pickled.append(dumps_message(declare))
        except pickle.PicklingError as error:
            advice = f"register it at the top level of a module, or in an initializer ({error})"
            warnings.warn(
                f"workers may lack your rule for {declare.args[0].name}: {advice}", RuntimeWarning, 1
            )
    return pickled


def _describe() -> settings.ParentJvm | None:
    from cloudpickle_jx._jvm.helper import helper
    from cloudpickle_jx._jvm.process import description

    if (described := description.for_workers()) is None:
        return None
    held = sys.modules["jpype"].JClass("java.lang.System").getProperties()
    names = {*map(str, held.stringPropertyNames())}.difference(_SET_BY_START)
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
    properties = {name: str(held.getProperty(name)) for name in names}
    found = (path for pattern in _LIBRARIES for path in Path(properties["java.home"]).glob(pattern))
    library = next((str(path) for path in found if path.suffix in (".so", ".dylib", ".dll")), None)
    return settings.ParentJvm(described, library, options, properties, jpype_setup.record())


def _set_up(configured: settings.Settings, jvm: settings.ParentJvm | None, declared: list[bytes]) -> Any:
    if settings.configured == settings.Settings():
        settings.configured = configured
    importing_program = contextlib.ExitStack()
    if jvm is not None:
        from cloudpickle_jx._jvm.process import on_demand

        settings.parent = jvm._replace(prevails=replaces_fork())
        on_demand.start_on_demand(jvm.description)
        importing_program.enter_context(java_imports.as_in_writer(class_path.parse(jvm.description)))
        jpype_setup.repeat_domains(jvm.jpype_setup)

    def once_imported() -> None:
        """These may name the program's functions."""
        with importing_program:
            if jvm is not None:
                jpype_setup.repeat_rest(jvm.jpype_setup)
        for data in declared:
            pickle.loads(data)()

    return once_imported
