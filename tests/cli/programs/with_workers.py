"""Never mentions cloudpickle_jx, so it works only under `cloudpickle-jx run`."""

import copy
import multiprocessing

from jobs import echo, is_pair, pair
from support import start_jvm

start_jvm()
assert is_pair(*copy.deepcopy(pair()))


def task(both):
    return echo(*both)


if __name__ == "__main__":
    with multiprocessing.Pool(1) as pool:
        print(is_pair(*pool.apply(task, (pair(),))))
