"""The Java packages and classes that are registered to go by value. JPype is not imported."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

import cloudpickle

from cloudpickle_jx._jvm import internals


class JavaName(NamedTuple):
    """A package, or a top-level class."""

    name: str
    is_package: bool


registered: set[JavaName] = set()


def registered_in_java() -> set[JavaName]:
    # An imported Java package is a module, so cloudpickle's own function accepts it too.
    modules = cloudpickle.list_registry_pickle_by_value()
    return (
        {*registered, *filter(None, map(java_name_of, map(sys.modules.get, modules)))}
        if modules
        else registered
    )


def java_name_of(obj: Any) -> JavaName | None:
    if "jpype" not in sys.modules:
        return None
    if isinstance(obj, internals.PACKAGE):
        return JavaName(obj.__name__, True)
    if not isinstance(obj, internals.CLASS):
        return None
    outermost = obj.class_
    while outermost.getEnclosingClass() is not None:
        outermost = outermost.getEnclosingClass()
    return JavaName(str(outermost.getName()), False)
