"""Pool and ProcessPoolExecutor."""

import collections
import concurrent.futures
import multiprocessing

from jobs import (
    caught,
    echo,
    exercise,
    is_pair,
    is_trouble,
    linger,
    pair,
    throw,
)

Result = collections.namedtuple("Result", "game picker")
REMEMBERED = None


def remember(*both):
    global REMEMBERED
    REMEMBERED = both


def with_result(*both):
    exercise()
    return is_pair(*both), Result(*pair())


def recall():
    return is_pair(*echo(*REMEMBERED))


def main():
    game, picker = pair()
    with multiprocessing.Pool(1, remember, pair()) as pool:
        assert is_pair(*pool.apply(echo, (game, picker)))
        assert is_pair(*pool.apply(lambda: echo(game, picker)))
        assert is_trouble(caught(lambda: pool.map(throw, [game])))
        assert pool.apply(recall)
        for _ in range(2):
            holds, result = pool.apply(with_result, (game, picker))
            assert holds and type(result) is Result and is_pair(result.game, result.picker)
    with concurrent.futures.ProcessPoolExecutor(1) as executor:
        assert executor.submit(linger).result() == "lingering"
        assert is_pair(*executor.submit(echo, game, picker).result())
        assert is_trouble(executor.submit(throw, game).exception())
