"""The Java objects of one copy.deepcopy call.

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
from cloudpickle_jx._jvm.objects.graph import NESTING, rebuilt
from cloudpickle_jx._jvm.objects.late_keys import LateKeys
from cloudpickle_jx.errors import also_a, refusal
from cloudpickle_jx.extend import Reduced, Reducer, call

_COPYREG: Any = copyreg.dispatch_table  # type: ignore[attr-defined]


is_array: Callable[[type], bool] = functools.cache(lambda cls: issubclass(cls, internals.ARRAY))


def wrap_like(original: Any, twin: Any) -> Any:
    """The twin as Python sees the original: cast to the same class, and sliced alike."""
    cls: Any = type(original)
    if type(twin) is not cls:
        twin = jpype.JObject(twin, cls)
    part = internals.slice_of(original) if is_array(cls) else None
    return twin if part is None else twin[part]


class Rules:
    """The reducers that are registered, and the helper's plans for copies that obey them."""

    _latest: Rules | None = None

    def __init__(self) -> None:
        java = helper()
        self._registered = dict(_COPYREG)
        self._customized = registered.customized_names()
        self.reducers: dict[Any, Reducer] = registered.java_reducers(_COPYREG)
        self.reduced = [cls.class_ for cls in self.reducers]
        self.plans = java.Plans(java.classes, self.reduced)
        self.plans_for_snapshots = java.Plans.forSnapshots(java.classes)
        self.deep_copy_class = java.DeepCopy
        self.begin = java.DeepCopy.of

    @classmethod
    def now(cls) -> Rules:
        rules = cls._latest
        is_current = (
            rules is not None
            and rules._registered == _COPYREG
            and rules._customized is registered.customized_names()
            # A customizer may name a class that joins the class path later.
            and (not rules._customized or rules.reducers == registered.java_reducers(_COPYREG))
        )
        if rules is None or not is_current:
            rules = cls._latest = cls()
        return rules

    def explained(self, error: Any, root: Any) -> Exception:
        """What to raise for a Java exception of the helper's."""
        java = helper()
        if isinstance(error, jpype.JClass("java.lang.OutOfMemoryError")):
            return MemoryError(f"the JVM ran out of memory during the copy (raise -Xmx): {error}")
        if not isinstance(error, java.Blocked):
            reason = error.getMessage() if isinstance(error, java.LoadFailure) else error
            return also_a(TypeError)(f"cannot copy a Java object: {reason}")
        path = f"obj{java_paths.spell(java.Path(error.chain))}"
        way_out = ways_out.for_graph(root, self.reduced or None)
        explained = refusal(str(error.typeName), str(error.getMessage()), way_out, path)
        explained.__cause__ = error.getCause()
        return explained


class DeepCopy:
    """A "root" is a Java object that Python holds. Its parts may be Python's, and hold further roots."""

    #: How many of the memo's entries have been looked at, and how many of the objects that it keeps alive.
    _memo_read = _kept_read = 0
    #: How many roots are in the middle of having their Python parts copied.
    _depth = 0
    _late_keys: LateKeys | None = None

    def __init__(self, rules: Rules, begun: Any = None) -> None:
        self._rules = rules
        #: The helper's side, which exists from the first root on.
        self._copy = begun

    def twin_of(self, obj: Any, memo: dict[Any, Any]) -> Any:
        rules, cls = self._rules, type(obj)
        if registered.is_customized(cls) and cls not in rules.reducers:
            # The methods are inherited or were set by hand, so the helper does not look out for the class.
            return copy.deepcopy(Reduced(registered.reduce_customized(obj)), memo)
        try:
            if len(memo) > 1 and len(memo) > self._memo_read:
                self._obey(memo)
            if self._copy is None:
                # Anything that deepcopy has begun on before would be in the memo.
                self._copy = rules.begin(rules.plans, obj, len(memo) == 1)
                twin = self._copy.firstTwin
            else:
                twin = self._copy.copy(obj)
            if twin is None:
                twin = self.complete(obj, memo)
                # A cycle may have led back to this very wrapper.
                twin = memo.get(id(obj), twin)
        except jpype.JException as error:
            explained = rules.explained(error, obj)
            raise explained from explained.__cause__
        if type(twin) is not cls or is_array(cls):
            twin = wrap_like(obj, twin)
        if obj.__dict__:
            self._made.add(id(obj))
            twin = memo.setdefault(id(obj), twin)
            twin.__dict__.update(copy.deepcopy(obj.__dict__, memo))
        return twin

    def complete(self, root: Any, memo: dict[Any, Any]) -> Any:
        """Makes the twins that the helper is waiting for, and returns the root's."""
        position = int(self._copy.positionOf(root))
        new = self._take_parts()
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
        if is_outermost and self._copy.conclude():
            self._late_keys = self._late_keys or LateKeys(self._rules.explained)
            self._late_keys.watch(self._copy.suspects(), memo)
            left_out.complete(self._copy.takeIncomplete())
        return self._supplied.get(position, twin)

    @functools.cached_property
    def _made(self) -> set[int]:
        """The keys of unfinished entries of the memo that are this copy's work, and not the user's word."""
        return set()

    @functools.cached_property
    def _queue(self) -> collections.deque[int]:
        return collections.deque()

    @functools.cached_property
    def _parts(self) -> dict[int, Any]:
        """By position: the helper's `External`, and from its first use on, what to deep-copy for it."""
        return {}

    @functools.cached_property
    def _supplied(self) -> dict[int, Any]:
        """By position: the twin as Python knows it. JPype would hand some back as another object."""
        return {}

    def _take_parts(self) -> list[int]:
        new = {int(external.node): external for external in self._copy.takeForPython()}
        self._parts.update(new)
        return list(new)

    def _supply(self, position: int, memo: dict[Any, Any]) -> None:
        if position in self._supplied:
            return
        # A cycle can ask twice, and a reducer must run once.
        if isinstance(self._parts[position], helper().External):
            self._parts[position] = self._python_side(self._parts[position])
        self._made.add(id(self._parts[position]))
        twin = copy.deepcopy(self._parts[position], memo)
        if position not in self._supplied:
            self._supplied[position] = twin
            try:
                self._copy.supply(position, twin)
            except TypeError as error:
                raise also_a(TypeError)(
                    f"a reducer rebuilt a Java object as a {type(twin).__name__}, which Java cannot hold"
                ) from error

    def _python_side(self, external: Any) -> Any:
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
        entries = itertools.islice(reversed(memo.items()), len(memo) - self._memo_read)
        given = {key: twin for key, twin in entries if _is_java(twin) and key not in self._made}
        # deepcopy keeps alive each object that it has copied itself.
        kept = memo.get(id(memo), ())
        for each in kept[self._kept_read :] if given else ():
            given.pop(id(each), None)
        self._memo_read, self._kept_read = len(memo), len(kept)
        if not given:
            return
        if self._copy is None:
            self._copy = self._rules.begin(self._rules.plans, None, False)
        # The memo has only an original's id, and a wrapper that was made just to take that may be gone.
        sought = {key for key, twin in given.items() if key != id(twin)}
        alive = {id(each): each for each in gc.get_objects() if id(each) in sought} if sought else {}
        for key, twin in given.items():
            self._copy.prescribe(alive[key] if _is_java(alive.get(key)) else twin, twin)


def _is_java(obj: Any) -> bool:
    return issubclass(type(obj), internals.OBJECT)
