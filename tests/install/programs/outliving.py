"""Queues and pools that are made under install() and used after uninstall()."""

import contextlib
import multiprocessing
import queue
import sys

import mode


class Counted:
    reductions = 0

    def __reduce__(self):
        Counted.reductions += 1
        return Counted, ()


def scale(number):
    return number * factor


if __name__ == "__main__":
    mode.start()
    factor = 3
    full, items = multiprocessing.Queue(1), multiprocessing.JoinableQueue()
    full.put(0)
    for _ in range(300):
        with contextlib.suppress(queue.Full):
            full.put_nowait(Counted())
    for _ in range(200):
        items.put(b"x" * 1000)
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        print(pool.apply(scale, (1,)))
        if "cloudpickle_jx" in sys.modules:
            sys.modules["cloudpickle_jx"].uninstall()
        print([pool.apply_async(scale, (number,)).get(60) for number in (2, 3)])
    print({(type(items.get()).__name__, items.task_done()) for _ in range(200)}, items.join())
    print(full.get(), Counted.reductions)
