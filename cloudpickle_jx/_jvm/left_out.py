"""`copy_without`: Java fields that stay out of every copy, and what completes each copy instead."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import Any, Callable, Optional

from cloudpickle_jx._jvm import declarations, targets

Then = Optional[Callable[[Any], Any]]


def copy_without(cls: Any, *fields: str, then: Then = None) -> None:
    """From now on, copies objects of a Java class and its subclasses without these fields.

    In a copy they are null, or zero. `then` is called with each finished copy, for example to connect
    again. This holds for `deepcopy`, every pickler and every worker. A stream carries it along, so the
    process that loads one needs no call of its own; if it has given a `then` itself, that one is called.

    `cls` is the class or its name, such as "net.Game$Client", which may be given before the JVM starts.
    A further call for the class adds its fields, and its `then` replaces the earlier one. A call with
    neither takes everything back.
    """
    name, found = targets.resolve(cls, "copy_without")
    if not all(isinstance(field, str) for field in fields):
        raise TypeError('copy_without takes each field by its name, as in copy_without(cls, "socket", "in")')
    if then is not None and not callable(then):
        raise TypeError("copy_without's `then` must be a function that takes the copy")
    if found is not None:
        if found.isInterface() or found.isEnum() or found.isArray():
            raise ValueError(f"copy_without takes a class whose objects are copied by fields, unlike {name}")
        targets.require_names(fields, targets.fields_of(found), "instance field", name)
    said = declarations.declared(LeftOut, name)
    if fields or then is not None:
        own_then = said.own_then if then is None else then
        said = dataclasses.replace(said, own_fields=said.own_fields.union(fields), own_then=own_then)
    else:
        said = LeftOut(name)
    declarations.declare(said)


@dataclasses.dataclass(frozen=True)
class LeftOut(declarations.Declaration):
    #: What this process has said itself.
    own_fields: frozenset[str] = frozenset()
    own_then: Then = None
    #: What the last stream with the class has said, or else the parent process.
    received_fields: frozenset[str] = frozenset()
    received_then: Then = None

    @property
    def fields(self) -> frozenset[str]:
        return self.own_fields | self.received_fields

    @property
    def then(self) -> Then:
        return self.received_then if self.own_then is None else self.own_then

    def tell(self, java: Any) -> None:
        applies = self.fields or self.then is not None
        if java.LeftOut.declare(self.name, sorted(self.fields) if applies else None):
            java.Codecs.forgetAll()

    def for_worker(self) -> LeftOut:
        return LeftOut(self.name, received_fields=self.fields, received_then=self.then)


def receive(stored_name: str, stored_fields: str, then: Then) -> None:
    """Takes over what a stream's writer had said, as far as it applies to today's class."""
    name = str(targets.java().Migration.presentName(stored_name))
    if (cls := targets.java().Classes.lookUp(name)) is None:
        return
    present, today = targets.fields_of(cls), targets.java().Migration.presentMember
    fields = frozenset(each if each in present else str(today(cls, each)) for each in stored_fields.split())
    said = declarations.declared(LeftOut, name)
    declarations.declare(
        dataclasses.replace(said, received_fields=fields.intersection(present), received_then=then)
    )


def complete(copies: Iterable[Any]) -> None:
    """Calls `then` with each of these finished copies. A superclass's comes first."""
    for copy in copies:
        # A readResolve may have put any object in the copy's place.
        left_out = targets.java().LeftOut.ofObject(copy)
        for name in () if left_out is None else left_out.declaredFor:
            if (then := declarations.declared(LeftOut, str(name)).then) is not None:
                then(copy)
