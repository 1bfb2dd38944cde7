"""cloudpickle's three functions for what goes by value, extended to Java packages and classes."""

from __future__ import annotations

from typing import Any

import cloudpickle

from cloudpickle_jx._jvm.embedded.registry import java_name_of, registered, registered_in_java
from cloudpickle_jx._jvm.process import status


def register_pickle_by_value(module: Any) -> None:
    """Makes a Python module, a Java package or a Java class travel in the streams that use it.

    The loader then needs no copy of its own. A package includes its subpackages, and a class includes
    all the classes of the same top-level class.
    """
    java_name = java_name_of(module)
    if java_name is None:
        cloudpickle.register_pickle_by_value(module)
        return
    if status.is_usable():
        from cloudpickle_jx._jvm.embedded.packing import jar_of

        jar_of(java_name)
    registered.add(java_name)


def unregister_pickle_by_value(module: Any) -> None:
    """Undoes `register_pickle_by_value`."""
    java_name = java_name_of(module)
    if java_name in registered:
        registered.remove(java_name)
    elif java_name is None or java_name in registered_in_java():
        cloudpickle.unregister_pickle_by_value(module)
    else:
        raise ValueError(f"{java_name.name} is not registered for pickle by value")


def list_registry_pickle_by_value() -> set[str]:
    """The names of the modules, Java packages and Java classes that are registered."""
    return {*cloudpickle.list_registry_pickle_by_value(), *(each.name for each in registered)}
