"""What the user has said about Java classes, with `copy_without`, `copy_by_fields` and `migrate`.

It is kept here, by name, so that it can be said before the JVM starts and be handed to workers.
"""

from __future__ import annotations

import dataclasses
import functools
import threading
from typing import Any, Callable, TypeVar

from cloudpickle_jx._jvm.process import status


@dataclasses.dataclass(frozen=True)
class Declaration:
    #: Of a class or a package.
    name: str

    def tell(self, java: Any) -> None:
        """Puts this in force in the Java helper."""
        raise NotImplementedError

    def for_worker(self) -> Declaration:
        return self


_Kind = TypeVar("_Kind", bound=Declaration)

_declared: dict[tuple[type, str], Any] = {}
_lock = threading.RLock()
#: The Java helper, once it is loaded.
_java: Any = None


def declared(kind: type[_Kind], name: str) -> _Kind:
    """What is in force for the name, which at first is a declaration that says nothing."""
    return _declared.get((kind, name)) or kind(name)


def all_of(kind: type[_Kind]) -> list[_Kind]:
    return [each for each in list(_declared.values()) if type(each) is kind]


def declare(*declarations: Declaration) -> None:
    """Each takes the place of the earlier one of its kind and name."""
    with _lock:
        for each in declarations:
            _declared[type(each), each.name] = each
            if _java is not None and not status.is_forked():
                each.tell(_java)


def tell_helper(helper: Any) -> None:
    """Called as the helper is loaded."""
    global _java
    with _lock:
        _java = helper
        early = list(_declared.values())
        _declared.clear()
        declare(*(dataclasses.replace(each, name=look_up(each.name, helper)[0]) for each in early))


def look_up(name: str, java: Any) -> tuple[str, Any]:
    """The JVM's name and the `java.lang.Class`, or None. A dot may lead to a nested class, as in source."""
    for nesting in range(name.count(".") + 1):
        spelling = "$".join(name.rsplit(".", nesting))
        if (found := java.Classes.lookUp(spelling)) is not None:
            return spelling, found
    return name, None


def for_workers() -> list[Callable[[], None]]:
    """Calls that repeat the declarations in another process. They need no JVM."""
    return [functools.partial(declare, each.for_worker()) for each in list(_declared.values())]
