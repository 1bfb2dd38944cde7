"""Gymnasium's AsyncVectorEnv."""

import gymnasium
from jobs import (
    caught,
    is_pair,
    is_trouble,
    pair,
)
from walk_env import Walk


def main():
    both = pair()
    envs = gymnasium.vector.AsyncVectorEnv([lambda: Walk(*both), lambda: Walk(*pair())])
    envs.reset()
    infos = envs.step([0, 1])[-1]
    assert all(map(is_pair, infos["game"], infos["picker"]))
    assert is_trouble(caught(lambda: envs.step([3, 0])))
    envs.close(terminate=True)
