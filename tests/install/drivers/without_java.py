"""install() imports no JPype, here or in a worker, and then leaves locks and processes as they are."""

import contextlib
import multiprocessing
import os
import sys

import cloudpickle_jx

cloudpickle_jx.install()


def keep(lock):
    global LOCK
    LOCK = lock


def count(n):
    with LOCK:
        return n + 1, "jpype" in sys.modules


if __name__ == "__main__":
    default = multiprocessing.get_context()
    assert type(default) is type(multiprocessing.get_context(multiprocessing.get_start_method()))
    if default.get_start_method() == "fork":
        # A lock for spawned workers would start a resource tracker, for which this would wait for ever.
        default.Lock()
        with contextlib.suppress(ChildProcessError):
            os.wait()
    for method in (None, "spawn"):
        context = multiprocessing.get_context(method)
        LOCK = context.Lock()
        with context.Pool(1, keep, (LOCK,)) as pool:
            assert pool.map(count, [1]) == [(2, False)]
    with multiprocessing.Manager() as manager:
        assert manager.dict(a=1)["a"] == 1
