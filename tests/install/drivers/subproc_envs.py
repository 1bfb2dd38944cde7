"""Stable-Baselines3's SubprocVecEnv, with a module that its worker cannot import."""

import sys

from jobs import (
    is_pair,
    pair,
)
from stable_baselines3.common.vec_env import SubprocVecEnv
from walk_env import Walk


def main():
    sys.path.insert(0, "lib")
    import base

    sys.path.remove("lib")
    both = pair()
    envs = SubprocVecEnv([lambda: base.Marker() and Walk(*both)])
    envs.reset()
    (info,) = envs.step([0])[-1]
    assert is_pair(info["game"], info["picker"]) and envs.get_attr("game")[0].pickers.size() == 2
    envs.close()
