"""`statics`: static state that the user asks for, and the part of it that a new worker gets."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Callable

from cloudpickle_jx import dumps, format
from cloudpickle_jx._jvm import internals, recipes
from cloudpickle_jx._jvm.process import status
from cloudpickle_jx._jvm.targets import java, resolve
from cloudpickle_jx.errors import RefusedError, refusal

#: In a worker: the static fields that its parent has set, which its own workers need too.
_inherited: list[Any] = []


class StaticState:
    """The static state of some Java classes at one moment. It changes nothing until `restore` is called."""

    def __init__(self, state: Any, names: list[str], without: list[str]) -> None:
        self._state, self._names, self._without = state, names, without

    def restore(self) -> None:
        """Puts the state in place in this JVM, whatever has run here. It can be called again.

        The objects in final fields and singletons are changed in place. No other thread should use these
        classes meanwhile. A final number or text that differs here stays, and gives a `StaticStateWarning`.
        """
        if misfits := self._state.finalsThatDiffer(True):
            raise RuntimeError(
                f"nothing was restored: {', '.join(map(str, misfits))} is final, and holds an object of "
                "another class or length here than where the state was taken. Give this JVM the same "
                "settings before it initializes that class"
            )
        self._state.restore(False)
        _warn(
            f"{field} is final, and keeps the other value that it got as this JVM initialized its class"
            for field in self._state.finalsThatDiffer(False)
        )
        known, restored = java().StaticObjects(), set(self._state.fields())
        _warn(
            f"{field} is left as it is, because its class was not yet in use, or lacked it, when the state "
            f"was taken. Name that class itself in {java().StaticsReader.cureFor(field.owner)}"
            for field in _fields(self._names, self._without)
            if field not in restored and java().Scope.canChange(field, known)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return format.open_statics, (format.VERSION, self._state, self._names, self._without)

    def __deepcopy__(self, memo: Any) -> StaticState:
        return self

    def __repr__(self) -> str:
        return f"<static state of {len(self._state.fields())} Java fields>"


def statics(*targets: Any, without: Iterable[str] = ()) -> StaticState:
    """Takes the whole static state of these Java classes or packages, as it is now. It may include passwords.

    Dump the result with the objects that depend on it, and call its `restore()` after the load. A class
    brings its superclasses and nested classes, and a package its subpackages, as far as they are in use.
    `without` names static fields to leave out, as "POOL" or "sim.Game.POOL". Raises `RefusedError`, with
    the path, if some part cannot be pickled.
    """
    if not targets:
        raise TypeError("statics takes at least one Java class or package")
    if not status.is_usable():
        raise RuntimeError("statics needs a running JVM: call it after jpype.startJVM()")
    names: list[str] = []
    for target in targets:
        name, cls = resolve(target, "statics", takes_packages=True)
        java().StaticField.initialize(cls)
        names += [name, *(str(each.getName()) for each in java().Holdings.applicationTypesOf(cls))]
    without = [without] if isinstance(without, str) else list(without)
    for name in without:
        if _fields(names, [name]) == _fields(names, []):
            raise ValueError(f"these classes have no static field {name!r}")
    state = java().StaticState.take(_fields(names, without))
    for field, error in _refusals(state):
        way_out = f'Leave it out with statics(..., without=["{field}"]), or register a reducer for it'
        raise refusal(error.culprit, error.reason, way_out, f"{field}{error.path.removeprefix('obj')}")
    return StaticState(state, names, without)


def for_worker() -> Callable[[], None] | None:
    """A call that gives a new worker's JVM what it would have had after a fork, or None if there is nothing.

    That is the counters, settings and singletons of the classes that Python has looked up, and what the
    recipes add. Dump it together with the worker's globals, so that they share their Java objects.
    """
    fields = sorted({*java().Scope.fieldsForWorker(list(_looked_up_classes())), *_inherited}, key=str)
    state = java().StaticState.take(fields)
    refused = dict(_refusals(state))
    if refused:
        fields = [field for field in fields if field not in refused]
        state = java().StaticState.take(fields)
    calls: list[Callable[[], None]] = [functools.partial(_start_from, state)] if fields else []
    # A final field holds what the worker's own class initializer makes too, unless it is a singleton's.
    lost = {
        str(field): error
        for field, error in refused.items()
        if not field.isFinal or java().Scope.holdsSingleton(field, java().StaticObjects())
    }
    for name, call in recipes.for_worker(java()):
        if error := _refusal_of(call):
            lost[name] = error
        else:
            calls.append(call)
    _warn(
        f"workers do not get {name}, because of a {error.culprit} in it: {error.reason}. "
        "Set it up in the pool's initializer"
        for name, error in lost.items()
    )
    return functools.partial(_call_all, calls) if calls else None


def _fields(names: list[str], without: list[str]) -> list[Any]:
    endings = tuple(f".{name}" for name in without)
    return sorted(
        (each for each in java().Scope.fieldsUnder(names) if not f".{each}".endswith(endings)), key=str
    )


def _looked_up_classes() -> Iterator[Any]:
    """The `java.lang.Class` of each application class that JPype has made a Python class for."""
    seen: set[Any] = set()
    work = [internals.OBJECT]
    while work:
        for cls in set(type.__subclasses__(work.pop())) - seen:
            seen.add(cls)
            work.append(cls)
            if not cls.__name__.startswith(("java.", "cloudpicklejx.")) and hasattr(cls, "class_"):
                yield cls.class_


def _refusals(state: Any) -> Iterator[tuple[Any, RefusedError]]:
    """The static fields that cannot be pickled. Each is tried by itself only if the whole fails."""
    for field in state.fields() if _refusal_of(state) else ():
        if error := _refusal_of(java().StaticState.take([field])):
            yield field, error


def _refusal_of(obj: Any) -> RefusedError | None:
    try:
        dumps(obj)
    except RefusedError as error:
        return error
    return None


def _warn(messages: Iterable[str]) -> None:
    from cloudpickle_jx._jvm.objects.load_statics import warn

    warn(messages)


def _start_from(state: Any) -> None:
    state.restore(True)
    _inherited.extend(state.fields())


def _call_all(calls: Sequence[Callable[[], None]]) -> None:
    for call in calls:
        call()
