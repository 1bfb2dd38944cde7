"""The user's way to overrule a Serializable class's contract. JPype is not imported until it is used."""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._jvm.process import status


def copy_by_fields(*classes: Any) -> None:
    """From now on, copies all the fields that these Java classes declare, and runs none of their hooks.

    It is for a Serializable class with a transient field that nothing rebuilds. Give each class as a
    `JClass` or by its name. The streams then load with no such call.
    """
    if not status.is_running():
        raise RuntimeError("copy_by_fields needs a running JVM: call it after jpype.startJVM()")
    import jpype

    from cloudpickle_jx._jvm.helper import helper

    for cls in classes:
        java_class = jpype.JClass(cls, initialize=False) if isinstance(cls, str) else cls
        if not isinstance(java_class, jpype.JClass):
            raise TypeError(f"copy_by_fields takes Java classes or their names, not a {type(cls).__name__}")
        helper().Policy.ignoreContract(java_class.class_)
