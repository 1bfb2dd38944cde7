"""A toy foreign runtime, which knows nothing of cloudpickle_jx.

As with JPype, its objects live in a heap of its own, each access gives a new handle, and it must be
started once in every process that uses it.
"""

import os

_heap = []
_started = None


def start(base):
    global _started
    _started = os.getpid(), base


def is_started():
    return _started is not None


def base():
    if _started is None:
        raise RuntimeError("abacus has not been started")
    if _started[0] != os.getpid():
        raise RuntimeError("abacus does not survive fork")
    return _started[1]


class Rod:
    """A handle to a counter in the heap."""

    def __init__(self, address):
        self.address = address

    @classmethod
    def new(cls, beads):
        base()
        _heap.append(beads)
        return cls(len(_heap) - 1)

    def another_handle(self):
        return Rod(self.address)

    def beads(self):
        return _heap[self.address]

    def add(self, beads):
        _heap[self.address] = (self.beads() + beads) % base()

    def __reduce__(self):
        raise TypeError("a Rod is an address in this process")


class Frame(Rod):
    """The runtime's own, which means nothing elsewhere."""
