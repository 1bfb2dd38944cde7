"""A dump that succeeds calls each object's hook once, even where it has to look ahead."""

import collections
import copyreg
import io
import pickle
import threading
import weakref

import jpype
import pytest
from support import J, define

import cloudpickle_jx as jx

calls = collections.Counter()


@pytest.fixture(autouse=True)
def count_anew():
    calls.clear()


class Target:
    pass


class Draining:
    """A second call would find nothing left."""

    def __init__(self, held):
        self.held = held

    def take(self):
        calls[id(self)] += 1
        return vars(self).pop("held", None)


class ByGetstate(Draining):
    def __getstate__(self):
        return {"held": self.take()}


class ByReduce(Draining):
    def __reduce__(self):
        return Draining, (self.take(),)


class ByReduceEx(Draining):
    def __reduce_ex__(self, protocol):
        return Draining, (None,), {"held": self.take()}


class ByCopyreg(Draining):
    pass


copyreg.pickle(ByCopyreg, lambda obj: (Draining, (obj.take(),)))


class Appending(Draining):
    def append(self, item):
        self.held = item

    def extend(self, items):
        self.held = items[-1]


class ByGenerator(Draining):
    def __reduce__(self):
        return Appending, (None,), None, (self.take() for _ in range(1))


class ByListSubclass(ByGetstate, list):
    pass


class Failure(Draining, Exception):
    def __reduce__(self):
        return Failure, (self.take(),)


class Descriptor(ByGetstate, property):
    pass


KINDS = [ByGetstate, ByReduce, ByReduceEx, ByCopyreg, ByGenerator, ByListSubclass, Failure, Descriptor]


@pytest.mark.parametrize("backend", [None, "python"])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("order", ["before", "after", "around"])
def test_with_a_weak_reference(kind, order, backend):
    target = Target()
    reference = weakref.ref(target)
    if order == "around":
        got = pickle.loads(jx.dumps(kind([reference, target]), backend=backend))
        reference, target = got.held
    else:
        step = 1 if order == "before" else -1
        holder, reference = pickle.loads(jx.dumps([kind(target), reference][::step], backend=backend))[::step]
        target = holder.held
    assert list(calls.values()) == [1] and type(target) is Target and reference() is target


@pytest.mark.parametrize("kind", KINDS)
def test_in_an_exceptions_cause(kind):
    shared, own = kind(1), kind(2)
    error = KeyError("outer")
    error.__cause__ = ValueError(shared, own)
    error.__cause__.__context__ = Failure(3)
    error.__cause__.__context__.__cause__ = OSError()
    first, got = pickle.loads(jx.dumps([shared, error]))
    assert list(calls.values()) == [1, 1, 1] and got.__cause__.args[0] is first
    assert [each.held for each in (*got.__cause__.args, got.__cause__.__context__)] == [1, 2, 3]


@pytest.mark.parametrize("kind", KINDS)
def test_in_the_cause_of_an_error_that_a_worker_sends(kind):
    shared, own = kind(1), kind(2)
    error = KeyError("outer")
    error.__cause__ = ValueError(shared, own)
    got, last = pickle.loads(jx.extend.dumps_message([error, shared]))
    assert list(calls.values()) == [1, 1] and [each.held for each in (*got.__cause__.args, last)] == [1, 2, 1]


def test_in_a_global_that_a_class_body_may_read():
    source = """
        def make(flag):
            class Inner:
                if flag:
                    setting = None
                copied = setting
            return Inner.copied
    """
    make = pickle.loads(jx.dumps(define(source, setting=ByGetstate(5))["make"]))
    assert list(calls.values()) == [1] and make(False).held == 5


def test_in_a_callback_that_java_holds(jvm):
    @jpype.JImplements("java.lang.Runnable")
    class Callback(ByGetstate):
        @jpype.JOverride
        def run(self):
            pass

    target = Target()
    jx.dumps([weakref.ref(target), J("zoo.Plain").Box(Callback(target))])
    assert list(calls.values()) == [1]


def test_a_hook_that_fails_in_two_causes():
    class Unwilling:
        def __reduce__(self):
            calls[0] += 1
            raise ValueError

    errors, unwilling = [KeyError(), KeyError()], Unwilling()
    for error in errors:
        error.__cause__ = OSError(unwilling)
    assert all("could not be pickled" in str(each.__cause__) for each in pickle.loads(jx.dumps(errors)))
    assert calls[0] == 1


def test_a_failure_is_explained_from_the_state_that_was_dumped():
    with pytest.raises(jx.RefusedError, match=r"obj\[0\]\.held: _thread.lock"):
        jx.dumps([ByGetstate(threading.Lock())])


def test_a_reduction_that_leads_back_to_itself_is_not_cut_short():
    class Endless:
        def __reduce__(self):
            return tuple, ([self],)

    target = Target()
    with pytest.raises(jx.RefusedError, match="deep recursion"):
        jx.dumps([weakref.ref(target), target, Endless()])


def test_a_subclass_still_gets_what_we_leave_to_the_engine():
    class Custom(jx.Pickler):
        def reducer_override(self, obj):
            reduction = super().reducer_override(obj)
            return (int, ()) if reduction is NotImplemented and type(obj) is ByReduce else reduction

    file = io.BytesIO()
    Custom(file).dump(ByReduce(1))
    assert pickle.loads(file.getvalue()) == 0 and not calls
