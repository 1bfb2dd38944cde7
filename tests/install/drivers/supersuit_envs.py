"""SuperSuit's copies in worker processes."""

import numpy as np
import supersuit as ss
from jobs import (
    exercise,
)


def main():
    from orchard_env import OrchardEnv

    class Collecting(OrchardEnv):
        def reset(self, seed=None, options=None):
            exercise()
            return super().reset(seed)

    def rewards(cpus):
        env = ss.concat_vec_envs_v1(ss.pettingzoo_env_to_vec_env_v1(Collecting()), 2, num_cpus=cpus)
        env.reset(seed=1)
        steps = [env.step(np.full(4, turn // 3 % 4)) for turn in range(60)]
        env.close()
        assert steps[-1][-1][3]["picker"].name == "picker_1"
        return [(step[0].tolist(), step[1].tolist()) for step in steps]

    apart = rewards(2)
    assert apart == rewards(1) and any(any(step[1]) for step in apart)
