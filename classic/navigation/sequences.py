"""Routes stored in the recurrent synapses of place cells (Blum and Abbott 1996)."""

import math

import numpy as np
from pydantic import PositiveFloat

from classic.navigation.swimming import PlaceCells, search
from cogmaps.modeling import Floats, Ints
from cogmaps.modeling.agents import Agent, Navigators
from envs.water_maze import PoolSpec

FORGOTTEN = 5  # times the recency: older steps count for under 1%, and are left out
# The first is the model. It is the sum of the next two, of which only one depends on order.
ORDERS = {
    "asymmetric": (1.0, 0.0),
    "symmetric": (0.5, 0.5),
    "order_alone": (0.5, -0.5),
    "order_reversed": (-0.5, 0.5),
}


class Shifted(Agent):
    """A synapse grows when its source fires before its target, within a `window`, and the more so
    the later that is before the goal. Place cells then also fire for where the agent went next, so
    the position that they encode is shifted, and the agent swims along the shift.

    `orders` weighs that order of firing and the opposite one.
    """

    def __init__(
        self,
        spec: PoolSpec,
        places: PlaceCells,
        window: float,
        recency: float,
        rate: float,
        pull: float,
        orders: tuple[float, float],
    ) -> None:
        self.spec, self.places, self.orders = spec, places, orders
        self.window, self.recency, self.rate, self.pull = window, recency, rate, pull
        self.weights = places.synapses(places.n)  # (agent, target, source)
        # Decoding is linear, so the weights act through these sums of theirs: Σ W (x, y, 1).
        self.moments = places.synapses(3)
        self.centres = np.column_stack([places.centres, np.ones(places.n, np.float32)])
        self.route: list[Floats] = []

    def begin(self, observations: Floats) -> None:
        self.route = [observations[:, :2]]

    def learn(self, rows: Ints, before: Floats, rewards: Floats, after: Floats) -> None:
        self.route.append(np.full_like(self.route[0], np.nan))
        self.route[-1][rows] = after[:, :2]

    def rest(self, observations: Floats, rewards: Floats, rng: np.random.Generator) -> None:
        routes, dt = np.stack(self.route, axis=1), self.spec.dt
        for agent in np.flatnonzero(rewards):
            route = routes[agent, np.isfinite(routes[agent, :, 0])]
            cells = self.places(route[-min(math.ceil(FORGOTTEN * self.recency / dt), 2000) :])
            ago = dt * np.arange(len(cells), dtype=np.float32)[::-1, None]
            lag = ago.T - ago  # (later, earlier)
            pairing = (lag > 0) * np.exp(-abs(lag) / self.window - ago / self.recency)
            grown = cells.T @ (pairing @ cells) * (self.rate * dt**2)
            self.weights[agent] += self.orders[0] * grown + self.orders[1] * grown.T
        self.moments[:], self.route = self.centres.T @ self.weights, []

    def _shift(self, moments: Floats, cells: Floats) -> Floats:
        """To first order in W, of the centre of mass of r = f + Wf from that of f. `cells` are
        (agent or 1, point, cell)."""
        plain, added = cells @ self.centres, cells @ moments.swapaxes(1, 2)
        centre = plain[..., :2] / plain[..., 2:]
        return np.asarray((added[..., :2] - centre * added[..., 2:]) / plain[..., 2:])

    def directions(self, points: Floats, rng: np.random.Generator) -> Floats:
        return self._shift(self.moments, self.places(points)[None])

    def act(self, rows: Ints, observations: Floats, rng: np.random.Generator) -> Floats:
        shift = self._shift(self.moments[rows], self.places(observations)[:, None])[:, 0]
        return search(observations, self.pull * shift, self.spec, rng)


class BlumAbbott(Navigators):
    def __init__(
        self,
        spec: PoolSpec,
        width: PositiveFloat,
        spacing: PositiveFloat,
        window: PositiveFloat,
        recency: PositiveFloat,
        rate: PositiveFloat,
        pull: PositiveFloat,
    ) -> None:
        shared = spec, PlaceCells(spec, width, spacing), window, recency, rate, pull
        super().__init__({name: Shifted(*shared, orders) for name, orders in ORDERS.items()})
