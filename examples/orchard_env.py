"""A PettingZoo environment whose state lives in Java. Import it once the JVM has started."""

from __future__ import annotations

from typing import Any

import jpype
import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

Orchard = jpype.JClass("orchard.Orchard")


class OrchardEnv(ParallelEnv):
    metadata = {"name": "orchard_v0", "render_modes": []}
    render_mode = None

    def __init__(self, pickers: int = 2, turns: int = 25) -> None:
        self.orchard = Orchard(pickers)
        # Python and Java hold the same pickers, and a copy has to keep it so.
        self.pickers = {str(picker.name): picker for picker in self.orchard.pickers}
        self.steps = list(Orchard.Step.values())
        self.possible_agents = list(self.pickers)
        self.turns = turns

    def observation_space(self, agent: str) -> spaces.Box:
        return spaces.Box(-int(Orchard.SIZE), int(Orchard.SIZE), (2,), np.float32)

    def action_space(self, agent: str) -> spaces.Discrete:
        return spaces.Discrete(len(self.steps))

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Any, ...]:
        if seed is not None:
            self.orchard.seed(seed)
        self.orchard.reset()
        self.agents, self.turns_left = list(self.possible_agents), self.turns
        return self._observations(), {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, Any]) -> tuple[Any, ...]:
        rewards = {
            agent: float(self.orchard.walk(self.pickers[agent], self.steps[int(action)]))
            for agent, action in actions.items()
        }
        self.turns_left -= 1
        if not self.turns_left:
            self.agents = []
        ended, timed_out = dict.fromkeys(actions, False), dict.fromkeys(actions, not self.turns_left)
        infos = {agent: {"picker": self.pickers[agent]} for agent in actions}
        return self._observations(), rewards, ended, timed_out, infos

    def _observations(self) -> dict[str, np.ndarray]:
        return {agent: np.array(self.orchard.look(picker)) for agent, picker in self.pickers.items()}
