"""Prints, for each global that a spawned worker cannot have, the error that its use raises there."""

import ctypes
import gzip
import hashlib
import mmap
import multiprocessing
import sqlite3
import sys

import mode
import numpy as np

early = multiprocessing.Value("i", 1)
filled = sqlite3.connect(":memory:")
filled.execute("create table t (n)")
digest = hashlib.sha256()
libm = ctypes.CDLL(None)
libm.abs.restype = ctypes.c_int
archive = gzip.open("archive.gz", "wb")  # noqa: SIM115
numbers = (number for number in range(9))


class Spy:
    def __reduce__(self):
        sys.exit("a global that no function names was pickled")


class Unloadable:
    def __setstate__(self, state):
        raise ValueError("never loads")


USES = {
    "early.get_lock": lambda: early.get_lock().acquire(),
    "filled": lambda: filled.cursor(),
    "numbers": lambda: next(numbers),
    "digest": lambda: digest.hexdigest(),
    "libm": lambda: libm.abs(-1),
    "archive": lambda: archive.write(b"text"),
    "anonymous": lambda: anonymous[0],
    "nested": lambda: nested["parts"][1].cursor(),
    "deep": lambda: deep[0],
    "broken": lambda: broken[0].size,
    "alias": lambda: alias.size,
    "fine": lambda: (nested["parts"][0], after.tolist()),
}


def return_missing():
    return numbers


def use(name):
    try:
        return USES[name]()
    except Exception as error:
        return f"{type(error).__name__}: {error}"


if __name__ == "__main__":
    mode.start()
    unnamed = Spy()
    filled.execute("insert into t values (1)"), next(numbers)
    anonymous, nested = np.frombuffer(mmap.mmap(-1, 8)), {"parts": ["sent", sqlite3.connect(":memory:")]}
    broken = [Unloadable(), np.zeros(1)]
    alias, after = broken[0], np.ones(1)
    alias.size, deep = 1, []
    for _ in range(100_000):
        deep = [deep]
    digest.update(b"more")
    libm.abs.restype = ctypes.c_short
    with multiprocessing.Pool(1) as pool:
        for name in USES:
            print(name, pool.apply(use, (name,)), sep="\t")
        returned = pool.apply_async(return_missing)
        USES["returned"] = lambda: returned.get(60)
        print("returned", use("returned"), sep="\t")
    with multiprocessing.Pool(1, USES["numbers"]) as pool:
        error = pool.apply_async(abs, (1,))
        USES["initializer"] = lambda: error.get(60)
        print("initializer", use("initializer"), sep="\t")
