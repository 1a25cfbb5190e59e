"""An animal's path as a tracker saves it, made fit to analyse."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage, sparse

from analysis.rate_maps import Bools, Floats

LONGEST_GAP = 0.5  # seconds; across a longer one, the animal could have been anywhere
BRIEF = 0.5  # seconds
SPEED_SMOOTHING = 0.1  # seconds, s.d.


@dataclass(frozen=True)
class Track:
    """Each sample stands for the time from `start` to `stop`, and owns the spikes in it."""

    time: Floats
    start: Floats
    stop: Floats
    positions: Floats  # (time, 1 or 2)
    speed: Floats
    rows: np.ndarray  # of the input, for picking out other variables
    dropped: dict[str, int]  # samples, by reason

    @property
    def dwell(self) -> Floats:
        return self.stop - self.start


def clean_track(time: ArrayLike, positions: ArrayLike, min_speed: float = 0.0) -> Track:
    """Sort by time, and drop lost frames, repeated timestamps, glitches and slow samples."""
    time = np.asarray(time, dtype=float)
    xy = np.asarray(positions, dtype=float).reshape(len(time), -1)
    rows = np.arange(len(time))
    dropped: dict[str, int] = {}

    def keep(reason: str, mask: Bools) -> None:
        nonlocal rows
        dropped[reason], rows = dropped.get(reason, 0) + int((~mask).sum()), rows[mask]
        if len(rows) < 3:
            raise ValueError(f"under 3 positions are left once {reason} samples are dropped")

    keep("lost", np.isfinite(time) & np.isfinite(xy).all(axis=1))
    as_saved, rows = rows, rows[np.argsort(time[rows], kind="stable")]
    if _steps(xy[rows]).mean() > 1.5 * _steps(xy[as_saved]).mean():
        raise ValueError("time starts again partway, as if two sessions were joined. Split them")
    keep("repeated", np.diff(time[rows], prepend=-np.inf) > 0)
    keep("glitch", ~_placeholders(time[rows], xy[rows]))
    keep("glitch", ~_strays(time[rows], xy[rows]))

    t, intervals = time[rows], np.diff(time[rows])
    usual = float(np.median(intervals))
    bridged = intervals <= max(LONGEST_GAP, 2.5 * usual)
    reach = np.pad(np.where(bridged, intervals, usual), 1, constant_values=usual) / 2
    # Distance over time, each smoothed, with gaps counting for neither.
    moves = np.diff(xy[rows], axis=0) * bridged[:, None]
    sigma = max(SPEED_SMOOTHING / usual, 0.3)
    travelled, taken = (
        ndimage.gaussian_filter1d(_both_sides(x), sigma, axis=0, mode="constant")
        for x in (moves, (intervals * bridged)[:, None])
    )
    speed = np.linalg.norm(travelled, axis=1) / np.maximum(taken[:, 0], 1e-12)
    fast = speed >= min_speed
    keep("slow", fast)
    start, stop = t - reach[:-1], t + reach[1:]
    stop[:-1] = np.where(bridged, start[1:], stop[:-1])  # no crack for a spike to fall through
    return Track(t[fast], start[fast], stop[fast], xy[rows], speed[fast], rows, dropped)


def count_spikes(track: Track, spike_times: Sequence[ArrayLike]) -> sparse.csr_array:
    """(time, unit) counts. A spike with no sample, in a gap or at a slow moment, is dropped."""
    samples = []
    for times in map(np.asarray, spike_times):
        sample = np.searchsorted(track.start, times, side="right") - 1
        samples.append(sample[(sample >= 0) & (times < track.stop[sample])])
    units = np.repeat(np.arange(len(samples)), [len(sample) for sample in samples])
    shape = (len(track.time), len(samples))
    return sparse.csr_array((np.ones(len(units)), (np.concatenate(samples), units)), shape=shape)


def _steps(xy: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(np.diff(xy, axis=0), axis=1)
    return lengths


def _both_sides(per_interval: Floats) -> Floats:
    padded = np.pad(per_interval, ((1, 1), (0, 0)))
    return padded[:-1] + padded[1:]


def _jumps(time: Floats, xy: Floats) -> Bools:
    """Steps that no animal could make: a tenth of the arena, at three arenas a second."""
    extent = np.ptp(np.quantile(xy, [0.01, 0.99], axis=0), axis=0).max()
    jumps: Bools = _steps(xy) > extent * np.maximum(0.1, 3 * np.diff(time))
    return jumps if jumps.mean() < 0.8 else np.zeros_like(jumps)  # nearly all: not a path at all


def _placeholders(time: Floats, xy: Floats) -> Bools:
    """Samples at an exact point that is mostly reached by jumps, as when lost frames read 0, 0."""
    point = np.unique(xy[:, 0] + 1j * xy[:, -1], return_inverse=True)[1]
    arrivals, by_jump = (
        np.bincount(point[1:], steps, point.max() + 1)
        for steps in (_steps(xy) > 0, _jumps(time, xy))
    )
    found: Bools = ((by_jump >= 10) & (by_jump > arrivals / 2))[point]
    return found


def _strays(time: Floats, xy: Floats) -> Bools:
    """Stretches between jumps that are brief, frozen, or outside the arena, like a reflection."""
    jumps = _jumps(time, xy)
    if not jumps.any():
        return np.zeros(len(xy), dtype=bool)
    stretch = np.concatenate([[0], np.cumsum(jumps)])
    low, high = np.quantile(xy, [0.01, 0.99], axis=0)
    inside = (abs(xy - (low + high) / 2) <= 0.6 * (high - low).max()).all(axis=1)
    seconds, travelled = (np.bincount(stretch[1:], x * ~jumps) for x in (np.diff(time), _steps(xy)))
    stray: Bools = (seconds < BRIEF) | (travelled == 0) | (np.bincount(stretch, inside) == 0)
    return np.take(stray, stretch)
