"""What forked workers share stays shared, and what they copy stays private."""

import multiprocessing
import os
import tempfile
from multiprocessing import shared_memory

import mode
import numpy as np

mode.start()
counter, results = multiprocessing.Value("i", 0), multiprocessing.Queue()
grid = np.frombuffer(multiprocessing.RawArray("d", 6)).reshape(2, 3)


def work(argument, lock, same):
    with lock, counter.get_lock():
        counter.value += 1
    column[:] = 7
    argument[0] = 1
    named[1], mapped[2], window[0], numbers[0] = 2, 3, 9, 5
    part[0] = 8
    ledger["seen"] = True
    done.set()
    results.put((private.tolist(), same is private, os.path.exists(scratch.name)))


def start_another():
    results.put(counter.value)
    worker = multiprocessing.Process(target=results.put, args=(counter.value,))
    worker.start()
    worker.join()


if __name__ == "__main__":
    block = shared_memory.SharedMemory(create=True, size=32)
    named, window = np.ndarray(3, np.int64, block.buf), block.buf[24:]
    mapped = np.memmap("mapped.bin", np.int32, "w+", shape=4)
    column, private = grid[:, 1], np.zeros(3)
    part, done, numbers = private[1:], multiprocessing.Event(), multiprocessing.Array("i", 2)
    scratch = tempfile.NamedTemporaryFile()  # noqa: SIM115
    with multiprocessing.Manager() as manager:
        ledger = manager.dict()
        worker = multiprocessing.Process(target=work, args=(grid[1], multiprocessing.Lock(), private))
        worker.start()
        print(results.get(timeout=30), done.is_set(), dict(ledger))
        worker.join()
    print(
        counter.value, grid.tolist(), named.tolist(), mapped.tolist(), window[0], numbers[:], private.tolist()
    )
    print(worker.exitcode, worker.name, os.path.exists(scratch.name))
    del named, window, ledger
    block.unlink()
    multiprocessing.Process(target=start_another).start()
    print(results.get(timeout=30), results.get(timeout=30))
