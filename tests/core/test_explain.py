"""explain() on Python graphs."""

import socket
import sys
import threading
import weakref

import pytest

import cloudpickle_jx as jx


class Holder:
    def __init__(self, **parts):
        vars(self).update(parts)


class Quoting:
    def __getstate__(self):
        raise TypeError("hunter2")


class Malformed:
    def __reduce__(self):
        return (Malformed,)


def test_every_refusal_at_once_with_the_path_that_a_dump_would_give():
    lock = threading.Lock()
    with socket.socket() as connection:
        parts = [Holder(lock=threading.RLock()), lambda: lock, {"out": connection}, (n for n in "ab")]
        refusals = jx.explain(parts).refusals
        assert len(refusals) == len(parts)
        for index, (part, found) in enumerate(zip(parts, refusals)):
            with pytest.raises(jx.RefusedError) as caught:
                jx.dumps([*[None] * index, part])
            error = caught.value
            assert found == ("refused", error.path, error.culprit, error.reason)


def test_a_graph_that_can_be_copied_has_no_findings():
    target = Holder()
    explanation = jx.explain([target, weakref.ref(target), lambda: target, Holder])
    assert not explanation and "No check found" in str(explanation)


def test_it_prints_each_cause_once_and_shows_no_values():
    locks = [threading.Lock() for _ in range(25)]
    explanation = jx.explain(Holder(token="hunter2", quoting=Quoting(), locks={"\x1b[2J": locks}))
    text = str(explanation)
    assert len(explanation) == 26 and text == repr(explanation)
    assert "hunter2" not in text + repr(explanation.findings) and "\x1b" not in text
    assert "obj.quoting" in text and text.count("cannot pickle") == 1 and "and 5 more" in text


def test_failures_that_belong_to_no_one_object():
    deep = []
    for _ in range(100 * sys.getrecursionlimit() if sys.version_info < (3, 14) else 500_000):
        deep = [deep]
    assert "recursion" in jx.explain(deep).refusals[0].reason
    assert len(jx.explain([Malformed()]).refusals) == 1
