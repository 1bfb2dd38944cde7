"""Ending a pool kills its workers wherever they are. The pool must not wait for a lock that one held."""

import pytest

HEAD = """
import threading, time, cloudpickle_jx
cloudpickle_jx.install()
"""


@pytest.mark.engine("joblib")
def test_a_worker_that_is_pickling_its_result_holds_no_other_back(script):
    source = """
        import joblib

        class Endless:
            def __reduce__(self):
                Path("pickling").touch()
                threading.Event().wait()

        def fail():
            while not Path("pickling").exists():
                time.sleep(0.01)
            raise KeyError("from the other worker")

        if __name__ == "__main__":
            try:
                joblib.Parallel(2, backend="multiprocessing")([joblib.delayed(fail)(), joblib.delayed(Endless)()])
            except KeyError as error:
                print(error)
        """
    assert "from the other worker" in script(HEAD, source).stdout


@pytest.mark.parametrize(
    ("module", "pool"),
    [
        ("multiprocessing", "Pool"),
        pytest.param("multiprocess", "Pool", marks=pytest.mark.engine("multiprocess")),
        pytest.param("joblib.pool", "MemmappingPool", marks=pytest.mark.engine("joblib")),
    ],
)
def test_a_pool_ends_though_a_worker_was_killed_while_it_sent_a_result(script, module, pool):
    source = f"""
        from {module} import {pool} as Pool

        def tasks(pool, is_sent):
            [worker] = pool._pool
            yield 1000
            is_sent.set()
            while worker.exitcode is None:
                time.sleep(0.01)
            # What such a worker leaves behind. A real kill lands there once in thousands of pools.
            pool._outqueue._wlock.acquire()

        if __name__ == "__main__":
            pool, is_sent = Pool(1), threading.Event()
            pool.imap(time.sleep, tasks(pool, is_sent))
            is_sent.wait()
            pool.terminate()
            print("ended")
        """
    assert script(HEAD, source).stdout == "ended\n"
