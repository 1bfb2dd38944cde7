"""`copier` and `snapshot`: two quick ways back to a state. JPype is not imported until they are used."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Callable, TypeVar

from cloudpickle_jx._jvm import internals
from cloudpickle_jx._jvm.process import status
from cloudpickle_jx.errors import refusal

T = TypeVar("T")


def copier(share: Iterable[Any] = ()) -> Callable[[T], T]:
    """Returns a function that makes a deep copy of a Java object, for a search that needs many.

    It copies as `copy.deepcopy` does, but faster, and needs no `install()`. Every copy shares with its
    original the Java objects in `share`, such as a game's rules, and all that they reach at the time of this
    call. It shares Python callbacks too. The reducers that count are those registered by now.
    """
    _require_jvm("copier")
    import jpype

    from cloudpickle_jx._jvm.objects.deep_copies import complete, current_rules, is_array, wrap_like

    rules = current_rules()
    copy_in_java = rules.plans.sharing(_java_objects(share, "copier")).copy
    unfinished, is_forked = type(rules.begin(None, False)), status.is_forked
    #: The classes that have been copied, if nothing has to be checked for them again.
    plain: set[type] = set()

    def copy(obj: Any) -> Any:
        cls = type(obj)
        if cls not in plain or is_forked():
            _require_java(obj, "a copier")
            plain.update(() if is_array(cls) else [cls])
        try:
            twin = copy_in_java(obj)
            if type(twin) is cls and cls in plain:
                return twin
            return wrap_like(obj, complete(twin, obj, rules) if type(twin) is unfinished else twin)
        except jpype.JException as error:
            raise _explained(error, obj) from None

    return copy


class Snapshot:
    """What a graph of Java objects held at one moment. `snapshot` makes one."""

    def __init__(self, saved: Any) -> None:
        self._restore = saved.restore

    def restore(self) -> None:
        """Puts every object of the graph back as it was, in place. It can be called any number of times."""
        if status.is_forked():
            _require_jvm("restore")
        self._restore()

    def __reduce__(self) -> Any:
        reason = "it restores the very objects that it was taken of"
        raise refusal("a snapshot", reason, "Copy or dump those objects instead")


def snapshot(obj: Any, share: Iterable[Any] = ()) -> Snapshot:
    """Notes the state of a Java object and of all that it reaches, for `restore()` to put back in place.

    Whatever holds one of those objects then sees its old state. These are left as they are: static fields,
    constants and other singletons, Python callbacks, fields that `copy_without` names, and all that the
    objects in `share` reach. An object with state outside its fields, such as a socket, is refused.
    """
    _require_java(obj, "snapshot")
    import jpype

    from cloudpickle_jx._jvm.objects.deep_copies import current_rules

    try:
        return Snapshot(current_rules().plans.snapshot(obj, _java_objects(share, "snapshot")))
    except jpype.JException as error:
        way_out = (
            "To leave it as it is, put it in share=[...], or name the field that holds it in copy_without"
        )
        raise _explained(error, obj, way_out) from None


def _explained(error: Any, root: Any, way_out: str = "") -> Exception:
    from cloudpickle_jx._jvm.objects.deep_copies import current_rules

    if type(error).__name__ == "java.lang.IllegalArgumentException":
        return ValueError(str(error.getMessage()))
    return current_rules().explained(error, root, way_out)


def _java_objects(share: Iterable[Any], caller: str) -> list[Any]:
    if isinstance(share, internals.OBJECT):
        raise TypeError(f"{caller} takes a Python list of the objects to share, as in share=[rules]")
    objects = list(share)
    for each in objects:
        _require_java(each, f"{caller}'s `share`")
    return objects


def _require_jvm(caller: str) -> None:
    if status.is_forked():
        raise refusal("a Java object", status.FORKED, "Or copy it before the fork")
    if not status.is_running():
        raise RuntimeError(f"{caller} needs a running JVM: call it after jpype.startJVM()")


def _require_java(obj: Any, caller: str) -> None:
    _require_jvm(caller)
    if not isinstance(obj, internals.OBJECT):
        raise TypeError(f"{caller} takes Java objects, not a {type(obj).__name__}")
