"""An environment that holds Java objects."""

import gymnasium
import numpy as np
from jobs import echo, throw


class Walk(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Box(-9, 9, (2,)), gymnasium.spaces.Discrete(4)

    def __init__(self, game, picker):
        self.game, self.picker = game, picker

    def reset(self, *, seed=None, options=None):
        return np.array(self.game.look(self.picker)), {}

    def step(self, action):
        if action == 3:
            throw(self.game)
        echo(self.game, self.picker)
        return self.reset()[0], 0.0, False, False, {"game": self.game, "picker": self.picker}
