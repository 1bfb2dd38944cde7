"""A queue that is made before the JVM starts."""

import multiprocessing

import jpype  # noqa: F401 (until then, a queue is stock, and only a forked child can use it)
from jobs import echo, is_pair, pair
from support import start_jvm

import cloudpickle_jx


def answer(queue):
    queue.put(("answered", *echo(*queue.get())))


if __name__ == "__main__":
    cloudpickle_jx.install()
    queue = multiprocessing.Queue()
    start_jvm()
    queue.put(pair())
    worker = multiprocessing.Process(target=answer, args=(queue,))
    worker.start()
    worker.join(30)
    word, *both = queue.get(timeout=30)
    assert word == "answered" and is_pair(*both) and worker.exitcode == 0
