"""The main job: PPO on copies of an environment whose simulator is Java."""

import supersuit as ss
from stable_baselines3 import PPO
from support import start_jvm

import cloudpickle_jx

start_jvm()
cloudpickle_jx.install()

from orchard_env import OrchardEnv  # noqa: E402 (it needs the JVM)

single = ss.pettingzoo_env_to_vec_env_v1(OrchardEnv())
env = ss.concat_vec_envs_v1(single, 4, num_cpus=1, base_class="stable_baselines3")
assert PPO("MlpPolicy", env, n_steps=16).learn(200).num_timesteps >= 200
