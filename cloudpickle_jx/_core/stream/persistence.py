"""Puts a persistent_id or persistent_load on another backend's pickler or unpickler."""

from __future__ import annotations

from typing import Any, Callable


def hookable(factory: Any) -> Any:
    """Instances of the compiled classes themselves have no __dict__ to hold a hook."""
    return type(factory.__name__, (factory,), {}) if isinstance(factory, type) else factory


def set_hook(owner: Any, name: str, hook: Callable[[Any], Any]) -> None:
    setattr(owner, name, hook)
    # Before 3.13 a compiled class reads the hook from a descriptor, and a subclass's method hides that
    # from setattr.
    for cls in type(owner).__mro__:
        descriptor = vars(cls).get(name)
        if hasattr(descriptor, "__set__"):
            descriptor.__set__(owner, hook)  # type: ignore[union-attr]
