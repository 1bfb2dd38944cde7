"""`statics`: static state that the user asks for, and the part of it that a new worker gets."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Callable

from cloudpickle_jx import dumps, format
from cloudpickle_jx._jvm import internals, recipes
from cloudpickle_jx._jvm.process import status
from cloudpickle_jx._jvm.targets import resolve
from cloudpickle_jx.errors import RefusedError, refusal


class StaticState:
    """The static state of some Java classes at one moment. `statics` makes it.

    Dump it with the objects that depend on it. Loading it changes nothing until `restore` is called.
    """

    def __init__(self, state: Any) -> None:
        self._state = state

    def restore(self) -> None:
        """Puts the state in place in this JVM, whatever has run here. It can be called again.

        Objects are changed in place, so all that shares one with a static field sees it as it was. No other
        thread should use these classes meanwhile. A final number or text that differs here cannot be
        changed, and gives a `StaticStateWarning`.
        """
        if misfits := self._state.misfits():
            raise RuntimeError(
                f"nothing was restored: {', '.join(map(str, misfits))} is final, and holds an object of "
                "another class or length here than where the state was taken. Give this JVM the same "
                "settings before it initializes that class"
            )
        _restore(self._state, is_new_jvm=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return format.open_statics, (format.VERSION, self._state)

    def __deepcopy__(self, memo: Any) -> StaticState:
        return self

    def __repr__(self) -> str:
        return f"<static state of {len(self._state.fields())} Java fields>"


def statics(*targets: Any, without: Iterable[str] = ()) -> StaticState:
    """Takes the whole static state of these Java classes, as it is now, for `StaticState.restore`.

    That is numbers, flags, text, arrays, collections, singletons and random generators, and all that they
    hold. It may include passwords. Each target is a class or a package, or the name of one. A class brings
    its superclasses and nested classes, and a package its subpackages. Of those, only the ones that are in
    use have any state yet. `without` names static fields to leave out, as "POOL" or "sim.Game.POOL".

    Raises `RefusedError`, with the path from the static field, if some part cannot be pickled.
    """
    if not targets:
        raise TypeError("statics takes at least one Java class or package")
    if not status.is_usable():
        raise RuntimeError("statics needs a running JVM: call it after jpype.startJVM()")
    from cloudpickle_jx._jvm.helper import helper

    java = helper()
    names: list[str] = []
    for target in targets:
        name, found = resolve(target, "statics", takes_packages=True)
        names += [name] if found is None else map(str, java.Scope.namesFor(found))
    without = [without] if isinstance(without, str) else list(without)
    for name in without:
        if len(java.Scope(names, [name]).fields()) == len(java.Scope(names, []).fields()):
            raise ValueError(f"these classes have no static field {name!r}")
    scope = java.Scope(names, without)
    state = java.StaticState.take(scope, scope.fields())
    for field, error in _refusals(state):
        way_out = f'Leave it out with statics(..., without=["{field}"]), or register a reducer for it'
        raise refusal(error.culprit, error.reason, way_out, f"{field}{error.path.removeprefix('obj')}")
    return StaticState(state)


def for_worker() -> Callable[[], None] | None:
    """A call that gives a new worker's JVM what it would have had after a fork, or None if there is nothing.

    That is the counters, settings and singletons of the classes that Python has looked up, and what the
    recipes add. Dump it together with the worker's globals, so that they share their Java objects.
    """
    from cloudpickle_jx._jvm.helper import helper
    from cloudpickle_jx._jvm.objects.load_statics import warn

    java = helper()
    scope = java.Scope([], [])
    fields = list(java.Scope.fieldsForWorker(list(_looked_up_classes())))
    state = java.StaticState.take(scope, fields)
    refused = dict(_refusals(state))
    if refused:
        fields = [field for field in fields if field not in refused]
        state = java.StaticState.take(scope, fields)
    calls: list[Callable[[], None]] = [functools.partial(_restore, state, True)] if fields else []
    # A final field holds what the worker's own class initializer makes too, unless it is a singleton's.
    known = java.StaticObjects()
    lost = {
        str(field): error
        for field, error in refused.items()
        if not field.isFinal or java.Scope.holdsSingleton(field, known)
    }
    for name, call in recipes.for_worker(java):
        if error := _refusal_of(call):
            lost[name] = error
        else:
            calls.append(call)
    warn(
        f"workers do not get {name}, because of a {error.culprit} in it: {error.reason}. "
        "Set it up in the pool's initializer"
        for name, error in lost.items()
    )
    return functools.partial(_call_all, calls) if calls else None


def _looked_up_classes() -> Iterator[Any]:
    """The `java.lang.Class` of each application class that JPype has made a Python class for."""
    seen: set[Any] = set()
    work = [internals.OBJECT]
    while work:
        for cls in set(type.__subclasses__(work.pop())) - seen:
            seen.add(cls)
            work.append(cls)
            if not cls.__name__.startswith("java.") and hasattr(cls, "class_"):
                yield cls.class_


def _refusals(state: Any) -> Iterator[tuple[Any, RefusedError]]:
    """The static fields that cannot be pickled. Each is tried by itself only if the whole fails."""
    from cloudpickle_jx._jvm.helper import helper

    java = helper()
    for field in state.fields() if _refusal_of(state) else ():
        if error := _refusal_of(java.StaticState.take(java.Scope([], []), [field])):
            yield field, error


def _refusal_of(obj: Any) -> RefusedError | None:
    try:
        dumps(obj)
    except RefusedError as error:
        return error
    return None


def _restore(state: Any, is_new_jvm: bool) -> None:
    from cloudpickle_jx._jvm.objects.load_statics import warn

    warn(state.restore(is_new_jvm))


def _call_all(calls: Sequence[Callable[[], None]]) -> None:
    for call in calls:
        call()
