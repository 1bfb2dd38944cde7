"""copier() and snapshot()."""

import copyreg

import jpype
import pytest
from support import ROOT, J, same

import cloudpickle_jx as jx

pytestmark = pytest.mark.usefixtures("jvm")


def box(value, other=None):
    made = J("zoo.Plain").Box(value)
    made.other = other
    return made


def java_list(*items):
    return J("java.util.ArrayList")(items)


def test_a_copier_shares_all_that_it_is_given_and_callbacks():
    kinds, heard = java_list("worker"), []
    rules = box(kinds)
    state = box(java_list(kinds, J("java.lang.Runnable") @ (lambda: heard.append(1))), rules)
    twin = jx.copier(share=[rules])(state)
    twin.value[1]()
    twin.value.add("move")
    assert same(twin.other, rules) and same(twin.value[0], kinds) and heard == [1] and state.value.size() == 2
    assert not same(jx.copier()(state).other, rules)
    assert type(jx.copier()(J("java.util.List") @ kinds)) is J("java.util.List")


def test_a_copier_obeys_reducers_and_later_calls_of_copy_without(monkeypatch):
    zoo, client = J("zoo.Plain"), J("live.Live$Client")()
    client.connect("first")
    monkeypatch.setitem(copyreg.dispatch_table, zoo.Connection, lambda _: (zoo.Connection, ("reopened",)))
    copy = jx.copier()
    with pytest.raises(jx.RefusedError, match=r"obj\.value\.reader"):
        copy(box(client))
    jx.copy_without(type(client), "reader", then=lambda each: each.connect("again"))
    try:
        twin = copy(box(client, zoo.Connection("db")))
    finally:
        jx.copy_without(type(client))
    assert (str(twin.value), twin.other.address()) == ("9 again", "reopened")


def test_a_snapshot_puts_every_object_back_as_often_as_it_is_asked():
    crowd, random = J("copies.Crowds").growing("HashSet", 100), J("java.util.Random")(1)
    queue, numbers = J("java.util.concurrent.LinkedBlockingQueue")(), jpype.JInt[:]([1, 2])
    rules = java_list()
    state = box(java_list(crowd, random, queue, numbers), rules)
    parts = state.value

    def play():
        queue.add("a"), rules.add("changed")
        numbers[0] += 1
        answers = str(crowd.get()), random.nextInt(), str(queue), list(numbers), parts.size()
        parts.clear()
        state.value = None
        return answers

    before = jx.snapshot(state, share=[rules])
    expected = play()
    for _ in range(2):
        before.restore()
        assert same(state.value, parts) and play() == expected
    assert rules.size() == 3


def test_a_snapshot_puts_back_what_thread_locals_hold():
    used, unused = J("java.lang.ThreadLocal")(), J("java.lang.ThreadLocal")()
    used.set(scratch := java_list("a"))
    before = jx.snapshot(box(used, unused))
    scratch.clear(), used.remove(), unused.set("later")
    before.restore()
    assert same(used.get(), scratch) and list(scratch) == ["a"] and unused.get() is None


def test_a_snapshot_refuses_a_connection_unless_it_is_left_out():
    client = J("live.Live$Client")()
    client.connect("first")
    with pytest.raises(jx.RefusedError, match=r"(?s)obj\[0\]\.reader.*snapshot.*copy_without"):
        jx.snapshot(java_list(client))
    jx.copy_without(type(client), "reader", "handle")
    try:
        before = jx.snapshot(client)
    finally:
        jx.copy_without(type(client))
    client.score, client.handle = 0, 1
    client.connect("second")
    before.restore()
    assert (str(client), client.handle) == ("9 second", 1)


def test_mistakes():
    state = box(None)
    for attempt in (lambda: jx.copier(share=[box(state)])(state), lambda: jx.snapshot(state, [box(state)])):
        with pytest.raises(ValueError, match="leads to it"):
            attempt()
    for attempt in (lambda: jx.copier()([state]), lambda: jx.snapshot({}), lambda: jx.copier(share=["a"])):
        with pytest.raises(TypeError, match="takes Java objects"):
            attempt()
    with pytest.raises(TypeError, match=r"share=\[rules\]"):
        jx.copier(share=java_list())
    with pytest.raises(jx.RefusedError, match="snapshot"):
        jx.dumps(jx.snapshot(state))


def test_the_example_finds_the_move_that_the_theory_of_nim_gives(script):
    # Heaps of 2, 3 and 1 have a binary sum of 0.
    lines = script.python(ROOT / "examples" / "tree_search.py").stdout.splitlines()
    assert lines == ["by copies: take 4 from heap 2", "in place: take 4 from heap 2"]
