"""joblib's backends, and loky. They are imported late, for the test to choose when."""

from jobs import (
    caught,
    echo,
    is_load_error,
    is_pair,
    is_trouble,
    linger,
    pair,
    throw,
    unloadable,
)


def main():
    import joblib
    import loky

    game, picker = pair()
    for backend in ("loky", "multiprocessing"):
        parallel = joblib.Parallel(2, backend=backend)
        results = parallel([joblib.delayed(echo)(game, picker), joblib.delayed(lambda: echo(game, picker))()])
        assert all(is_pair(*each) for each in results)
        assert is_trouble(caught(lambda run=parallel: run([joblib.delayed(throw)(game)] * 2)))
        assert is_load_error(caught(lambda run=parallel: run([joblib.delayed(str)(unloadable())] * 2)))
    executor = loky.get_reusable_executor(1)
    assert executor.submit(linger).result() == "lingering"
    assert is_pair(*executor.submit(echo, game, picker).result())
