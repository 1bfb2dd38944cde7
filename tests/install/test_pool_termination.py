"""A pool must end though a Java dump, which can be slow, is under way."""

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


def test_a_pool_ends_while_a_large_task_is_being_pickled(script):
    source = """
        import multiprocessing

        class Late:
            '''A task that is ready to be sent only once the pool's workers are gone.'''
            def __reduce__(self):
                is_pickling.set()
                while worker.exitcode is None:
                    time.sleep(0.01)
                return bytes, (bytes(1 << 20),)

        if __name__ == "__main__":
            is_pickling = threading.Event()
            with multiprocessing.Pool(1) as pool:
                [worker] = pool._pool
                pool.apply_async(time.sleep, (1000,)), pool.apply_async(len, (Late(),))
                is_pickling.wait()
            print("ended")
        """
    assert script(HEAD, source).stdout == "ended\n"


@pytest.mark.engine("billiard")
def test_a_billiard_worker_with_threads_is_not_killed_while_it_reports_its_end(script):
    source = """
        import billiard.pool, os, signal

        def start_thread():
            threading.Thread(target=time.sleep, args=(1000,), daemon=True).start()

        def note_exit(pid, status):
            Path("exiting").touch()

        if __name__ == "__main__":
            with billiard.pool.Pool(1, start_thread, on_process_exit=note_exit) as pool:
                pid, [worker] = pool.apply(os.getpid), pool._pool
                with pool._outqueue._wlock:
                    os.kill(pid, signal.SIGTERM)
                    while not Path("exiting").exists():
                        time.sleep(0.01)
                    # It now waits for the lock. The pauses leave it time to get there, and to die.
                    time.sleep(1), os.kill(pid, signal.SIGTERM), time.sleep(0.5)
                    print(worker.exitcode)
        """
    assert script(HEAD, source).stdout == "None\n"
