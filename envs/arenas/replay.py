"""A tracked path as the source of an arena's moves."""

import copy
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from scipy.optimize import brentq
from scipy.spatial import ConvexHull

from envs.arenas.arena import Arena, Floats
from envs.arenas.paths import Paths, PathSource
from envs.errors import WorldError

MAX_STEPS = 5_000_000


class Stretch(NamedTuple):
    """Tracking with no gap too long to bridge."""

    time: Floats
    positions: Floats  # (time, xy)


class Replay(PathSource):
    """The path is read at equal times, so a short gap is crossed at the animal's own pace. No walk
    spans a long one.

    With `speed`, the clock runs faster or slower so that the mean speed is that one. With `fit`,
    the path is centred on the arena and scaled to fill it, by one factor for both axes.
    """

    def __init__(
        self, arena: Arena, stretches: list[Stretch], dt: float, speed: float | None, fit: bool
    ) -> None:
        self.scale = 1.0
        if fit:
            self.scale, shift = _fitted(np.concatenate([xy for _, xy in stretches]), arena)
            stretches = [Stretch(time, self.scale * xy + shift) for time, xy in stretches]
        _check_inside(stretches, arena)
        self.dt = dt
        self.interval = dt if speed is None else _interval(stretches, speed * dt)
        pieces = _resampled(stretches, self.interval)
        self.mean_step = _mean_step(pieces)
        if not self.mean_step:
            raise WorldError(f"the animal never moves in {self.interval:g} s. Check the columns")
        self.positions = np.concatenate(pieces)
        self.headings = np.concatenate(list(map(headings_along, pieces)))
        self.steps_left = np.concatenate([np.arange(len(piece))[::-1] for piece in pieces])
        self.longest = int(self.steps_left.max())
        # Enough to know a track again, whatever its unit of length or its rounding.
        self.origin = sum(len(time) for time, _ in stretches), round(np.ptp(stretches[0].time))

    def describe(self) -> str:
        return (
            f"a tracked path scaled by {self.scale:.3g} and read every {self.interval:.3g} s, "
            f"{self.mean_step:.3g} a step"
        )

    def part(self, start: float, stop: float) -> "Replay":
        """The path between these shares of its length."""
        part, n = copy.copy(self), len(self.positions)
        kept = slice(round(start * n), round(stop * n))
        part.positions, part.headings = self.positions[kept], self.headings[kept]
        part.steps_left = np.minimum(self.steps_left[kept], np.arange(len(part.headings))[::-1])
        part.longest = int(part.steps_left.max(initial=0))
        return part

    def unseen(self, trained_on: Mapping[object, float]) -> "Replay":
        return self.part(trained_on.get(self.origin, 0), 1)

    def draw(self, n_walks: int, length: int, rng: np.random.Generator) -> Paths:
        return self._from(rng.choice(self._starts(length), n_walks), length)

    def session(self, n_walks: int, length: int, rng: np.random.Generator) -> Paths:
        starts = self._starts(length)
        return self._from(starts[self.steps_left[starts] % length == 0][:n_walks], length)

    def _starts(self, length: int) -> np.ndarray:
        if self.longest < length:
            raise WorldError(
                f"a walk of {length} steps is needed, and the longest unbroken stretch of this "
                f"part of the track has {self.longest}. Give a longer track, or shorter walks"
            )
        return np.flatnonzero(self.steps_left >= length)

    def _from(self, starts: np.ndarray, length: int) -> Paths:
        steps = starts[:, None] + np.arange(1 + length)
        return Paths(self.positions[steps], self.headings[steps])


def _fitted(xy: Floats, arena: Arena) -> tuple[float, Floats]:
    """The largest scale that keeps the path within the arena's hull, their centroids together."""
    own, room = shapely.LineString(xy).convex_hull, arena.floor.convex_hull
    if not own.length:
        raise WorldError("the animal never moves. Check the columns")
    middle, centre = (shapely.get_coordinates(hull.centroid)[0] for hull in (own, room))
    sides = ConvexHull(shapely.get_coordinates(room) - centre).equations  # normal, -distance
    reach = (shapely.get_coordinates(own) - middle) @ sides[:, :2].T / -sides[:, 2]
    scale = 0.999 / float(reach.max())
    return scale, centre - scale * middle


def _check_inside(stretches: list[Stretch], arena: Arena) -> None:
    time, xy = map(np.concatenate, zip(*stretches, strict=True))
    outside = ~shapely.intersects_xy(arena.floor.buffer(arena.clearance), *xy.T)
    if outside.any():
        first = outside.argmax()
        raise WorldError(
            f"the track leaves its arena, {arena.describe()}: {outside.sum():,} of {len(xy):,} "
            f"positions are outside, the first at {time[first]:g} s, at ({xy[first, 0]:.4g}, "
            f"{xy[first, 1]:.4g}). Check world.outline, world.size and world.fit"
        )
    lines = (shapely.LineString(xy) for _, xy in stretches if len(xy) > 1)
    if not arena.inner_walls.is_empty and any(map(arena.inner_walls.crosses, lines)):
        raise WorldError("the track passes through an inner wall. Check world.walls and world.fit")


def _resampled(stretches: list[Stretch], interval: float) -> list[Floats]:
    if sum(np.ptp(time) for time, _ in stretches) / interval > MAX_STEPS:
        raise WorldError(f"the track is over the limit of {MAX_STEPS:,} steps. Raise world.dt")
    return [
        np.column_stack(
            [np.interp(np.arange(time[0], time[-1] + 1e-9, interval), time, x) for x in xy.T]
        )
        for time, xy in stretches
    ]


def _mean_step(pieces: list[Floats]) -> float:
    steps = np.concatenate([np.linalg.norm(np.diff(xy, axis=0), axis=1) for xy in pieces])
    return float(steps.mean()) if len(steps) else 0.0


def _interval(stretches: list[Stretch], step: float) -> float:
    """The seconds of tracking in which the animal gets `step` from where it was, on average."""

    def excess(interval: float) -> float:
        return _mean_step(_resampled(stretches, interval)) - step

    # No chord is longer than the path itself, so the answer lies above this.
    seconds = sum(np.ptp(time) for time, _ in stretches)
    path = sum(np.linalg.norm(np.diff(xy, axis=0), axis=1).sum() for _, xy in stretches)
    low = 0.5 * step * seconds / path if path else np.inf
    while low < seconds:
        if excess(low) <= 0 <= excess(2 * low):
            return float(brentq(excess, low, 2 * low, rtol=1e-4))
        low *= 2
    raise WorldError(f"the track has no steps as long as {step:.3g}. Lower world.speed or world.dt")


def headings_along(xy: Floats) -> Floats:
    """The direction of the move into each position, held while the animal stands."""
    dx, dy = np.diff(xy, axis=0, prepend=xy[:1]).T
    angles = pd.Series(np.arctan2(dy, dx)).where((dx != 0) | (dy != 0))
    return angles.ffill().bfill().fillna(0).to_numpy()
