"""What pickle refuses or changes and fork does not, and what the program has set on libraries."""

import abc
import builtins
import contextvars
import csv
import functools
import json
import locale
import logging
import multiprocessing
import socket
import tempfile
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import mode

stage = contextvars.ContextVar("stage", default="none")
by_name = weakref.WeakValueDictionary()


class Local(threading.local):
    depth = 0


class Options(dict):
    def __init__(self):
        self.__dict__ = self


class Marker(abc.ABC):  # noqa: B024
    doomed = 1

    @classmethod
    @functools.cache
    def shared(cls):
        return []


class Node:
    __slots__ = ("__weakref__", "after", "before")


@functools.lru_cache(2, typed=True)
def configuration(*arguments, **options):
    return {"rate": 0.1}


@functools.cache
def executor():
    return ThreadPoolExecutor(1)


class Trainer:
    """Its worker never uses the attributes that cannot be pickled."""

    def __init__(self, head):
        self.head, self.batches = head, (number for number in range(3))
        self.workers = [multiprocessing.Process(target=self.work)]

    def work(self):
        node, count, inner, depth = self.head, 0, nested, 0
        while node.after is not None and node.after.before is node:
            node, count = node.after, count + 1
        while inner:
            inner, depth = inner[0], depth + 1
        options.rate = 2
        print(count, node is tail, depth, by_name["tail"] is tail, reference() is tail)
        print(stage.get(), local.depth, options, executor().submit(abs, -1).result())
        print(configuration(1, a=2), configuration(1.0), configuration(1), Marker.shared())
        print(isinstance(3, Marker), hasattr(Marker, "doomed"), builtins.DEBUG, json.dumps({1}))
        print(logging.getLogger("new").shout("a"), tempfile.gettempdir(), builtins.round(2.5))
        print(csv.field_size_limit(), socket.getdefaulttimeout(), locale.setlocale(locale.LC_CTYPE))


def patch_libraries():
    dumps, rounding = json.dumps, builtins.round
    json.dumps = lambda obj, **options: dumps(sorted(obj) if type(obj) is set else obj, **options)
    builtins.round = lambda number, *digits: rounding(number + 1e-9, *digits)
    logging.Logger.shout = lambda logger, text: text.upper()


if __name__ == "__main__":
    mode.start()
    local, options, nested = Local(), Options(), []
    local.depth, builtins.DEBUG, tempfile.tempdir = 3, True, "."
    head = tail = Node()
    for _ in range(50):
        tail.after, nested = Node(), [nested]
        tail.after.before, tail = tail, tail.after
    tail.after, by_name["tail"], reference = None, tail, weakref.ref(tail)
    stage.set("train"), executor(), patch_libraries()
    configuration(0), configuration(1, a=2).update(rate=1), configuration(1.0).update(rate=2)
    Marker.register(int), Marker.shared().append(1)
    del Marker.doomed
    csv.field_size_limit(10**7), socket.setdefaulttimeout(50), locale.setlocale(locale.LC_CTYPE, "C")
    (worker,) = Trainer(head).workers
    worker.start()
    worker.join()
