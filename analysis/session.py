"""Units and behaviour over time: what every analysis of cells starts from, model or animal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from analysis import signals
from analysis.behaviour.layout import Layout
from analysis.behaviour.tracking import Track, clean_track, count_spikes
from analysis.signals import Signal
from analysis.spatial.correlation import map_correlation
from analysis.spatial.corridors import DIRECTIONS, running_direction
from analysis.spatial.rate_maps import (
    DEFAULT_BINS,
    Counts,
    Floats,
    Ints,
    Space,
    arena_space,
    smoothing_widths,
    split_totals,
    to_rates,
)
from analysis.stats.nulls import Shift, shifted

LARGE_ARENA = 9.0  # seconds to cross it at the running pace: about 2 m for a rat
LARGE_ARENA_BINS = 64
BOTH_WAYS = 0.1  # of the time, at least, in each direction
SMOOTH_ALREADY = 0.75  # r between a given map and itself one bin along


@dataclass(frozen=True)
class Session:
    counts: Counts  # (time, unit)
    dwell: Floats  # (time,)
    space: Space
    signal: Signal | Literal["maps"] = "rates"  # for maps alone, each sample is one bin
    names: Sequence[str] | None = None  # of the units
    heading: Floats | None = None  # (time,) radians anticlockwise from +x; NaN where unknown
    speed: Floats | None = None  # (time,)
    objects: Floats | None = None  # (time, xy) where an object stood; NaN while there was none
    symbols: Ints | None = None  # (time,) what was seen, where places can look alike
    positions: Floats | None = None  # (time, xy) where known better than by the bin
    direction: Ints | None = None  # (time,) 0 outward and 1 back, in corridors run both ways

    @property
    def n_units(self) -> int:
        return int(self.counts.shape[1])

    @cached_property
    def activity(self) -> Floats:
        """(time, unit): the rate in hertz for spikes, and otherwise the signal itself."""
        counts: Any = self.counts
        rates: Floats = (counts.toarray() if sparse.issparse(counts) else counts) / self.dwell[
            :, None
        ]
        return rates

    @property
    def is_noisy(self) -> bool:
        """Such units are judged by their shuffles. A model's smooth unit would beat any."""
        return self.signal in ("spikes", "calcium")

    @property
    def occupancy(self) -> Floats:
        return np.bincount(self.space.index, self.dwell, len(self.space.positions)).astype(float)

    @property
    def coverage(self) -> float:
        """The share of places that were visited."""
        visited, floor = self.occupancy > 0, self.space.floor
        return float(np.mean(visited if floor is None else visited[floor]))

    @cached_property
    def _half(self) -> Ints:
        if self.signal == "maps":  # they have no time, so the halves are a chequerboard's
            return np.add(*np.divmod(self.space.index, self.space.picture.shape[1])) % 2
        middles = np.cumsum(self.dwell) - self.dwell / 2
        return np.where(middles > (0.5 + 1e-7) * self.dwell.sum(), 1, 0)  # not as rounding falls

    def halves(self, shift: Shift = 0) -> list[tuple[Floats, Floats]]:
        """The totals of the first and second half, with behaviour moved round by `shift`."""
        index, half = shifted(self.space.index, shift), shifted(self._half, shift)
        return split_totals(self.counts, self.dwell, index, half, len(self.space.positions), 2)

    def rates(self) -> Floats:
        """(unit, place)."""
        halves = self.halves()
        return to_rates(*whole(halves), self.space, smoothing_widths(halves, self.space))

    def maps(self) -> Floats:
        """(unit, y, x), y ascending."""
        return self.space.to_maps(self.rates())

    def by_direction(self) -> dict[str, "Session"]:
        """The outward runs and the runs back, on the same bins. Empty on an open floor."""
        if self.direction is None:
            return {}
        rows = {name: np.flatnonzero(self.direction == k) for k, name in enumerate(DIRECTIONS)}
        spaces = {k: replace(self.space, index=self.space.index[own]) for k, own in rows.items()}
        return {
            name: Session(self.counts[own], self.dwell[own], spaces[name], self.signal, self.names)
            for name, own in rows.items()
        }


def whole(halves: Sequence[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    (early, early_dwell), (late, late_dwell) = halves
    return early + late, early_dwell + late_dwell


def arena_session(
    time: ArrayLike,
    positions: ArrayLike,
    *,
    spikes: Sequence[ArrayLike] | None = None,
    activity: ArrayLike | None = None,
    activity_time: ArrayLike | None = None,
    signal: Signal | None = None,
    heading: ArrayLike | None = None,
    objects: ArrayLike | None = None,
    min_speed: float | None = None,
    bin_size: float | None = None,
    smoothing: float | None = None,
    bounds: ArrayLike | None = None,
    layout: Layout | None = None,
) -> tuple[Session, dict[str, int]]:
    """A session, and counts of what was dropped, from a path and either `spikes` or `activity`.

    time: (sample,) in seconds.
    positions: (sample, 2), or (sample,) on a linear track, in any unit of length.
    spikes: each unit's spike times.
    activity: (frame, unit). Its frames are the samples, unless `activity_time` gives their times.
    signal: what `activity` is: counts of "spikes", "calcium" or "rates". By default, as it looks.
    heading: (sample,) in radians. objects: (sample, 2), NaN while there is none.
    min_speed: by default a tenth of the running pace, or 0 for rates.
    bin_size, smoothing: in the positions' unit, and in bins. By default the data choose.
    bounds: the lowest and the highest position. Give the same to two sessions to compare them.
    layout: "open" or "corridors". By default, as the path looks.
    """
    if (spikes is None) == (activity is None):
        raise ValueError("give either spikes or activity")
    if signal is not None and signal not in (("spikes",) if activity is None else get_args(Signal)):
        raise ValueError(f"the signal of activity is one of {get_args(Signal)}, not {signal!r}")
    if layout not in (None, *get_args(Layout)):
        raise ValueError(f"the layout is one of {get_args(Layout)}, not {layout!r}")
    counts: Counts
    if spikes is not None:
        if isinstance(spikes, dict) or not len(spikes) or any(_is_no_train(t) for t in spikes):
            raise ValueError("spikes must be a list that holds a vector of times for each unit")
        signal, track = "spikes", clean_track(time, positions, min_speed, layout)
        counts, n_spikes = count_spikes(track, spikes), float(sum(map(np.size, spikes)))
    else:
        frames = signals.frames(activity, time if activity_time is None else activity_time, signal)
        signal, n_spikes = frames.signal, frames.total
        slowest = 0.0 if min_speed is None and signal == "rates" else min_speed
        track, counts = signals.on_track(frames, clean_track(time, positions, slowest, layout))
    dropped = {f"{reason}_samples": count for reason, count in track.dropped.items()}
    if signal == "spikes":
        counts = sparse.csr_array(counts)
        dropped["untracked_spikes"] = round(n_spikes - counts.sum())

    def kept(name: str, values: ArrayLike | None, *more: int) -> Floats | None:
        if values is None:
            return None
        own, wanted = np.squeeze(np.asarray(values, dtype=float)), (np.size(time), *more)
        if own.shape != wanted:
            raise ValueError(f"{name} has the shape {own.shape}, but the path needs {wanted}")
        return own.take(track.rows, axis=0)

    if bin_size is None:
        bin_size, bounds = _bins(track, bounds)
    space = arena_space(track.positions, bin_size, smoothing, bounds, layout)
    session = Session(
        counts,
        track.dwell,
        space,
        signal,
        heading=kept("heading", heading),
        speed=track.speed,
        objects=kept("objects", objects, 2),
        direction=None if space.planar else _direction(track),
    )
    return session, dropped


def _is_no_train(times: ArrayLike) -> bool:
    return np.ndim(times) == 0 or sum(n > 1 for n in np.shape(times)) > 1


def _bins(track: Track, bounds: ArrayLike | None) -> tuple[float, Floats]:
    """Their size, and their bounds. The animal's pace is the one clue to the arena's true size that
    needs no unit of length."""
    corners = track.positions if bounds is None else np.reshape(bounds, (2, -1))
    box = np.stack([corners.min(axis=0), corners.max(axis=0)])
    extent = float(np.ptp(box, axis=0).max())
    size = extent / (LARGE_ARENA_BINS if extent > LARGE_ARENA * track.pace else DEFAULT_BINS)
    # Positions in coarse steps would leave rows of finer bins empty, so each step gets one bin.
    gaps = [np.diff(np.unique(along)) for along in track.positions.T]
    step = max(float(np.median(own)) for own in gaps if len(own) == max(map(len, gaps)))
    return (step, box + np.array([[-step], [step]]) / 2) if step > size else (size, box)


def _direction(track: Track) -> Ints | None:
    direction = running_direction(track.positions, track.velocity)
    return direction if BOTH_WAYS <= direction.mean() <= 1 - BOTH_WAYS else None


def map_session(
    maps: ArrayLike,
    bin_size: float = 1.0,
    smoothing: float | None = None,
    layout: Layout | None = None,
) -> Session:
    """A session of (unit, y, x) rate maps alone, with y ascending and NaN where unvisited.

    Each visited bin counts for as much time. By default, only maps that are rough are smoothed.
    """
    rates = np.asarray(maps, dtype=float)
    if rates.ndim != 3 or np.isinf(rates).any() or np.isfinite(rates).any(axis=0).sum() < 3:
        raise ValueError(f"maps must be (unit, y, x) with 3 or more finite bins, not {rates.shape}")
    if smoothing is None:
        along = rates if rates.shape[2] >= rates.shape[1] else rates.swapaxes(1, 2)
        r = map_correlation(along[..., 1:], along[..., :-1])
        smoothing = None if np.sum(r < SMOOTH_ALREADY) > np.isfinite(r).sum() / 2 else 0.0
    # In rows, neighbouring bins would look like a single pass of a path.
    y, x = np.random.default_rng(0).permutation(np.argwhere(np.isfinite(rates).any(axis=0))).T
    centres = bin_size * (np.stack([x, y], axis=1) + 0.5)
    bounds = (0, 0), bin_size * np.array(rates.shape[:0:-1])
    space = arena_space(centres, bin_size, smoothing, bounds, layout)
    return Session(rates[:, y, x].T, np.ones(len(y)), space, "maps")
