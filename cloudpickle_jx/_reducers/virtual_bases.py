"""Finds the abstract base classes that a class is registered with, as by `Sequence.register(cls)`."""

from __future__ import annotations

import abc
import functools
import weakref


def registered_with(base: abc.ABCMeta) -> list[type]:
    """The virtual subclasses of `base`, in an order that every process agrees on."""
    references = abc._get_dump(base)[0]  # type: ignore[attr-defined]
    return sorted(filter(None, (reference() for reference in references)), key=_full_name)


def virtual_bases_of(cls: type) -> list[type]:
    # An ABC refers to its virtual subclasses weakly, with a compiled callback. Few classes have one.
    if type(len) not in [type(each.__callback__) for each in weakref.getweakrefs(cls)]:
        return []
    references = _registrations(abc.get_cache_token()).get(cls, ())
    return sorted(filter(None, (reference() for reference in references)), key=_full_name)


def _full_name(cls: type) -> tuple[str, str]:
    return str(cls.__module__), cls.__qualname__


@functools.lru_cache(maxsize=1)
def _registrations(token: object) -> weakref.WeakKeyDictionary[type, list[weakref.ref[type]]]:
    """Only the ABC knows of a registration, so all classes are visited. The token changes with each one."""
    found: weakref.WeakKeyDictionary[type, list[weakref.ref[type]]] = weakref.WeakKeyDictionary()
    pending: list[type] = [object]
    seen = set()
    while pending:
        base = pending.pop()
        if id(base) not in seen:
            seen.add(id(base))
            pending += type.__subclasses__(base)
            if issubclass(type(base), abc.ABCMeta) and "_abc_impl" in vars(base):
                for cls in registered_with(base):  # type: ignore[arg-type]
                    found.setdefault(cls, []).append(weakref.ref(base))
    return found
