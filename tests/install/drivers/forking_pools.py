"""pathos, multiprocess, billiard and mpire, which fork by defaults of their own."""

import gc
import pickle
import signal
import time

import billiard
import mpire
import multiprocess
from jobs import caught, echo, is_load_error, is_pair, is_trouble, pair, throw, unloadable
from pathos.pools import ProcessPool
from support import J, start_jvm

import cloudpickle_jx

if __name__ == "__main__":
    cloudpickle_jx.install()
    made_before_the_jvm = mpire.WorkerPool(1)
    start_jvm()
    game, picker = pair()
    Big = J("java.math.BigInteger")

    with multiprocess.Pool(1) as pool:
        assert is_pair(*pool.apply(pair))
        assert is_pair(*pool.apply(echo, (game, picker)))
        assert is_trouble(caught(lambda: pool.apply(throw, (game,))))
        assert is_load_error(caught(lambda: pool.apply(unloadable)))

    with billiard.Pool(1) as pool:
        error = caught(lambda: pool.apply(unloadable))
        assert isinstance(error, pickle.UnpicklingError) and is_load_error(error)
        assert is_load_error(caught(lambda: pool.apply(str, (unloadable(),))))
        assert "java.lang.Thread" in str(caught(lambda: pool.map(str, [J("java.lang.Thread")()])))
        assert is_trouble(caught(lambda: pool.apply(throw, (game,))))
        assert is_pair(*pool.apply(echo, (game, picker)))

    pool = ProcessPool(1)
    assert is_pair(*pool.map(echo, [game], [picker])[0])
    assert pool.map(lambda n: Big.valueOf(n).pow(2), [3])[0].intValue() == 9
    pool.clear()

    with made_before_the_jvm as pool:
        assert is_pair(*pool.map(echo, [(game, picker)])[0])
        assert is_trouble(caught(lambda: pool.map(throw, [(game,)])))
        assert is_load_error(caught(lambda: pool.map(unloadable, [()])))
    with mpire.WorkerPool(1, shared_objects=game, use_dill=True) as pool:
        assert is_pair(*pool.map(lambda shared, n: echo(shared, shared.pickers[n]), [1])[0])
        refused = caught(lambda: pool.map(lambda shared, n: J("java.lang.Thread")(), [1]))
        assert isinstance(refused, cloudpickle_jx.RefusedError) and "java.lang.Thread" in str(refused)

    # A program that asks for fork gets it, and an error in the place of a hang.
    with multiprocess.get_context("fork").Pool(1) as pool:
        assert "does not survive fork" in str(caught(lambda: pool.map(str, [game])))
        assert pool.map(abs, [-1]) == [1]
    with billiard.get_context("fork").Pool(1) as pool:
        assert "does not survive fork" in str(caught(lambda: pool.apply(str, (game,))))
    for _ in range(10):
        sleeper = multiprocess.get_context("fork").Process(target=time.sleep, args=(30,))
        sleeper.start()
        sleeper.terminate()
        sleeper.join()
        assert sleeper.exitcode == -signal.SIGTERM
    assert gc.isenabled()
    with mpire.WorkerPool(1, start_method="fork") as pool:
        assert "does not survive fork" in str(caught(lambda: pool.map(echo, [(game, picker)])))
