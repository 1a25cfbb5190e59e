"""What the agents of the water maze share: place cells, and a way to search."""

import math

import numpy as np
from einops import rearrange

from cogmaps.modeling import Floats, SettingError
from envs.water_maze import PoolSpec

MAX_SIDE = 100  # place cells along the arena
MAX_WEIGHTS = 2 * 10**8  # of all agents together
WANDER = 1.0  # s.d. of a search's change of heading over a second, in radians


class PlaceCells:
    """Gaussian fields of s.d. `width`, a `spacing` apart. A rate is the amount by which the
    Gaussian exceeds `threshold`. Fields ignore inner walls."""

    def __init__(self, spec: PoolSpec, width: float, spacing: float, threshold: float = 0) -> None:
        arena, self.width, self.threshold = spec.arena, width, threshold
        if arena.size.max() / spacing > MAX_SIDE:
            raise SettingError(f"there would be over {MAX_SIDE} fields a side. Raise model.spacing")
        self.ticks = [
            np.linspace(low, high, 1 + math.ceil((high - low) / spacing - 1e-9), dtype=np.float32)
            for low, high in zip(arena.low, arena.high, strict=True)
        ]
        self.centres = np.stack(np.meshgrid(*self.ticks, indexing="ij"), axis=-1).reshape(-1, 2)
        self.n, self.n_agents = len(self.centres), spec.n_agents

    def __call__(self, observations: Floats) -> Floats:
        """(..., cell), from anything that starts with x and y."""
        xy = observations[..., :2, None].astype(np.float32)
        x, y = (
            np.exp(np.maximum(-0.5 * ((xy[..., k, :] - ticks) / self.width) ** 2, -30))
            for k, ticks in enumerate(self.ticks)
        )
        rates = rearrange(x[..., None] * y[..., None, :], "... x y -> ... (x y)")
        return np.asarray(np.maximum(rates - self.threshold, 0) if self.threshold else rates)

    def synapses(self, *targets: int) -> Floats:
        """Blank (agent, ..., cell) weights."""
        if self.n_agents * math.prod(targets) * self.n > MAX_WEIGHTS:
            raise SettingError(
                "there are too many weights. Lower data.batch_size, or raise model.spacing"
            )
        return np.zeros((self.n_agents, *targets, self.n), np.float32)


def pointing(angles: Floats) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def compass(n: int) -> Floats:
    """(direction, xy), evenly round the circle."""
    return pointing(2 * np.pi * np.arange(n) / n)


def unit(vectors: Floats) -> Floats:
    """Zero stays zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))


def search(
    observations: Floats, pull: Floats | float, spec: PoolSpec, rng: np.random.Generator
) -> Floats:
    """A full step along the last heading, which drifts, plus `pull`."""
    drift = rng.normal(0, WANDER * math.sqrt(spec.dt), len(observations))
    return unit(pointing(observations[:, 2] + drift) + pull)
