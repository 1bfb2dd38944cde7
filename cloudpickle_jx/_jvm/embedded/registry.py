"""cloudpickle's registry of what goes by value, extended to Java packages and classes."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

import cloudpickle


class JavaName(NamedTuple):
    """A package, or a top-level class."""

    name: str
    is_package: bool


_registered: set[JavaName] = set()


def register_pickle_by_value(module: Any) -> None:
    """Makes a Python module, a Java package or a Java class travel in the streams that use it.

    The loader then needs no copy of its own. A package includes its subpackages, and a class includes
    all the classes of the same top-level class.
    """
    java_name = _java_name(module)
    if java_name is None:
        cloudpickle.register_pickle_by_value(module)
        return
    if sys.modules["_jpype"].isStarted():
        from cloudpickle_jx._jvm.embedded.packing import jar_of

        jar_of(java_name)
    _registered.add(java_name)


def unregister_pickle_by_value(module: Any) -> None:
    """Undoes `register_pickle_by_value`."""
    java_name = _java_name(module)
    if java_name in _registered:
        _registered.remove(java_name)
    elif java_name is None or java_name in registered_in_java():
        cloudpickle.unregister_pickle_by_value(module)
    else:
        raise ValueError(f"{java_name.name} is not registered for pickle by value")


def list_registry_pickle_by_value() -> set[str]:
    """The names of the modules, Java packages and Java classes that are registered."""
    return {*cloudpickle.list_registry_pickle_by_value(), *(each.name for each in _registered)}


def registered_in_java() -> set[JavaName]:
    # An imported Java package is a module, so cloudpickle's own function accepts it too.
    imported = (_java_name(sys.modules.get(name)) for name in cloudpickle.list_registry_pickle_by_value())
    return {*_registered, *filter(None, imported)}


def _java_name(obj: Any) -> JavaName | None:
    native = sys.modules.get("_jpype")
    if native is None:
        return None
    if isinstance(obj, native._JPackage):
        return JavaName(obj.__name__, True)
    if not isinstance(obj, native._JClass):
        return None
    outermost = obj.class_
    while outermost.getEnclosingClass() is not None:
        outermost = outermost.getEnclosingClass()
    return JavaName(str(outermost.getName()), False)
