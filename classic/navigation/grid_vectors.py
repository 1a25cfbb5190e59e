"""The vector to a goal, from the grid codes of here and there (Bush et al. 2015).

Each module's phase along each of two axes at 60° repeats with its scale. Together they repeat only
over a far longer distance. Cells that share a phase along one axis are pooled.
"""

import math
from abc import abstractmethod
from typing import Annotated, NamedTuple

import numpy as np
from einops import rearrange
from pydantic import Field, PositiveFloat

from classic.navigation.swimming import pointing, search
from cogmaps.modeling import Floats, Ints, SettingError
from cogmaps.modeling.agents import Agent, Navigators
from envs.water_maze import PoolSpec

AXES = pointing(np.array([0, np.pi / 3]))  # (axis, xy)
N_PHASES = 20
MAX_TICKS = 100_000  # along an axis
RECOGNISED = 0.9  # the share of its drive at the goal at which the goal's place cell fires


class Wired(NamedTuple):
    """It follows from the settings, so it is not saved."""

    weights: np.ndarray
    distances: Floats


class GridNavigator(Agent):
    """It stores the spikes of one moment at the goal, and decodes the vector anew at each step.
    Its `directions` are whole vectors to the goal."""

    def __init__(self, spec: PoolSpec, scales: Floats, spikes: float, resolution: float) -> None:
        self.spec, self.scales, self.spikes, self.resolution = spec, scales, spikes, resolution
        self.largest_scale, arena = float(scales.max()), spec.arena
        corners = np.stack(np.meshgrid(*zip(arena.low, arena.high, strict=True)), axis=-1)
        along = corners @ np.linalg.inv(AXES)
        self.first, self.extent = float(along.min()), float(np.ptp(along))
        if self.extent / resolution > MAX_TICKS:
            raise SettingError(f"an axis may have {MAX_TICKS:,} steps. Raise model.resolution")
        self.stored = np.zeros((spec.n_agents, 2, len(scales) * N_PHASES), np.float32)

    def tuning(self, along: Floats) -> Floats:
        """(..., cell) rates from 0 to 1, at these distances along an axis."""
        cycles = along[..., None, None] / self.scales[:, None] - np.arange(N_PHASES) / N_PHASES
        rates = rearrange(1 + np.cos(2 * np.pi * cycles), "... module phase -> ... (module phase)")
        return np.asarray(rates / 2, np.float32)

    def fire(self, points: Floats, rng: np.random.Generator) -> Floats:
        """(..., axis, cell) Poisson counts."""
        rates = self.spikes * self.tuning(points[..., :2] @ np.linalg.inv(AXES))
        return rng.poisson(rates).astype(np.float32)

    @abstractmethod
    def offsets(self, here: Floats, there: Floats) -> Floats:
        """(...,) along an axis, from two (..., cell) codes. NaN if it finds none."""

    def rest(self, observations: Floats, rewards: Floats, rng: np.random.Generator) -> None:
        self.stored[:] = self.fire(observations, rng)

    def _vectors(self, rows: Ints, points: Floats, rng: np.random.Generator) -> Floats:
        vectors, knows = np.full((len(rows), 2), np.nan), self.stored[rows].any(axis=(1, 2))
        vectors[knows] = (
            self.offsets(self.fire(points[knows], rng), self.stored[rows[knows]]) @ AXES
        )
        return vectors

    def directions(self, points: Floats, rng: np.random.Generator) -> Floats:
        rows = np.arange(len(self.stored))
        each = [self._vectors(rows, np.tile(point, (len(rows), 1)), rng) for point in points]
        return np.stack(each, axis=1)

    def act(self, rows: Ints, observations: Floats, rng: np.random.Generator) -> Floats:
        moves = self._vectors(rows, observations, rng) / self.spec.stride
        return np.where(np.isfinite(moves), moves, search(observations, 0, self.spec, rng))


class DistanceCells(GridNavigator):
    """A row of cells lies along each axis. Each hears every grid cell in proportion to that cell's
    rate at its own place, and only the most excited fires. The readout's weights rise along the
    row."""

    def __init__(self, spec: PoolSpec, scales: Floats, spikes: float, resolution: float) -> None:
        super().__init__(spec, scales, spikes, resolution)
        readout = self.first + np.arange(0, self.extent + resolution, resolution)
        self.wiring = Wired(self.tuning(readout).T, readout)

    def offsets(self, here: Floats, there: Floats) -> Floats:
        weights, readout = self.wiring
        codes = np.stack([here, there])
        start, goal = readout[(codes.reshape(-1, len(weights)) @ weights).argmax(axis=-1)].reshape(
            codes.shape[:-1]
        )
        return np.asarray(goal - start)


class LookAhead(GridNavigator):
    """The code is swept along each axis, both ways at once, as if the agent ran there. The time
    until the goal's place cell fires, and peaks, is the distance."""

    def __init__(self, spec: PoolSpec, scales: Floats, spikes: float, resolution: float) -> None:
        super().__init__(spec, scales, spikes, resolution)
        n = math.ceil(self.extent / resolution)
        swept = resolution * np.arange(-n, n + 1)
        turns = np.exp(2j * np.pi * swept / scales[:, None]).astype(np.complex64)
        self.wiring = Wired(turns, swept)

    def offsets(self, here: Floats, there: Floats) -> Floats:
        turns, swept = self.wiring
        # With cosine tuning, a module's drive on the goal's cell is that of their phases' gap.
        preferred = np.exp(2j * np.pi * np.arange(N_PHASES) / N_PHASES)
        start, goal = (
            np.angle(x.reshape(-1, len(self.scales), N_PHASES) @ preferred) for x in (here, there)
        )
        drive = (np.exp(1j * (start - goal)).astype(np.complex64) @ turns).real / len(self.scales)
        inner = drive[:, 1:-1]
        is_peak = (inner > RECOGNISED) & (inner >= drive[:, 2:]) & (inner >= drive[:, :-2])
        first = np.where(is_peak, abs(swept[1:-1]), np.inf).argmin(axis=1)
        return np.where(is_peak.any(axis=1), swept[1 + first], np.nan).reshape(here.shape[:-1])


class GridVectors(Navigators):
    def __init__(
        self,
        spec: PoolSpec,
        n_modules: Annotated[int, Field(ge=1, le=30)],
        smallest_scale: PositiveFloat,
        scale_ratio: Annotated[float, Field(ge=1, le=10)],
        spikes: Annotated[float, Field(gt=0, le=1e6)],
        resolution: PositiveFloat,
    ) -> None:
        scales = smallest_scale * scale_ratio ** np.arange(n_modules)
        super().__init__(
            {
                "distance_cells": DistanceCells(spec, scales, spikes, resolution),
                "look_ahead": LookAhead(spec, scales, spikes, resolution),
                "one_module": LookAhead(spec, scales[-1:], spikes, resolution),
            }
        )
