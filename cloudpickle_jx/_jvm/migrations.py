"""`migrate`: how the Java objects in old streams map to today's classes."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterable, Mapping
from typing import Any

from cloudpickle_jx._jvm import declarations, internals, targets
from cloudpickle_jx._jvm.tree_search import copier

#: The helper reads objects of this class as null.
_REMOVED = "java.lang.Void"
_copier = functools.cache(copier)


def migrate(
    cls: Any,
    *,
    renamed: Mapping[str, str] | None = None,
    added: Mapping[str, Any] | None = None,
    dropped: Iterable[str] = (),
    formerly: str | Iterable[str] = (),
) -> None:
    """Tells later loads how a Java class has changed since a stream was written.

    - `renamed` maps the former name of a field, or of an enum constant, to today's.
    - `added` gives the value of each field that a stream lacks: a number, a bool, a string, None, an enum
      constant's name, or a Java object, of which each loaded object gets a deep copy.
    - `dropped` names the fields whose stored values go unused.
    - `formerly` is the class's former name, or several. Its nested classes move with it. To move a whole
      package, give the package as `cls`. With None as `cls`, the former class has been removed, and its
      objects load as null.

    A number that has become wider needs no call, nor does a field that has moved to a superclass or a
    subclass. A stream that has today's layout is never affected. For a Serializable class, any call also
    accepts another serialVersionUID.

    `cls` is today's class or its name, such as "shop.Queue$Job", which may be given before the JVM starts.
    Calls for one class add up, and the later has the last word on a field.
    """
    renamed, added, dropped = dict(renamed or {}), dict(added or {}), _names(dropped)
    formerly = _names(formerly)
    if cls is None and (renamed or added or dropped or not formerly):
        raise TypeError("with None for a class, migrate takes only `formerly`, the classes that are gone")
    name, found = (
        (_REMOVED, None)
        if cls is None
        else targets.resolve(cls, "migrate", takes_packages=not (renamed or added or dropped))
    )
    if not all(isinstance(each, str) for each in (*renamed, *renamed.values(), *added, *dropped, *formerly)):
        raise TypeError("migrate takes fields, constants and former classes by their names")
    if both := sorted(dropped.intersection(renamed)):
        raise ValueError(f"{both[0]!r} cannot be both renamed and dropped")
    said = declarations.declared(Migration, name)
    migration = Migration(
        name,
        {old: new for old, new in {**said.renamed, **renamed}.items() if old not in dropped and old != new},
        {**said.added, **added},
        said.dropped.difference(renamed) | dropped,
        said.formerly | formerly,
    )
    _check_no_swap(migration.renamed)
    if found is not None:
        _check_against(found, Migration(name, renamed, added))
    declarations.declare(migration)


@dataclasses.dataclass(frozen=True)
class Migration(declarations.Declaration):
    renamed: Mapping[str, str] = dataclasses.field(default_factory=dict)
    added: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    dropped: frozenset[str] = frozenset()
    formerly: frozenset[str] = frozenset()

    def tell(self, java: Any) -> None:
        self.in_java(java).declareFor(self.name, sorted(self.formerly))
        java.Codecs.forgetAll()

    def in_java(self, java: Any) -> Any:
        import jpype

        migration = java.Migration()
        migration.renamed.putAll(self.renamed)
        migration.dropped.addAll(sorted(self.dropped))
        for field, value in self.added.items():
            if value is not None and type(value) not in (bool, int, float, str):
                value = jpype.JClass("java.util.function.Supplier") @ functools.partial(_fresh, value)
            migration.added.put(field, value)
        return migration


def _fresh(value: Any) -> Any:
    """Not by `copy.deepcopy`, which gives an empty Java object unless install() has been called."""
    is_object = isinstance(value, internals.OBJECT) and not isinstance(value, (int, float, str))
    return _copier()(value) if is_object else value


def _names(names: str | Iterable[str]) -> frozenset[str]:
    return frozenset([names] if isinstance(names, str) else names)


def _check_no_swap(renamed: Mapping[str, str]) -> None:
    for first, name in renamed.items():
        for _ in renamed:
            name = renamed.get(name, name)
            if name == first:
                raise ValueError(
                    f"the renaming of {first!r} leads back to it. Streams from before and after fields have "
                    "swapped names look alike, so give one of them a new name"
                )


def _check_against(cls: Any, migration: Migration) -> None:
    java, fields = targets.java(), targets.fields_of(cls)
    known = {*fields, *(str(each.getName()) for each in cls.getDeclaredFields() if not each.isSynthetic())}
    targets.require_names(migration.renamed.values(), known, "field or constant", migration.name)
    targets.require_names(migration.added, fields, "instance field", migration.name)
    for name, value in migration.added.items():
        try:
            Migration(migration.name, added={name: value}).in_java(java).valueFor(fields[name])
        except (java.LoadFailure, TypeError, OverflowError) as error:
            raise TypeError(
                f"the field {name} of {migration.name} is of type {fields[name].type().getTypeName()}, and "
                f"cannot hold this {type(value).__name__}"
            ) from error
