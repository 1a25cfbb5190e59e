"""Agents that choose their own moves, and how they are taken through a trial."""

import copy
import io
import itertools
import pickle
from abc import ABC, abstractmethod
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch

from cogmaps.modeling.contract import Floats, Ints, Metrics, Model, SettingError, State, Step
from cogmaps.modeling.stored import can_be_packed, packed, unpacked
from cogmaps.runtime import Stream, generator
from envs.base import World
from envs.navigation.closed_loop import Animals, Array, ClosedLoop, Options
from envs.schedule import Schedule

N_KEPT = 10  # agents of each group whose paths are stored
HAS_STATE = (torch.nn.Module, torch.optim.Optimizer)


class Agent(ABC):
    """Many agents of one kind, each with its own weights. `rows` are the ones still in the trial,
    and the other arguments have an entry for each of those.

    Its `saved_state` is stored with the run. An attribute that is left out of it must not change.
    """

    def begin(self, observations: Array) -> None:  # noqa: B027
        """A trial starts, for all."""

    @abstractmethod
    def act(self, rows: Ints, observations: Array, rng: np.random.Generator) -> Array: ...

    def learn(self, rows: Ints, before: Array, rewards: Floats, after: Array) -> None:  # noqa: B027
        """After each step of a trial in training."""

    def rest(self, observations: Array, rewards: Floats, rng: np.random.Generator) -> None:  # noqa: B027
        """After such a trial, for all, with each one's total reward."""

    def directions(self, points: Floats, rng: np.random.Generator) -> Floats | None:
        """(agent, point, xy): the way that each would go from each point, if that is defined."""
        return None

    def values(self, points: Floats) -> Floats | None:
        """(agent, point), if it has a map of value."""
        return None

    def saved_state(self) -> dict[str, Any]:
        """What it has learned, by the name of the attribute that holds it. Values may be arrays,
        tensors, numbers, plain containers of those, or torch's modules and optimisers. By default
        it is every such attribute. Extend this and `restore_state` to save any other kind."""
        return {k: x for k, x in vars(self).items() if isinstance(x, HAS_STATE) or can_be_packed(x)}

    def restore_state(self, state: dict[str, Any]) -> None:
        """Take back a `saved_state`, in which each module or optimiser is its `state_dict`."""
        for key, stored in state.items():
            if isinstance(own := vars(self).get(key), HAS_STATE):
                own.load_state_dict(stored)
            else:
                setattr(self, key, stored)


class Trial(NamedTuple):
    scores: dict[str, Floats]  # (agent,)
    places: Floats  # (1 + step, agent, xy), NaN after an agent's own end
    rewards: Floats


def run_trial(
    agent: Agent, animals: Animals, options: Options, rng: np.random.Generator, learning: bool
) -> Trial:
    """Without `learning`, the agent is left as it was."""
    agent = agent if learning else copy.deepcopy(agent)
    options = options | {"test": not learning}
    seen = animals.reset(seed=int(rng.integers(2**63)), options=options)[0]
    agent.begin(seen)
    actions = np.zeros(animals.action_space.shape or (), animals.action_space.dtype)
    places, total = [seen[:, :2].astype(np.float32)], np.zeros(animals.num_envs)
    while len(rows := np.flatnonzero(~animals.is_over)):
        before = seen[rows]
        actions[rows] = agent.act(rows, before, rng)
        seen, rewards = animals.step(actions)[:2]
        total += rewards
        if learning:
            agent.learn(rows, before, rewards[rows], seen[rows])
        places.append(np.full_like(places[0], np.nan))
        places[-1][rows] = seen[rows, :2]
    if learning:
        agent.rest(animals.afterwards(), total, rng)
    return Trial(animals.scores(), np.stack(places), total)


class NextTrial(NamedTuple):
    """Agents make their own experience, so their training data is only where and with what luck."""

    world: ClosedLoop
    rng: np.random.Generator

    def to(self, device: torch.device) -> "NextTrial":
        return self


class Navigators(Model):
    """A model and its controls, as agents by name. Each meets the same starts and goals. They stay
    on the host, and an update is one trial."""

    world_kinds: ClassVar[tuple[str, ...]] = ("water_maze",)
    learns = "one_world"
    batch_words = "agents a group"
    test_words = "An update is a trial. Tests come after it, with frozen weights."

    def __init__(self, agents: dict[str, Agent]) -> None:
        super().__init__()
        self.agents = agents
        # For each name and trial: the scores, and some (step, xy) paths from each group.
        self.scores: dict[str, list[dict[str, Floats]]] = {name: [] for name in agents}
        self.paths: dict[str, list[list[list[Floats]]]] = {name: [] for name in agents}

    def training_data(
        self, world: World, schedule: Schedule, seed: int, rank: int = 0, start: int = 0
    ) -> Iterator[NextTrial]:
        assert isinstance(world, ClosedLoop)
        for step in itertools.count(start):
            yield NextTrial(world, generator(seed, Stream.UPDATE, rank, step, 0))

    def learning_step(self, batch: NextTrial, step: Step) -> tuple[Metrics, State]:
        return self.run_trial(batch.world, step.number, batch.rng), {}

    def run_trial(self, world: ClosedLoop, step: int, rng: np.random.Generator) -> Metrics:
        """The loss is the share of the first name's agents that went unrewarded."""
        terms: Metrics = {}
        animals = world.vector_env()
        kept = np.arange(world.n_agents).reshape(len(world.groups), -1)[:, :N_KEPT]
        for name, agent in self.agents.items():
            own, before = copy.deepcopy(rng), _unsaved(agent)
            trial = run_trial(agent, animals, {"trial": step}, own, learning=True)
            if lost := [key for key, x in _unsaved(agent).items() if x != before.get(key)]:
                raise SettingError(
                    f"the agent {name} changes its attribute {lost[0]}, which cannot be saved. "
                    "Keep what it learns in arrays, tensors or plain containers, or extend its "
                    "saved_state and restore_state"
                )
            for test, options in world.tests.items():
                tested = run_trial(agent, animals, options | {"trial": step}, own, learning=False)
                trial.scores.update({f"{test}_{k}": x for k, x in tested.scores.items()})
            self.scores[name].append(trial.scores)
            is_on = np.isfinite(trial.places[..., 0])
            self.paths[name].append(
                [[trial.places[is_on[:, k], k] for k in group] for group in kept]
            )
            terms.setdefault("loss", torch.tensor((trial.rewards <= 0).mean()))
            terms[f"{name}_steps"] = torch.tensor(is_on.sum(axis=0).mean() - 1)
        return terms

    def get_extra_state(self) -> Any:
        agents = {name: _packed_state(agent) for name, agent in self.agents.items()}
        return {"agents": agents, "diary": packed((self.scores, self.paths))}

    def set_extra_state(self, state: Any) -> None:
        if state["agents"].keys() != self.agents.keys():
            raise RuntimeError("the stored agents have other names")
        for name, agent in self.agents.items():
            agent.restore_state(unpacked(state["agents"][name]))
        self.scores, self.paths = unpacked(state["diary"])


def _packed_state(agent: Agent) -> dict[str, Any]:
    state = agent.saved_state()
    return {k: x.state_dict() if isinstance(x, HAS_STATE) else packed(x) for k, x in state.items()}


class _Fingerprinter(pickle.Pickler):
    """Its bytes are compared, and never read back. So code, such as a lambda, needs no name."""

    def persistent_id(self, value: Any) -> int | None:
        return id(value) if isinstance(value, type | FunctionType | ModuleType) else None


def _unsaved(agent: Agent) -> dict[str, bytes]:
    """A fingerprint of each attribute that a resumed run would lose any change to."""
    files = {key: io.BytesIO() for key in vars(agent).keys() - agent.saved_state().keys()}
    for key, file in files.items():
        _Fingerprinter(file).dump(vars(agent)[key])
    return {key: file.getvalue() for key, file in files.items()}
