"""Worlds in which the agent chooses its moves. They follow the Gymnasium interface."""

import copy
from abc import abstractmethod
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray
from typing_extensions import Self

from envs.arenas.arena import Floats
from envs.base import World
from envs.batch import AnyBatch
from envs.errors import WorldError
from envs.graphs.walks import Ints

Bools = NDArray[np.bool_]
Array = NDArray[Any]
Options = dict[str, Any]
MAX_AGENTS = 5_000


class Animals(VectorEnv[Array, Array, Array]):
    """Many animals, each in its own copy of the task. An episode is a trial, and each reset begins
    the next one, unless `options` has its number as "trial". An animal that has finished waits,
    with no reward or flag, until it is reset: alone by "reset_mask", or with the others."""

    metadata: dict[str, Any] = {"autoreset_mode": AutoresetMode.DISABLED}  # noqa: RUF012

    def __init__(
        self, n: int, sees: gymnasium.Space[Any], does: gymnasium.Space[Any], max_steps: int
    ) -> None:
        self.num_envs, self.max_steps = n, max_steps
        self.single_observation_space, self.single_action_space = sees, does
        self.observation_space, self.action_space = batch_space(sees, n), batch_space(does, n)
        self.trial, self.steps = np.full(n, -1), np.zeros(n, int)
        self.ended = np.zeros(n, bool)

    @property
    def is_over(self) -> Bools:
        return self.ended | (self.steps >= self.max_steps)

    def reset(
        self, *, seed: int | None = None, options: Options | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """A seed also starts again from the first trial."""
        super().reset(seed=seed)
        options = options or {}
        rows = np.flatnonzero(options.get("reset_mask", np.ones(self.num_envs)))
        if seed is not None or (self.trial < 0).all():
            self.key = int(self.np_random.integers(2**63))
        self.trial[rows] = options.get("trial", self.trial[rows] + 1 if seed is None else 0)
        self.steps[rows], self.ended[rows] = 0, False
        self.begin(rows, options)
        return self.observations(), {}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if (self.trial < 0).any():
            raise gymnasium.error.ResetNeeded("call reset before step")
        actions, shape = np.asarray(actions), self.action_space.shape
        if actions.shape != shape or not np.isfinite(actions).all():
            raise ValueError(f"actions must be finite numbers in the shape {shape}")
        rows, rewards = np.flatnonzero(~self.is_over), np.zeros(self.num_envs)
        rewards[rows], self.ended[rows] = self.move(rows, actions[rows])
        self.steps[rows] += 1
        is_last = self.is_over & np.isin(np.arange(self.num_envs), rows)
        return self.observations(), rewards, is_last & self.ended, is_last & ~self.ended, {}

    @abstractmethod
    def begin(self, rows: Ints, options: Options) -> None: ...

    @abstractmethod
    def move(self, rows: Ints, actions: Array) -> tuple[Floats, Bools]:
        """The rewards, and whether the trial has come to its end."""

    @abstractmethod
    def observations(self) -> Array:
        """(animal, ...), of which the first two are x and y."""

    @abstractmethod
    def scores(self) -> dict[str, Floats]:
        """(animal,) measures of the trial so far."""

    def afterwards(self) -> Array:
        """What each animal observes where it is left to rest after a trial."""
        return self.observations()


class OneAnimal(gymnasium.Env[Array, Array]):
    def __init__(self, animals: Animals) -> None:
        self.animals = animals
        self.observation_space = animals.single_observation_space
        self.action_space = animals.single_action_space

    def reset(
        self, *, seed: int | None = None, options: Options | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        return self.animals.reset(seed=seed, options=options)[0][0], {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """At a trial's end, the info has its scores."""
        seen, reward, ended, timed_out, _ = self.animals.step(np.asarray(action)[None])
        scores = self.animals.scores() if self.animals.is_over[0] else {}
        info = {name: float(values[0]) for name, values in scores.items()}
        return seen[0], float(reward[0]), bool(ended[0]), bool(timed_out[0]), info


class ClosedLoop(World):
    """The batch is the animals of each group in turn, and an update is one trial of each."""

    groups: tuple[str, ...]
    group_size = 1
    key: int | None = (
        None  # it fixes what the task draws for each animal; or else a reset's seed does
    )
    tests: ClassVar[dict[str, Options]] = {}  # trials with no learning, after each one with it

    @property
    def n_agents(self) -> int:
        return self.group_size * len(self.groups)

    def set_group_size(self, group_size: int) -> None:
        if group_size > (most := MAX_AGENTS // len(self.groups)):
            raise WorldError(f"a group may have {most:,} agents here. Lower data.batch_size")
        self.group_size = group_size

    def single(self, rng: np.random.Generator) -> Self:
        world = copy.copy(self)
        world.key = int(rng.integers(2**63))
        return world

    def sample(self, n_walks: int, length: int, rng: np.random.Generator) -> AnyBatch:
        raise WorldError(f"{self.kind_in_words()} has no walks but those of an agent")

    @abstractmethod
    def animals(self, groups: Ints) -> Animals:
        """One for each entry, in the group of that number."""

    def vector_env(self, group_size: int | None = None) -> Animals:
        return self.animals(np.repeat(np.arange(len(self.groups)), group_size or self.group_size))

    def env(self, group: str | None = None) -> OneAnimal:
        """One animal, of the first group unless another is named."""
        if group is not None and group not in self.groups:
            raise WorldError(f"there is no group {group!r}. Choose from: {', '.join(self.groups)}")
        return OneAnimal(self.animals(np.array([self.groups.index(group or self.groups[0])])))
