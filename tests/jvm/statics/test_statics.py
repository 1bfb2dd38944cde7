"""statics(...) and its restore(). What the original does next is the expected value."""

import copy
import os
import pickle
import signal
import subprocess
import sys

import pytest
from static_cases import odd
from support import ROOT, TIMEOUT, WITH_JVM, J, round_trip, same

import cloudpickle_jx as jx


def steps(game):
    return [str(game.step()) for _ in range(3)]


@pytest.mark.usefixtures("jvm")
class TestInOneJvm:
    def test_it_can_be_restored_again_and_again(self):
        game = J("fixed.Whole")()
        state = jx.statics(type(game))
        wanted = steps(game)
        for _ in range(2):
            J("fixed.Whole")()
            copy.deepcopy(state).restore()
            assert steps(game) == wanted

    def test_a_load_changes_nothing_and_a_loaded_state_can_be_dumped_again(self):
        game = J("fixed.Whole")()
        data = jx.dumps((game, jx.statics("fixed.Whole")))
        wanted = steps(game)
        now = jx.statics("fixed.Whole")
        later = steps(game)
        now.restore()
        loaded = round_trip(pickle.loads(data))
        assert steps(game) == later
        for _ in range(2):
            loaded[1].restore()
            assert steps(loaded[0]) == wanted

    def test_it_is_of_the_moment_when_it_was_taken(self):
        game = J("fixed.Whole")()
        state = jx.statics("fixed.Whole")
        wanted = steps(game)
        twin, loaded = round_trip((game, state))
        loaded.restore()
        assert steps(twin) == wanted

    def test_a_refusal_has_the_path_and_a_cure_that_works(self):
        with pytest.raises(jx.RefusedError) as caught:
            jx.statics(odd("Pooling"))
        assert caught.value.path == "fixed.Odd$Pooling.HELPERS['poller']"
        assert 'without=["fixed.Odd$Pooling.HELPERS"]' in str(caught.value)
        state = round_trip(jx.statics(odd("Pooling"), without=["HELPERS"]))
        odd("Pooling").level = 5
        state.restore()
        assert odd("Pooling").level == 0

    def test_bad_arguments(self):
        for arguments, kind in [((), TypeError), ((int,), TypeError), (("fixed.Typo",), ValueError)]:
            with pytest.raises(kind):
                jx.statics(*arguments)
        with pytest.raises(ValueError, match="no static field 'levle'"):
            jx.statics(odd("Nested"), without=["levle"])

    def test_a_class_that_came_into_use_later_is_reported(self):
        state = jx.statics(odd("Nested"))
        odd("Nested").use()
        with pytest.warns(jx.StaticStateWarning, match=r"Nested\$Inner.level is left as it is"):
            state.restore()

    def test_another_pickler_refuses_what_it_has_written_apart(self, installed):
        whole = J("fixed.Whole")
        with pytest.raises(pickle.PicklingError, match="put it ahead"):
            pickle.dumps([whole.DICE, jx.statics(whole)])
        _, dice = pickle.loads(pickle.dumps([jx.statics(whole), whole.DICE]))
        assert same(dice, whole.DICE)


def test_it_resumes_in_a_jvm_in_which_other_things_have_run(script):
    script(
        WITH_JVM,
        """
        def odd(name): return J("fixed.Odd$" + name)
        import os
        jx.install()
        whole = J("fixed.Whole")
        game = [whole(), whole()][0]
        game.guest = J("java.lang.Runnable") @ os.getpid
        held = [whole.DICE, whole.WEIGHTS, J("fixed.Whole$Ledger").BOOK]
        Path("ours").write_bytes(jx.dumps((game, held, jx.statics(whole))))
        Path("state first").write_bytes(jx.dumps((jx.statics(whole), held, game)))
        Path("plain").write_bytes(pickle.dumps((game, jx.statics(whole))))
        odd("Begun").level = odd("Sized").level = 4
        Path("finals").write_bytes(jx.dumps([jx.statics(odd("Begun")), jx.statics(odd("Sized"))]))
        Path("wanted").write_text(str([str(game.step()) for _ in range(3)]))
        """,
    )
    script(
        WITH_JVM,
        """
        import pytest, warnings
        def odd(name): return J("fixed.Odd$" + name)
        warnings.simplefilter("error")
        def load(name): return pickle.loads(Path(name).read_bytes())
        def resume(game, state, held=None):
            state.restore()
            whole = type(game)
            own = [whole.DICE, whole.WEIGHTS, J("fixed.Whole$Ledger").BOOK]
            assert all(map(same, held or own, own))
            assert str([str(game.step()) for _ in range(3)]) == Path("wanted").read_text()

        # Here the singletons are new, and take their state before this pickler comes to the rest.
        game, state = load("plain")
        resume(game, state)
        resume(game, state)
        game, held, state = load("ours")
        resume(game, state, held)
        [J("fixed.Whole")().step() for _ in range(5)]
        state, held, game = load("state first")
        resume(game, state, held)
        resume(*load("plain"))

        J("java.lang.System").setProperty("fixed.size", "2")
        begun, sized = load("finals")
        with pytest.warns(jx.StaticStateWarning) as caught:
            begun.restore()
        assert [str(each.message).partition(" is final")[0] for each in caught] == ["fixed.Odd$Begun.FIRST.time", "fixed.Odd$Begun.STARTED"]
        with pytest.raises(RuntimeError, match="nothing was restored: fixed.Odd.Sized.CELLS"):
            sized.restore()
        assert (odd("Begun").level, odd("Sized").level) == (4, 0)
        """,
    )


@pytest.mark.posix
def test_the_example_resumes_a_killed_run_bit_for_bit(script):
    example = ROOT / "examples" / "resume.py"
    command = [sys.executable, example, "killed.pkl", "1000000"]
    with subprocess.Popen(
        command, cwd=script.folder, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        try:
            begun = [run.stdout.readline().strip() for _ in range(2)]
        finally:
            os.killpg(run.pid, signal.SIGKILL)
        rounds = str(len(begun) + len(run.communicate(timeout=TIMEOUT)[0].splitlines()) + 4)
    whole = script.python(example, "whole.pkl", rounds).stdout.splitlines()
    heading, *resumed = script.python(example, "killed.pkl", rounds).stdout.splitlines()
    assert begun == whole[:2] and heading.startswith("Resuming after round")
    assert len(resumed) >= 3 and resumed == whole[-len(resumed) :]
