"""In a forked child Java fails at once, and Python goes on working."""

import multiprocessing

from jobs import (
    caught,
    echo,
    pair,
)


def main():
    multiprocessing.set_start_method("fork")
    with multiprocessing.Pool(1) as pool:
        assert "does not survive fork" in str(caught(lambda: pool.apply(echo, pair())))
        assert pool.apply(eval, ("len([[] for _ in range(3_000_000)])",)) == 3_000_000
        pool.close()
        pool.join()
