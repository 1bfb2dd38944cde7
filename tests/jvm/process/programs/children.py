"""Each kind of child process sees the JVM as its parent does."""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor

import early_conversion  # noqa: F401
import jpype
import simulator

import cloudpickle_jx


def in_grandchild(text):
    with ProcessPoolExecutor(1) as executor:
        return executor.submit(from_text, text).result()


def convert_early():
    return str(jpype.JClass("java.time.Duration").ZERO.plus(3 + 0j))


def from_text(text):
    simulator.start()
    return simulator.look(jpype.JClass("java.lang.StringBuilder")(text))


if __name__ == "__main__":
    cloudpickle_jx.install()
    simulator.start()
    # A child that looked for a JDK by itself would now find none.
    os.environ["JAVA_HOME"] = os.getcwd()
    builder = jpype.JClass("java.lang.StringBuilder")("a")
    expected = simulator.look(builder)
    assert expected[:3] == ["3.7", "set", "/opt/sim"] and expected[4:] == ["tr", "True", "A", "PT5S"]
    assert b"gravity" not in cloudpickle_jx.dumps(builder)
    if sys.argv[1] == "loky":
        import loky

        assert loky.get_reusable_executor(1).submit(simulator.look, builder).result() == expected
        assert loky.get_reusable_executor(1).submit(convert_early).result() == "PT3S"
    else:
        with multiprocessing.Pool(1) as pool:
            assert pool.apply(simulator.look, (builder,)) == expected
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
            assert executor.submit(in_grandchild, "a").result() == expected
            assert executor.submit(from_text, "a").result() == expected
