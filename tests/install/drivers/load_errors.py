"""A message that cannot be loaded fails its own task."""

import concurrent.futures
import multiprocessing

from jobs import (
    caught,
    is_load_error,
    is_pair,
    pair,
    unloadable,
)


def main():
    with multiprocessing.Pool(1) as pool:
        assert is_load_error(caught(lambda: pool.map(str, [unloadable()])))
        assert is_load_error(caught(lambda: pool.apply(unloadable)))
        assert is_pair(*pool.apply(pair))
    with multiprocessing.Pool(1, print, (unloadable(),)) as pool:
        assert is_load_error(caught(lambda: pool.map(str, [1, 2])))
    with concurrent.futures.ProcessPoolExecutor(1) as executor:
        assert is_load_error(executor.submit(str, unloadable()).exception())
        assert is_pair(*executor.submit(pair).result())
    mine, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=print, args=(theirs, unloadable(), bytes(1_000_000))).start()
    mine.send("hello")
    assert is_load_error(caught(mine.recv))
