"""Kauri as a PettingZoo environment. It needs the extra: `pip install kauri-solver[pettingzoo]`."""

from __future__ import annotations

from typing import Any, ClassVar, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils import wrappers

from . import Position

__all__ = ["MAX_PLIES", "KauriEnv", "env", "raw_env"]

MAX_PLIES = 600
"""A game this long counts as endless: it is truncated, and the stores stand."""

Agent = Literal["south", "north"]
Observation = dict[str, NDArray[np.int8]]

_PITS: dict[Agent, str] = {"south": "abcdef", "north": "ABCDEF"}


class KauriEnv(AECEnv[Agent, Observation, "int | None"]):
    """The agents are "south" and "north", and an action is one of the agent's own pits, 0 to 5.

    An observation is the agent's view, of shape (13, 2): its six pits and the opponent's as (seeds, cowries), then its
    store and the opponent's. A pass is automatic, so an agent may have several turns in a row. The game ends at 31
    seeds or with the tie-break: 1 for the winner, and -1 for the loser. After `max_plies` it is truncated, and scored
    by the stores; 0 if they are level.
    """

    metadata: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "name": "kauri_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
        "render_fps": 1,
    }

    def __init__(self, render_mode: str | None = None, max_plies: int = MAX_PLIES) -> None:
        if render_mode is not None and render_mode not in self.metadata["render_modes"]:
            raise ValueError(f'render_mode must be "ansi", "human" or None, not {render_mode!r}')
        if max_plies < 1:
            raise ValueError(f"max_plies must be at least 1, not {max_plies}")
        self.render_mode = render_mode
        self.max_plies = max_plies
        self.possible_agents = list(_PITS)
        self.position = Position()
        """The position now, which a `Solver` or `Tables` takes as it is."""
        self._plies = 0
        self.action_spaces: dict[Agent, spaces.Space[Any]] = {agent: spaces.Discrete(6) for agent in _PITS}
        self.observation_spaces: dict[Agent, spaces.Space[Any]] = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 60, (13, 2), np.int8), action_mask=spaces.Box(0, 1, (6,), np.int8)
            )
            for agent in _PITS
        }

    def observation_space(self, agent: Agent) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: Agent) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Starts a game: from `options["position"]` if that is given. The game has no chance, so `seed` is unused."""
        position = Position((options or {}).get("position", "start"))
        if position.winner is not None:
            raise ValueError(f"the game is already decided in {position}")
        self.position, self._plies = position, 0
        self.agents = list(_PITS)
        self.agent_selection = position.to_move
        self.rewards = dict.fromkeys(_PITS, 0.0)
        self._cumulative_rewards = dict.fromkeys(_PITS, 0.0)
        self.terminations = dict.fromkeys(_PITS, False)
        self.truncations = dict.fromkeys(_PITS, False)
        self.infos = {agent: {} for agent in _PITS}

    def observe(self, agent: Agent) -> Observation:
        stores = self.position.stores[:: 1 if agent == "south" else -1]
        legal = self.position.moves() if self.position.winner is None else []
        return {
            "observation": np.vstack([self.position.board(agent), stores]).astype(np.int8),
            "action_mask": np.array([pit in legal for pit in _PITS[agent]], np.int8),
        }

    def step(self, action: int | None) -> None:
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        if action is None or not 0 <= action < 6:
            raise ValueError(f"an action is a pit from 0 to 5, not {action!r}")
        position = self.position = self.position.play(_PITS[mover][action])
        self._plies += 1
        self.agent_selection = position.to_move
        if position.winner is not None:
            self.terminations = dict.fromkeys(_PITS, True)
            self.rewards = {agent: 1.0 if agent == position.winner else -1.0 for agent in _PITS}
        elif self._plies >= self.max_plies:
            self.truncations = dict.fromkeys(_PITS, True)
            ahead = float(np.sign(position.lead))
            self.rewards = {agent: ahead if agent == position.to_move else -ahead for agent in _PITS}
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """The position's notation: printed in the mode "human", and returned otherwise."""
        if self.render_mode != "human":
            return str(self.position)
        print(self.position)
        return None

    def close(self) -> None:
        """There is nothing to release."""


raw_env = KauriEnv


def env(render_mode: str | None = None, max_plies: int = MAX_PLIES) -> AECEnv[Agent, Observation, int | None]:
    """A `KauriEnv` with the wrappers of PettingZoo's classic games: an illegal move ends the game, with -1."""
    game = wrappers.TerminateIllegalWrapper(KauriEnv(render_mode, max_plies), illegal_reward=-1)
    return wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(game))
