import os
import threading

import pytest
from support import WITH_JVM

from cloudpickle_jx.testing import assert_replays


class Forgetful:
    def __init__(self):
        self.turn = 7

    def __getstate__(self):
        return {"turn": 0}


class Draining:
    def __init__(self):
        self.queue = [1]

    def __getstate__(self):
        return {"queue": [self.queue.pop()] if self.queue else []}


def failure(obj, use):
    with pytest.raises(AssertionError) as caught:
        assert_replays(obj, use)
    return str(caught.value)


def test_a_failure_names_each_way_with_the_diff():
    text = failure(Forgetful(), lambda game: {"turn": game.turn})
    for way in ("deepcopy", "a load here", "a load in a fresh process"):
        assert f"{way} answers differently" in text
    assert "answer['turn']: 7 != 0" in text and "obj.turn: 7 != 0" in text


def test_a_copy_that_changes_the_original():
    assert "deepcopy changed the original:\n    obj.queue: length 1 != 0" in failure(Draining(), id)


def test_a_refusal_comes_with_what_explain_knows():
    text = failure({"lock": threading.Lock()}, len)
    assert "dumps failed" in text and "obj['lock']" in text.partition("explain(obj) says")[2]


def test_only_the_other_process_differs_or_dies_and_the_next_call_works():
    parent = os.getpid()
    text = failure([], lambda _: os.getpid())
    assert "a load in a fresh process answers differently" in text and "a load here" not in text
    assert "ended with status 3" in failure([], lambda _: os.getpid() == parent or os._exit(3))
    assert_replays([1], lambda numbers: print("output is no answer") or numbers.pop())


def test_what_an_earlier_call_left_in_the_other_process_is_no_failure():
    parent = os.getpid()

    def mark(_):
        was_marked = "MARKED" in os.environ
        if os.getpid() != parent:
            os.environ["MARKED"] = "1"
        return was_marked

    assert_replays([], mark)
    assert_replays([], mark)


def test_java_inside_given(script):
    script(
        WITH_JVM,
        """
        from hypothesis import given, settings, strategies as st
        from cloudpickle_jx.testing import assert_replays

        # Only the first example, which waits for a JVM, may take longer.
        @settings(max_examples=15, derandomize=True, database=None, deadline=2000)
        @given(st.integers(0, 99))
        def replays(seed):
            assert_replays(J("java.util.SplittableRandom")(seed), lambda dice: [dice.nextInt(), dice.split()])
        replays()

        try:
            assert_replays(J("java.util.ArrayList")(), lambda _: J("java.lang.Math").random())
        except AssertionError as error:
            assert "deepcopy answers differently" in str(error)
        else:
            sys.exit("it passed copies that diverge")
        """,
    )
