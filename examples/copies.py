"""Copies a Java-backed PettingZoo environment with SuperSuit, and plays or trains in the copies."""

from __future__ import annotations

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import jpype
import numpy as np
import supersuit as ss

import cloudpickle_jx

COPIES = 4


def play(env: Any, choose: Any) -> float:
    """Apples per picker in one episode."""
    observations = env.reset()
    observations = observations[0] if isinstance(observations, tuple) else observations
    apples = 0.0
    for _ in range(25):
        observations, rewards, *_ = env.step(choose(observations))
        apples += float(np.mean(rewards))
    return apples


def train(env: Any, steps: int) -> None:
    from stable_baselines3 import PPO

    model = PPO("MlpPolicy", env, n_steps=128, device="cpu")
    model.learn(steps, progress_bar=True)
    apples = play(env, lambda observations: model.predict(observations)[0])
    print(f"after training: {apples:.2f} apples per picker")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", action="store_true", help="train PPO with Stable-Baselines3")
    parser.add_argument("--steps", type=int, default=10_000, help="how long to train")
    parser.add_argument("--workers", type=int, default=1, help="processes to run the copies in")
    options = parser.parse_args()

    cloudpickle_jx.install()  # The one added line.

    with tempfile.TemporaryDirectory() as classes:
        subprocess.run(["javac", "-d", classes, *Path(__file__).parent.glob("javasrc/*/*.java")], check=True)
        jpype.startJVM("--enable-native-access=ALL-UNNAMED", classpath=[classes], ignoreUnrecognized=True)
        from orchard_env import OrchardEnv

        env = ss.pettingzoo_env_to_vec_env_v1(OrchardEnv())
        base_class = "stable_baselines3" if options.train else "gymnasium"
        env = ss.concat_vec_envs_v1(env, COPIES, num_cpus=options.workers, base_class=base_class)
        print(f"{COPIES} copies of the Java simulator, in {min(max(options.workers, 1), COPIES)} process(es)")
        random = np.random.default_rng(0)
        print(
            f"at random: {play(env, lambda _: random.integers(4, size=env.num_envs)):.2f} apples per picker"
        )
        if options.train:
            train(env, options.steps)
        env.close()


if __name__ == "__main__":
    main()
