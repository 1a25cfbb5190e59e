"""One visit stores a goal, as a snapshot of place cells in the synapses of goal cells (Burgess et
al. 1994; Burgess and O'Keefe 1996). With no signal from them, the agent searches."""

import math

import numpy as np
from einops import einsum
from pydantic import PositiveFloat

from classic.navigation.swimming import PlaceCells, compass, search, unit
from cogmaps.modeling import Floats, Ints
from cogmaps.modeling.agents import Agent, Navigators
from envs.water_maze import PoolSpec

EDGE = math.exp(-2)  # a field ends two s.d. from its centre, so it is four wide
PULL = 5.0  # of the goal cells on the next move, against 1 for the last heading


class GoalCell(Agent):
    """One cell, whose rate falls with distance from the goal. The agent has to try a step in each
    direction to find which way it rises."""

    def __init__(self, spec: PoolSpec, places: PlaceCells) -> None:
        self.spec, self.places, self.weights = spec, places, places.synapses()

    def rest(self, observations: Floats, rewards: Floats, rng: np.random.Generator) -> None:
        self.weights[:] = self.places(observations)

    def values(self, points: Floats) -> Floats:
        return self.weights @ self.places(points).T

    def _uphill(self, weights: Floats, points: Floats) -> Floats:
        """From (agent, cell) weights, at (agent or 1, point, xy)."""
        tries = compass(8)
        cells = self.places(points[..., None, :2] + self.spec.stride * tries)
        rates = (cells @ weights[:, None, :, None])[..., 0]
        return unit((rates - rates.min(axis=-1, keepdims=True)) @ tries)

    def directions(self, points: Floats, rng: np.random.Generator) -> Floats:
        return self._uphill(self.weights, points[None])

    def act(self, rows: Ints, observations: Floats, rng: np.random.Generator) -> Floats:
        way = self._uphill(self.weights[rows], observations[:, None])[:, 0]
        return search(observations, PULL * way, self.spec, rng)


class DirectionalGoalCells(Agent):
    """At the goal the agent looks each way in turn. Late in a theta cycle the active fields lie
    `ahead` of it, so each direction's cell stores a place displaced that way. Their population
    vector then points from the goal to the agent.

    Between them lies the subiculum, whose cells sum place cells within a `reach`. In the paper
    those sums are learned by competition; here they are wired.
    """

    def __init__(self, spec: PoolSpec, places: PlaceCells, ahead: float, reach: float) -> None:
        self.spec, self.places, self.ahead = spec, places, ahead
        self.weights = places.synapses(4)
        apart = np.linalg.norm(places.centres[:, None] - places.centres, axis=-1)
        self.to_subiculum = np.maximum(1 - apart / reach, 0) if reach else np.float32(apart == 0)

    def _subiculum(self, points: Floats) -> Floats:
        return unit(self.places(points) @ self.to_subiculum)

    def rest(self, observations: Floats, rewards: Floats, rng: np.random.Generator) -> None:
        self.weights[:] = self._subiculum(observations[:, None, :2] + self.ahead * compass(4))

    def _rates(self, points: Floats) -> Floats:
        pattern = "agent way cell, point cell -> agent point way"
        return np.asarray(einsum(self.weights, self._subiculum(points), pattern))

    def values(self, points: Floats) -> Floats:
        return np.asarray(self._rates(points).sum(axis=-1))

    def directions(self, points: Floats, rng: np.random.Generator) -> Floats:
        return -unit(self._rates(points) @ compass(4))

    def act(self, rows: Ints, observations: Floats, rng: np.random.Generator) -> Floats:
        pattern = "agent way cell, agent cell -> agent way"
        rates = einsum(self.weights[rows], self._subiculum(observations), pattern)
        return search(observations, -PULL * unit(rates @ compass(4)), self.spec, rng)


class GoalCells(Navigators):
    def __init__(
        self,
        spec: PoolSpec,
        field_width: PositiveFloat,
        spacing: PositiveFloat,
        ahead: PositiveFloat,
        subicular_reach: PositiveFloat,
    ) -> None:
        places = PlaceCells(spec, field_width / 4, spacing, EDGE)
        super().__init__(
            {
                "directional": DirectionalGoalCells(spec, places, ahead, subicular_reach),
                "no_subiculum": DirectionalGoalCells(spec, places, ahead, 0),
                "hebbian": GoalCell(spec, places),
            }
        )
