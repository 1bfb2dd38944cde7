"""The user's way to overrule a Serializable class's contract. JPype is not imported until it is used."""

from __future__ import annotations

from typing import Any

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.process import status


def copy_by_fields(*targets: Any) -> None:
    """From now on, copies all the fields that these Java classes declare, and runs none of their hooks.

    It is for Serializable classes with transient fields that nothing rebuilds. Each target is a class
    or a package, or the name of one. A package includes its subpackages. Loading needs no such call.
    """
    if not status.is_running():
        raise RuntimeError("copy_by_fields needs a running JVM: call it after jpype.startJVM()")
    from cloudpickle_jx._jvm.helper import helper

    java = helper()
    for target in targets:
        name = target.__name__ if isinstance(target, internals.PACKAGE) else target
        if isinstance(target, internals.CLASS):
            java.Policy.ignoreContract(target.class_)
        elif not isinstance(name, str):
            raise TypeError(f"copy_by_fields takes Java classes and packages, not a {type(target).__name__}")
        elif name and java.classes.has(name):
            java.Policy.ignoreContract(java.classes.find(name))
        elif name and internals.is_package(name):
            java.Policy.ignoreContractsIn(name)
        else:
            raise ValueError(f"{name!r} is neither a class nor a package on the class path")
