"""Where an arena's paths come from: a simulated animal or a tracked one."""

import sys
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import shapely

from envs.arenas.arena import Arena, Floats
from envs.errors import WorldError


class Paths(NamedTuple):
    """The start, then each step. In a periodic arena they run on past its edges."""

    positions: Floats  # (walk, 1 + time, xy)
    headings: Floats  # (walk, 1 + time)


class PathSource(ABC):
    dt: float  # seconds a step
    mean_step: float
    longest = sys.maxsize  # steps that a walk can have

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def draw(self, n_walks: int, length: int, rng: np.random.Generator) -> Paths: ...

    def session(self, n_walks: int, length: int, rng: np.random.Generator) -> Paths:
        """At most `n_walks`, none of which shares a step with another."""
        return self.draw(n_walks, length, rng)


class Shuttling(PathSource):
    """To and fro along x through the middle of an arena, at the pace of another source."""

    def __init__(self, arena: Arena, like: PathSource) -> None:
        self.arena, self.dt, self.mean_step = arena, like.dt, like.mean_step
        y = arena.low[1] + arena.size[1] / 2
        ends = arena.low[0] + arena.size[0] * np.array([0.01, 0.99])
        if not arena.open_floor.covers(shapely.LineString([(x, y) for x in ends])):
            raise WorldError("a track needs open floor all across the middle of the arena")

    def describe(self) -> str:
        return f"runs along a track, {self.mean_step:.3g} a step"

    def draw(self, n_walks: int, length: int, rng: np.random.Generator) -> Paths:
        (left, bottom), (width, height) = self.arena.low, self.arena.size
        run = rng.uniform(0, 2 * width, (n_walks, 1)) + self.mean_step * np.arange(1 + length)
        past = run % (2 * width) - width  # the far end
        x = left + width - abs(past)
        positions = np.stack([x, np.full_like(x, bottom + height / 2)], axis=-1)
        return Paths(positions, np.where(past > 0, np.pi, 0))
