"""Several threads load the same classes for the first time."""

from pathlib import Path

import pytest
from support import WITH_JVM

PROGRAM = Path(__file__).with_name("load_on_threads.py")


@pytest.mark.parametrize("pickler", ["ours", "pickle"])
def test_each_load_ends_with_the_state_in_place(script, pickler):
    script.python(PROGRAM, "write", pickler)
    for loader in ("own_jvm", "started_by_load"):
        script.python(PROGRAM, loader)


def test_a_load_that_overtakes_the_one_that_initialized_the_class(script):
    script.write(
        "maker.py",
        """
        import __main__
        from support import J

        Unit = J("fixed.Raced$Unit")
        getattr(__main__, "meanwhile", int)()

        def make():
            return Unit()
        """,
    )
    script(
        WITH_JVM,
        """
        import maker
        units = [maker.make() for _ in range(5)]
        Path("slow").write_bytes(jx.dumps([maker.make, units]))
        Path("quick").write_bytes(jx.dumps(units))
        """,
    )
    script(
        WITH_JVM,
        """
        from concurrent.futures import ThreadPoolExecutor
        ids = []

        def load_and_make(name):
            pickle.loads(Path(name).read_bytes())
            ids.append(J("fixed.Raced$Unit")().id)

        def meanwhile():
            with ThreadPoolExecutor(1) as other:
                other.submit(load_and_make, "quick").result()

        load_and_make("slow")
        assert ids == [6, 7], ids
        """,
    )


REFEREE = """
import jpype, time

failures = []

@jpype.JImplements("java.util.function.IntSupplier", deferred=True)
class Referee:
    def __init__(self):
        self.score = 3

    def __setstate__(self, state):
        time.sleep(0.1)
        if failures:
            raise failures.pop()
        vars(self).update(state)

    @jpype.JOverride
    def getAsInt(self):
        return self.score
"""


@pytest.mark.parametrize(
    "loading",
    [
        "with ThreadPoolExecutor(4) as pool: assert list(pool.map(score, range(4))) == [3] * 4",
        "referee.failures.append(OSError()); pytest.raises(OSError, score, 0); gc.collect(); assert score(0) == 3",
    ],
    ids=["on threads", "after a failed load"],
)
@pytest.mark.parametrize("pickler", ["jx", "pickle"])
def test_a_singleton_that_holds_a_python_object_is_whole(script, pickler, loading):
    script.write("referee.py", REFEREE)
    script(
        WITH_JVM,
        f"""
        import referee
        jx.install()
        rules = J("fixed.Raced$Rules").get()
        rules.referee = referee.Referee()
        Path("rules").write_bytes({pickler}.dumps(rules))
        """,
    )
    script(
        WITH_JVM,
        """
        import gc, pytest, referee
        from concurrent.futures import ThreadPoolExecutor

        def score(_):
            return pickle.loads(Path("rules").read_bytes()).referee.getAsInt()
        """,
        loading,
    )


def test_a_hook_that_waits_for_a_load_on_another_thread(script):
    script(
        WITH_JVM,
        """
        Path("outer").write_bytes(jx.dumps([J("fixed.Raced$Unit")(), J("fixed.Raced$Rule")()]))
        Path("inner").write_bytes(jx.dumps([J("fixed.Raced$Unit")(), J("fixed.Raced$Rules").get()]))
        """,
    )
    script(
        WITH_JVM,
        """
        from concurrent.futures import ThreadPoolExecutor
        inner = []
        with ThreadPoolExecutor(1) as other:
            J("fixed.Raced$Rule").onLoad = lambda: inner.extend(
                other.submit(pickle.loads, Path("inner").read_bytes()).result(60)
            )
            unit, _ = pickle.loads(Path("outer").read_bytes())
        assert (unit.id, inner[0].id) == (1, 2)
        """,
    )
