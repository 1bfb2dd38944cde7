"""A child process's JVM is its parent's."""

from pathlib import Path

import pytest

PROGRAMS = Path(__file__).with_name("programs")


@pytest.mark.parametrize(
    "engine", ["multiprocessing", pytest.param("loky", marks=pytest.mark.engine("loky"))]
)
def test_options_and_jpype_setup(script, engine):
    script.python(PROGRAMS / "children.py", engine)


def test_settings_reach_the_worker_of_a_parent_with_no_jvm(script):
    script(
        """
        import multiprocessing, cloudpickle_jx as jx
        from cloudpickle_jx._jvm.process.settings import effective
        if __name__ == "__main__":
            jx.install(), jx.configure_jvm(options=["-Xmx99m"])
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                assert pool.apply(effective).options == ("-Xmx99m",)
        """
    )


@pytest.mark.engine("orekit_jpype", "loky")
def test_orekit_keeps_its_customizers(script):
    script(
        """
        import multiprocessing, jpype, loky, orekit_jpype, cloudpickle_jx
        def total(array):
            return array.to_numpy().sum(), repr(jpype.JClass("java.util.ArrayList")())
        if __name__ == "__main__":
            orekit_jpype.initVM()
            cloudpickle_jx.install()
            array = jpype.JDouble[:]([1, 2])
            with multiprocessing.Pool(1) as pool:
                assert pool.apply(total, (array,)) == total(array)
            assert loky.get_reusable_executor(1).submit(total, array).result() == total(array)
        """
    )
