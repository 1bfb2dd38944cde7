"""The Java objects of one copy.deepcopy call. A "root" is one that Python holds, and a "twin" is a copy.

The helper copies them, and Python makes the twins that only it can: callbacks, and objects with a reducer.
"""

from __future__ import annotations

import collections
import copy
import copyreg
import functools
import gc
import itertools
from typing import Any, Callable

import jpype

from cloudpickle_jx._jvm import internals, left_out
from cloudpickle_jx._jvm.helper import helper
from cloudpickle_jx._jvm.objects import callbacks, java_paths, registered, ways_out
from cloudpickle_jx._jvm.objects.copied_tables import CopiedTables
from cloudpickle_jx._jvm.objects.graph import NESTING, rebuilt
from cloudpickle_jx.errors import also_a, refusal
from cloudpickle_jx.extend import Reducer, call

_COPYREG: Any = copyreg.dispatch_table  # type: ignore[attr-defined]

is_array: Callable[[Any], bool] = functools.cache(lambda cls: issubclass(cls, internals.ARRAY))


def wrap_like(original: Any, twin: Any) -> Any:
    """The twin as Python sees the original: cast to the same class, and sliced alike."""
    cls: Any = type(original)
    if type(twin) is not cls:
        twin = jpype.JObject(twin, cls)
    part = internals.slice_of(original) if is_array(cls) else None
    return twin if part is None else twin[part]


class Rules:
    """The reducers that are registered, and the helper's plans for copies that obey them."""

    def __init__(self) -> None:
        java = helper()
        self.registered = dict(_COPYREG)
        self.customized = registered.customized_names()
        self.reducers: dict[Any, Reducer] = registered.java_reducers(_COPYREG)
        self.reduced = [cls.class_ for cls in self.reducers]
        self.plans = java.Plans(java.classes, self.reduced)
        self.begin = self.plans.begin

    def explained(self, error: Any, root: Any = None, way_out: str = "") -> Exception:
        """What to raise for a Java exception of the helper's."""
        java = helper()
        if isinstance(error, jpype.JClass("java.lang.OutOfMemoryError")):
            return MemoryError(f"the JVM ran out of memory during the copy (raise -Xmx): {error}")
        if not isinstance(error, java.Blocked):
            reason = error.getMessage() if isinstance(error, java.LoadFailure) else error
            return also_a(TypeError)(f"cannot copy a Java object: {reason}")
        path = f"obj{java_paths.spell(java.Path(error.chain))}"
        way_out = way_out or ways_out.for_graph(root, self.reduced or None)
        explained = refusal(str(error.typeName), str(error.getMessage()), way_out, path)
        explained.__cause__ = error.getCause()
        return explained


_rules: Rules | None = None


def current_rules() -> Rules:
    global _rules
    if (
        _rules is None
        or _rules.registered != _COPYREG
        or _rules.customized is not registered.customized_names()
        # A customizer may name a class that joins the class path later.
        or (_rules.customized and _rules.reducers != registered.java_reducers(_COPYREG))
    ):
        _rules = Rules()
    return _rules


#: Where deepcopy's memo holds the helper's DeepCopy, and the PythonSide once there is one.
_JAVA_KEY, _PYTHON_KEY = id(Rules), id(current_rules)


def twin_of(obj: Any, memo: dict[Any, Any], rules: Rules) -> Any:
    try:
        if memo:
            twin = PythonSide.of(memo, rules).copy_root(obj, memo)
        else:
            # Most calls are for one Java object that needs nothing of Python, and these make no PythonSide.
            memo[_JAVA_KEY] = begun = rules.begin(obj, True)
            twin = begun.firstTwin
        if twin is None:
            twin = PythonSide.of(memo, rules).complete(obj, memo)
            # A cycle may have led back to this very wrapper.
            twin = memo.get(id(obj), twin)
    except BaseException as error:
        # A caller may catch it and use the memo again, and the helper's copy is half made.
        memo.pop(_JAVA_KEY, None), memo.pop(_PYTHON_KEY, None)
        if not isinstance(error, jpype.JException):
            raise
        explained = rules.explained(error, obj)
        raise explained from explained.__cause__
    if type(twin) is not type(obj) or is_array(type(obj)):
        twin = wrap_like(obj, twin)
    if obj.__dict__:
        PythonSide.of(memo, rules).made.add(id(obj))
        twin = memo.setdefault(id(obj), twin)
        twin.__dict__.update(copy.deepcopy(obj.__dict__, memo))
    return twin


def complete(begun: Any, root: Any, rules: Rules) -> Any:
    """The root's twin, for a copy that was begun outside deepcopy."""
    memo = {_JAVA_KEY: begun}
    return PythonSide.of(memo, rules).complete(root, memo)


class PythonSide:
    """Keeps the helper's copy and deepcopy's memo in step. A root's Python parts may hold more roots."""

    def __init__(self, memo: dict[Any, Any], rules: Rules) -> None:
        # It does not keep the memo: in a cycle, the two would hold Java's memory until Python next collects.
        self._rules = rules
        self._copy = memo[_JAVA_KEY] if _JAVA_KEY in memo else rules.begin(None, False)
        #: The keys of the memo's entries that are this copy's own work, and not the user's word.
        self.made = {_JAVA_KEY}
        #: How many of the memo's entries have been looked at, and of the objects that it keeps alive.
        self._memo_read = self._kept_read = 0
        #: By id: JPype's wrappers, as the last search of the heap found them.
        self._wrappers: dict[int, Any] = {}
        #: How many roots are in the middle of having their Python parts copied.
        self._depth = 0
        self._queue: collections.deque[int] = collections.deque()
        #: By position: the helper's `External`, and from its first use on, what to deep-copy for it.
        self._parts: dict[int, Any] = {}
        #: By position: the twin as Python knows it. JPype would hand some back as another object.
        self._supplied: dict[int, Any] = {}
        self._tables: CopiedTables | None = None

    @staticmethod
    def of(memo: dict[Any, Any], rules: Rules) -> PythonSide:
        side: PythonSide = memo.get(_PYTHON_KEY) or memo.setdefault(_PYTHON_KEY, PythonSide(memo, rules))
        return side

    def copy_root(self, root: Any, memo: dict[Any, Any]) -> Any:
        """None if it has to be completed."""
        self._obey(memo)
        return self._copy.copy(root)

    def complete(self, root: Any, memo: dict[Any, Any]) -> Any:
        """Makes the twins that the helper is waiting for, and returns the root's."""
        position = int(self._copy.positionOf(root))
        new = {int(external.node): external for external in self._copy.takeForPython()}
        self._parts.update(new)
        # The outermost root does what is left, so a long ring of both languages needs no deep recursion.
        self._queue.extend(new)
        is_outermost = not self._depth
        self._depth += 1
        try:
            for each in new if self._depth <= NESTING else ():
                self._supply(each, memo)
            if position in self._parts:
                self._supply(position, memo)
            twin = self._copy.finish(position, root)
            if is_outermost or (twin is None and position and position not in self._supplied):
                while self._queue:
                    self._supply(self._queue.popleft(), memo)
                twin = self._copy.finish(1, root)
        finally:
            self._depth -= 1
        if is_outermost:
            if self._copy.conclude():
                self._tables = self._tables or CopiedTables(self._copy.hashes, self._rules.explained)
                self._tables.watch(memo)
            left_out.complete(self._copy.takeIncomplete())
        return self._supplied.get(position, twin)

    def _supply(self, position: int, memo: dict[Any, Any]) -> None:
        if position in self._supplied:
            return
        # A cycle can ask twice, and a reducer must run once.
        if isinstance(self._parts[position], helper().External):
            self._parts[position] = self._to_copy_for(self._parts[position])
        self.made.add(id(self._parts[position]))
        twin = copy.deepcopy(self._parts[position], memo)
        if position not in self._supplied:
            self._supplied[position] = twin
            try:
                self._copy.supply(position, twin)
            except TypeError as error:
                raise also_a(TypeError)(
                    f"a reducer rebuilt a Java object as a {type(twin).__name__}, which Java cannot hold"
                ) from error

    def _to_copy_for(self, external: Any) -> Any:
        obj = external.object
        if external.reducer >= 0:
            return rebuilt(obj, list(self._rules.reducers.values())[external.reducer])
        if isinstance(obj, internals.PROXY) and external.isFaceOf(obj):
            return obj
        proxy = callbacks.proxy_behind(external, obj)
        interface = jpype.JClass(external.pythonInterfaces()[0])
        return call(callbacks.make_functional, interface, obj) if proxy is None else proxy

    def _obey(self, memo: dict[Any, Any]) -> None:
        """Tells the helper of the Java objects that the caller or a `__deepcopy__` has put in the memo."""
        entries = itertools.islice(reversed(memo.items()), max(0, len(memo) - self._memo_read))
        given = {key: twin for key, twin in entries if _is_java(twin) and key not in self.made}
        # deepcopy keeps alive each object that it has copied itself.
        kept = memo.get(id(memo), ())
        for each in kept[self._kept_read :] if given else ():
            given.pop(id(each), None)
        self._memo_read, self._kept_read = len(memo), len(kept)
        # Where the user has put another object in an original's place, the memo has only the original's id.
        # Taking that for an address would crash once the wrapper is gone, so the heap is searched for it.
        if any(key != id(twin) and key not in self._wrappers for key, twin in given.items()):
            self._wrappers = {id(each): each for each in gc.get_objects() if _is_java(each)}
        for key, twin in given.items():
            self._copy.prescribe(self._wrappers.get(key, twin), twin)


def _is_java(obj: Any) -> bool:
    return issubclass(type(obj), internals.OBJECT)
