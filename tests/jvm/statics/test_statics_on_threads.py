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
