"""A program that chose spawn gets spawn's `__main__`, and its own ForkingPickler."""

import multiprocessing
import multiprocessing.connection
import pickle
from multiprocessing.reduction import ForkingPickler

import mode

RATE = 1


class Result:
    pass


class Counted:
    reductions = 0

    def __reduce__(self):
        Counted.reductions += 1
        return Counted, ()


class Shouting(ForkingPickler):
    def reducer_override(self, obj):
        return (str, ("RESULT",)) if type(obj) is Result else NotImplemented


def look(result):
    return isinstance(result, Result), RATE, __name__, "late" in globals(), Result()


if __name__ == "__main__":
    mode.start()
    RATE, late = 2, 3
    for method in ("spawn", "forkserver"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            *seen, result = pool.apply(look, (Result(),))
            print(seen, type(result) is Result)
    for _ in range(3):
        ForkingPickler.dumps([Counted(), Result(), ValueError()])
    print(Counted.reductions, pickle.loads(Shouting.dumps([Result()])))
    multiprocessing.connection._ForkingPickler = Shouting
    mine, theirs = multiprocessing.Pipe()
    mine.send(Result())
    print(theirs.recv())
