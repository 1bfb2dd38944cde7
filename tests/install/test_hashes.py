"""joblib.Memory and Dask key their results on hashes, so a wrong hash is a wrong result."""

import json
from pathlib import Path

import pytest
from support import WITH_JVM, J

pytestmark = pytest.mark.engine("joblib", "dask")


def test_different_values_differ_and_equal_ones_agree_between_processes(script):
    driver = Path(__file__).with_name("drivers") / "hashes.py"
    first, second = (json.loads(script.python(driver, shift).stdout) for shift in ("0", "100"))
    assert first == second
    for hashes in zip(*first):
        assert [position for position, each in enumerate(hashes) if hashes.count(each) > 1] == []


def test_python_values_hash_as_they_do_without_install(script):
    script(
        WITH_JVM,
        """
        import joblib, json
        from dask.tokenize import tokenize

        value = [{"a": 1.5, "b": (True, None)}, {3, 4}, Path("x"), range(3), json.dumps]
        stock = joblib.hash(value), tokenize(value)
        jx.install()
        assert (joblib.hash(value), tokenize(value)) == stock
        """,
    )


@pytest.mark.usefixtures("jvm", "installed")
def test_memory(tmp_path):
    import joblib

    Big, calls = J("java.math.BigInteger"), []

    @joblib.Memory(tmp_path, verbose=0).cache
    def square(options):
        calls.append(options)
        return options["n"].pow(2)

    assert [square({"n": Big(text)}).intValue() for text in "353"] == [9, 25, 9] and len(calls) == 2


def test_what_cannot_be_pickled_never_shares_a_key(script):
    script(
        WITH_JVM,
        r"""
        import joblib, pytest
        from dask.tokenize import tokenize

        jx.install()
        Box, Thread = J("zoo.Plain$Box"), J("java.lang.Thread")
        with pytest.raises(jx.RefusedError, match=r"obj\['box'\]\.value"):
            joblib.hash({"box": Box(Thread())})
        with pytest.raises(jx.RefusedError):
            joblib.hash({"boxes": [{Box(Thread()), Box(None)}]})
        assert tokenize(Box(Thread())) != tokenize(Box(Thread()))
        """,
    )
