"""The first loads of a class, where they run on several threads, inside one another, or after a failed one."""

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
import jpype

#: By place in the graph: what the next load is to run there.
interludes = {}

class Part:
    def __init__(self, place):
        self.place = place

    def __setstate__(self, state):
        interludes.pop(state["place"], int)()

@jpype.JImplements("java.util.function.IntSupplier", deferred=True)
class Referee:
    def __init__(self, match):
        self.part, self.match = Part("within the singleton"), match

    @jpype.JOverride
    def getAsInt(self):
        return self.match.score

class Match:
    def __init__(self, rules, score):
        self.rules, self.part, self.score = rules, Part("beside it"), score
        rules.referee = Referee(self)
"""

LOADINGS = {
    "on threads": """
        interludes[place] = lambda: time.sleep(0.5)
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(score, ["new"] * 4)) == [3] * 4
        """,
    "after a failed load": """
        interludes[place] = lambda: 1 / 0
        with pytest.raises(ZeroDivisionError) as kept:
            score("new")
        assert score("new") == 3
        """,
    # A part within the singleton may load before it, and a load from there would be the first.
    "around another load": """
        interludes["beside it"] = lambda: pickle.loads(Path("old").read_bytes())
        assert score("new") == 3
        """,
}


@pytest.mark.parametrize("pickler", ["jx", "pickle"])
@pytest.mark.parametrize("place", ["within the singleton", "beside it"])
def test_a_singleton_that_holds_a_python_object_is_whole(script, pickler, place):
    script.write("referee.py", REFEREE)
    script(
        WITH_JVM,
        f"""
        from referee import Match
        jx.install()
        for name, score in ("old", 1), ("new", 3):
            Path(name).write_bytes({pickler}.dumps(Match(J("fixed.Raced$Rules").get(), score)))
        """,
    )
    for loading in LOADINGS.values():
        script(
            WITH_JVM,
            f"""
            import pytest, time
            from concurrent.futures import ThreadPoolExecutor
            from referee import interludes
            place = {place!r}

            def score(name):
                return pickle.loads(Path(name).read_bytes()).rules.referee.getAsInt()
            """,
            loading,
            "assert not interludes",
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
