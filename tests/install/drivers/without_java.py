"""install() imports no JPype, here or in a worker."""

import multiprocessing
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
    for method in (None, "spawn"):
        context = multiprocessing.get_context(method)
        LOCK = context.Lock()
        with context.Pool(1, keep, (LOCK,)) as pool:
            assert pool.map(count, [1]) == [(2, False)]
    with multiprocessing.Manager() as manager:
        assert manager.dict(a=1)["a"] == 1
