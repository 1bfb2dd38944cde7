"""The options of a startJVM call that finds the JVM started already, by a load."""

from __future__ import annotations

import jpype

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.helper import helper

_CHANGES_CODE = ("-javaagent:", "-agentlib:", "-agentpath:", "-Xbootclasspath", "--patch-module")
#: The JDK sets its own properties as it starts, and does not look at them again.
_JDK_PROPERTIES = ("file.", "java.", "line.", "sun.", "user.")
#: It reads these as it starts even where they are not set.
_LOCALE = ("user.country", "user.region", "user.script", "user.variant")


def apply(flags: list[str]) -> None:
    """Takes what a running JVM can take. Raises for an option whose lack would change results unnoticed."""
    system = jpype.JClass("java.lang.System")
    properties = dict(flag[2:].partition("=")[::2] for flag in flags if flag.startswith("-D"))
    too_late = [
        f"-D{name}"
        for name, value in properties.items()
        if name.startswith(_JDK_PROPERTIES)
        and str(system.getProperty(name) or ("" if name in _LOCALE else value)) != value
    ]
    missing = set(flags) - set(map(str, helper().Classes.jvmArguments()))
    # An agent's own options may hold a secret.
    too_late += sorted(flag.partition("=")[0] for flag in missing if flag.startswith(_CHANGES_CODE))
    if too_late:
        raise OSError(
            f"JVM is already started, by a load, and can no longer take {', '.join(too_late)}: start it "
            "before the load, or call cloudpickle_jx.configure_jvm(options=...)"
        )
    for name, value in properties.items():
        system.setProperty(name, value)
    if {"-ea", "-enableassertions"} & set(flags):
        jpype.JClass("java.lang.ClassLoader").getSystemClassLoader().setDefaultAssertionStatus(True)
        internals.class_loader().setDefaultAssertionStatus(True)
