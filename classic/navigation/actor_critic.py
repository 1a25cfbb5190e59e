"""Temporal differences on place cells (Foster, Morris and Dayan 2000): an actor and a critic for
one goal, and coordinates that serve any goal."""

from typing import Annotated

import numpy as np
from einops import einsum
from pydantic import Field, PositiveFloat
from scipy.special import softmax

from classic.navigation.swimming import PlaceCells, compass, pointing, unit
from classic.predictive.chains import Discount
from cogmaps.modeling import Floats, Ints
from cogmaps.modeling.agents import Agent, Navigators
from envs.water_maze import PoolSpec

WAYS = compass(8)
SHARPNESS = 2.0  # of the softmax over actions, as in the paper
MOMENTUM = 3.0  # of the last heading, against 1 for the action; likewise
Share = Annotated[float, Field(ge=0, lt=1)]


class ActorCritic(Agent):
    """δ = r + γ C(p') - C(p) teaches both the critic C and the action that was taken."""

    def __init__(
        self, places: PlaceCells, discount: float, critic_rate: float, actor_rate: float
    ) -> None:
        self.places, self.discount = places, discount
        self.critic_rate, self.actor_rate = critic_rate, actor_rate
        self.critic, self.actor = places.synapses(), places.synapses(len(WAYS))
        self.taken = np.zeros(places.n_agents, int)

    def preferences(self, rows: Ints, cells: Floats) -> Floats:
        return np.asarray((self.actor[rows] @ cells[..., None])[..., 0])

    def way_of(self, rows: Ints, cells: Floats, rng: np.random.Generator) -> Floats:
        return WAYS[self.taken[rows]]

    def act(self, rows: Ints, observations: Floats, rng: np.random.Generator) -> Floats:
        cells = self.places(observations)
        drive = SHARPNESS * self.preferences(rows, cells)
        self.taken[rows] = (drive + rng.gumbel(size=drive.shape)).argmax(axis=1)
        return unit(MOMENTUM * pointing(observations[:, 2]) + self.way_of(rows, cells, rng))

    def learn(self, rows: Ints, before: Floats, rewards: Floats, after: Floats) -> None:
        self.reinforce(rows, self.places(before), rewards, self.places(after))

    def reinforce(self, rows: Ints, cells: Floats, rewards: Floats, later: Floats) -> Floats:
        future = self.discount * (rewards == 0)[:, None].astype(np.float32) * later
        error = rewards + einsum(self.critic[rows], future - cells, "agent i, agent i -> agent")
        change = error[:, None].astype(np.float32) * cells
        self.critic[rows] += self.critic_rate * change
        is_own = self.taken[rows] < len(WAYS)
        self.actor[rows[is_own], self.taken[rows[is_own]]] += self.actor_rate * change[is_own]
        return np.asarray(error)

    def values(self, points: Floats) -> Floats:
        return self.critic @ self.places(points).T

    def directions(self, points: Floats, rng: np.random.Generator) -> Floats:
        drive = SHARPNESS * (self.actor @ self.places(points).T).swapaxes(1, 2)
        return np.asarray(softmax(drive, axis=-1) @ WAYS)


class WithCoordinates(ActorCritic):
    """Two more cells learn x and y, so that their change over each step equals the self-motion. A
    ninth action swims toward the coordinates of the last platform, and δ teaches how much to use
    it. Finding nothing there erases that goal; the action is then a random one, and not taught."""

    def __init__(
        self,
        places: PlaceCells,
        discount: float,
        critic_rate: float,
        actor_rate: float,
        coordinate_rate: float,
        trace: float,
        reliance_rate: float,
        tolerance: float,
    ) -> None:
        super().__init__(places, discount, critic_rate, actor_rate)
        self.coordinate_rate, self.trace = coordinate_rate, trace
        self.reliance_rate, self.tolerance = reliance_rate, tolerance
        self.coordinates, self.traces = places.synapses(2), places.synapses()
        self.reliance = np.zeros(places.n_agents)
        self.goal = np.full((places.n_agents, 2), np.nan)

    def _at(self, rows: Ints | slice, cells: Floats) -> Floats:
        return np.asarray((self.coordinates[rows] @ cells[..., None])[..., 0])

    def begin(self, observations: Floats) -> None:
        self.traces[:] = 0

    def preferences(self, rows: Ints, cells: Floats) -> Floats:
        return np.column_stack([super().preferences(rows, cells), self.reliance[rows]])

    def way_of(self, rows: Ints, cells: Floats, rng: np.random.Generator) -> Floats:
        to_goal, taken = unit(self.goal[rows] - self._at(rows, cells)), self.taken[rows, None]
        to_goal = np.where(np.isnan(to_goal), rng.choice(WAYS, len(rows)), to_goal)
        return np.where(taken == len(WAYS), to_goal, WAYS[self.taken[rows] % len(WAYS)])

    def learn(self, rows: Ints, before: Floats, rewards: Floats, after: Floats) -> None:
        cells, later = self.places(before), self.places(after)
        error = self.reinforce(rows, cells, rewards, later)
        was_used = (self.taken[rows] == len(WAYS)) & np.isfinite(self.goal[rows, 0])
        self.reliance[rows] += self.reliance_rate * error * was_used

        traces = self.traces[rows] = self.trace * self.traces[rows] + cells
        here = self._at(rows, later)
        surplus = (here - self._at(rows, cells) - (after - before)[:, :2]).astype(np.float32)
        self.coordinates[rows] += self.coordinate_rate * surplus[..., None] * traces[:, None]
        self.goal[rows[np.hypot(*(self.goal[rows] - here).T) < self.tolerance]] = np.nan

    def rest(self, observations: Floats, rewards: Floats, rng: np.random.Generator) -> None:
        self.goal[:] = self._at(slice(None), self.places(observations))

    def directions(self, points: Floats, rng: np.random.Generator) -> Floats:
        cells = self.places(points).T
        own = (self.actor @ cells).swapaxes(1, 2)
        reliance = np.broadcast_to(self.reliance[:, None, None], (*own.shape[:2], 1))
        shares = softmax(SHARPNESS * np.concatenate([own, reliance], axis=-1), axis=-1)
        to_goal = unit(self.goal[:, None] - (self.coordinates @ cells).swapaxes(1, 2))
        return np.asarray(shares[..., :-1] @ WAYS + shares[..., -1:] * np.nan_to_num(to_goal))


class Foster(Navigators):
    def __init__(
        self,
        spec: PoolSpec,
        width: PositiveFloat,
        spacing: PositiveFloat,
        discount: Discount,
        critic_rate: PositiveFloat,
        actor_rate: PositiveFloat,
        coordinate_rate: PositiveFloat,
        trace: Share,
        reliance_rate: PositiveFloat,
        tolerance: PositiveFloat,
    ) -> None:
        shared = PlaceCells(spec, width, spacing), discount, critic_rate, actor_rate
        both = WithCoordinates(*shared, coordinate_rate, trace, reliance_rate, tolerance)
        super().__init__({"coordinates": both, "actor_critic": ActorCritic(*shared)})
