"""A PettingZoo environment whose game is a Java client of a server."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv


class DuelEnv(ParallelEnv):
    metadata = {"name": "duel_v0", "render_modes": []}
    render_mode = None
    possible_agents = ["first", "second"]

    def __init__(self, game: Any) -> None:
        self.game = game

    def observation_space(self, agent: str) -> spaces.Box:
        return spaces.Box(-np.inf, np.inf, (2,), np.float32)

    def action_space(self, agent: str) -> spaces.Discrete:
        return spaces.Discrete(3)

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Any, ...]:
        self.agents = list(self.possible_agents)
        return self._observations(), {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, Any]) -> tuple[Any, ...]:
        verdict = float(self.game.play(int(actions["first"]), int(actions["second"])))
        rewards, never = {"first": verdict, "second": -verdict}, dict.fromkeys(actions, False)
        return self._observations(), rewards, never, never, {agent: {} for agent in actions}

    def close(self) -> None:
        self.game.close()

    def _observations(self) -> dict[str, np.ndarray]:
        return {agent: np.array([self.game.rounds, self.game.lead], np.float32) for agent in self.agents}
