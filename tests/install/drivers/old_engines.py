"""A run of each engine that asks nothing of it which its oldest supported release lacks."""

import importlib
import sys

import numpy as np
from jobs import caught, echo, is_load_error, is_pair, is_trouble, pair, throw, unloadable
from support import J, start_jvm

import cloudpickle_jx


def distinct_values():
    threes = [3, J("java.lang.Integer")(3), J("java.lang.Long")(3), J("java.math.BigInteger")("3")]
    return [*threes, *({"n": [each]} for each in threes), J("java.math.BigInteger")("5")]


def check_joblib():
    import joblib

    assert len(set(map(joblib.hash, distinct_values()))) == len(distinct_values())
    for backend in ("loky", "multiprocessing"):
        parallel = joblib.Parallel(2, backend=backend)
        assert is_pair(*parallel([joblib.delayed(echo)(*pair())])[0])
    assert is_load_error(caught(lambda: parallel([joblib.delayed(str)(unloadable())])))


class HomeBound:
    """Loads in the scheduler, which is this process, and not in a worker."""

    def __reduce__(self):
        return load_at_home, ()


def load_at_home():
    assert not cloudpickle_jx.extend.is_worker(), "only in the parent"
    return HomeBound()


def check_dask():
    from dask.base import tokenize
    from distributed import Client, LocalCluster

    assert len(set(map(tokenize, distinct_values()))) == len(distinct_values())
    assert list(map(tokenize, distinct_values())) == list(map(tokenize, distinct_values()))
    settings = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(host="127.0.0.1", processes=True, n_workers=1, **settings) as cluster,
        Client(cluster) as client,
    ):
        assert is_pair(*client.submit(echo, *pair()).result())
        assert "only in the parent" in str(caught(client.submit(str, HomeBound()).result))


def check_gym(name):
    gym = importlib.import_module(name)

    class Walk(gym.Env):
        observation_space, action_space = gym.spaces.Box(-9, 9, (2,)), gym.spaces.Discrete(2)

        def __init__(self, game):
            self.game = game

        def reset(self, **options):
            seen = np.array(self.game.look(self.game.pickers[1]), np.float32)
            return seen if gym.__version__ < "0.26" else (seen, {})

        def step(self, action):
            throw(self.game)

    gym.register("Walk-v0", entry_point=Walk)
    game, _ = pair()
    envs = gym.vector.AsyncVectorEnv([lambda: gym.spec("Walk-v0").entry_point(game)])
    envs.reset()
    assert is_trouble(caught(lambda: envs.step([0])))
    envs.close(terminate=True)


if __name__ == "__main__":
    cloudpickle_jx.install()
    start_jvm()
    engine = sys.argv[1]
    check_gym(engine) if engine.startswith("gym") else globals()[f"check_{engine}"]()
