"""Checks the classes and fields that the user names in a declaration. JPype is not imported for that."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable
from typing import Any

from cloudpickle_jx._jvm import declarations, internals
from cloudpickle_jx._jvm.process import status


def java() -> Any:
    from cloudpickle_jx._jvm.helper import helper

    return helper()


def resolve(target: Any, function: str, takes_packages: bool = False) -> tuple[str, Any]:
    """The name of a class or a package, and the `java.lang.Class` if it is a class and a JVM runs."""
    if "jpype" in sys.modules and isinstance(target, internals.CLASS):
        return str(target.class_.getName()), target.class_
    if "jpype" in sys.modules and takes_packages and isinstance(target, internals.PACKAGE):
        target = target.__name__
    if not isinstance(target, str):
        wanted = "Java classes and packages" if takes_packages else "a Java class"
        if isinstance(target, type):
            raise TypeError(
                f"{function} takes {wanted}, and {target.__qualname__} is a Python class. "
                "Give it a __getstate__ and a __setstate__ instead"
            )
        raise TypeError(f"{function} takes {wanted}, or a name, not a {type(target).__name__}")
    if target and not status.is_usable():
        return target, None
    name, found = declarations.look_up(target, java())
    if found is not None or (name and takes_packages and internals.is_package(name)):
        return name, found
    what = "neither a class nor a package" if takes_packages else "not a class"
    raise ValueError(f"{target!r} is {what} on the class path")


def fields_of(cls: Any) -> dict[str, Any]:
    """By name: the instance fields of a `java.lang.Class`, inherited ones too."""
    return {str(field.name): field for field in list(java().InstanceField.allOf(cls))[::-1]}


def require_names(names: Iterable[str], known: Collection[str], what: str, class_name: str) -> None:
    if lacking := [name for name in names if name not in known]:
        raise ValueError(
            f"{class_name} has no {what} {', '.join(map(repr, lacking))}. "
            f"It has: {', '.join(sorted(known)) or 'none'}"
        )
