"""An animal's path as a tracker saves it, made fit to analyse."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage, sparse

from analysis.behaviour.layout import Floor, Layout
from analysis.spatial.rate_maps import Bools, Floats

LONGEST_GAP = 0.5  # seconds; across a longer one, the animal could have been anywhere
BRIEF = 0.5  # seconds
FROZEN = 5.0  # seconds at exactly one point
SPEED_SMOOTHING = 0.25  # seconds, s.d.; with less, a tracker's jitter passes for running
IMMOBILE = 0.1  # of the running pace: the customary 2 to 2.5 cm/s for a foraging rat


@dataclass(frozen=True)
class Track:
    """Each sample stands for the time from `start` to `stop`, and owns the spikes in it."""

    time: Floats
    start: Floats
    stop: Floats
    positions: Floats  # (time, 1 or 2)
    velocity: Floats  # likewise
    rows: np.ndarray  # of the input, for picking out other variables
    dropped: dict[str, int]  # samples, by reason

    @property
    def dwell(self) -> Floats:
        return self.stop - self.start

    @property
    def speed(self) -> Floats:
        speed: Floats = np.linalg.norm(self.velocity, axis=1)
        return speed

    @property
    def pace(self) -> float:
        """The speed at or under which half of the distance was run. Rests do not lower it."""
        speeds = np.sort(self.speed)
        return float(speeds[np.searchsorted(np.cumsum(speeds), speeds.sum() / 2 * (1 - 1e-9))])

    def only(self, kept: Bools, reason: str) -> "Track":
        """The others are counted under `reason`."""
        arrays = {f.name: getattr(self, f.name)[kept] for f in fields(self) if f.name != "dropped"}
        return replace(self, **arrays, dropped=_counted(self.dropped, reason, kept))


def _counted(dropped: dict[str, int], reason: str, kept: Bools) -> dict[str, int]:
    if kept.sum() < 3:
        raise ValueError(f"under 3 positions are left once {reason} samples are dropped")
    return dropped | {reason: dropped.get(reason, 0) + int((~kept).sum())}


def clean_track(
    time: ArrayLike,
    positions: ArrayLike,
    min_speed: float | None = 0.0,
    layout: Layout | None = None,
) -> Track:
    """Sort by time, and drop lost frames, repeated timestamps, frozen tracking, glitches, stray
    excursions and slow samples. With `min_speed=None`, slow is a tenth of the running pace."""
    time, xy = np.asarray(time, dtype=float), np.asarray(positions, dtype=float)
    time = time.ravel() if time.shape[1:] == (1,) else time
    xy = xy[:, None] if xy.ndim == 1 else xy
    if time.ndim != 1 or xy.shape not in ((len(time), 1), (len(time), 2)):
        raise ValueError(
            f"time has the shape {time.shape} and positions {np.shape(positions)}. "
            "Give a time for each sample, and positions as (sample,) or (sample, 2)"
        )
    rows = np.arange(len(time))
    dropped: dict[str, int] = {}

    def keep(reason: str, kept: Bools) -> None:
        nonlocal rows, dropped
        dropped, rows = _counted(dropped, reason, kept), rows[kept]

    keep("lost", np.isfinite(time) & np.isfinite(xy).all(axis=1))
    if not np.ptp(xy[rows], axis=0).any():
        raise ValueError("the position never changes, so there is nothing to map")
    as_saved, rows = rows, rows[np.argsort(time[rows], kind="stable")]
    if _steps(xy[rows]).mean() > 1.5 * _steps(xy[as_saved]).mean():
        raise ValueError("time starts again partway, as if two sessions were joined. Split them")
    keep("repeated", np.diff(time[rows], prepend=-np.inf) > 0)
    dropped["frozen"] = 0  # under a stated speed, these are slow like any other
    keep("slow" if min_speed else "frozen", ~_frozen(time[rows], xy[rows]))
    keep("glitch", ~_placeholders(time[rows], xy[rows]))
    keep("glitch", ~_strays(time[rows], xy[rows]))
    keep("excursion", ~Floor.of(xy[rows]).excursions(layout))

    time, xy = time[rows], xy[rows]
    track = Track(time, *owned_time(time), xy, _velocity(time, xy), rows, dropped)
    return track.only(
        track.speed >= (IMMOBILE * track.pace if min_speed is None else min_speed), "slow"
    )


def owned_time(time: Floats) -> tuple[Floats, Floats]:
    """When each sample starts and stops: halfway to its neighbours, but not into a gap."""
    intervals, bridged = np.diff(time), ~_gaps(time)
    usual = np.median(intervals)
    reach = np.pad(np.where(bridged, intervals, usual), 1, constant_values=usual) / 2
    start, stop = time - reach[:-1], time + reach[1:]
    stop[:-1] = np.where(bridged, start[1:], stop[:-1])  # no crack for a spike to fall through
    return start, stop


def count_spikes(track: Track, spike_times: Sequence[ArrayLike]) -> sparse.csr_array:
    """(time, unit) counts. A spike with no sample, in a gap or at a slow moment, is dropped."""
    samples = []
    for times in map(np.ravel, spike_times):
        sample = np.searchsorted(track.start, times, side="right") - 1
        samples.append(sample[(sample >= 0) & (times < track.stop[sample])])
    units = np.repeat(np.arange(len(samples)), [len(sample) for sample in samples])
    shape = (len(track.time), len(samples))
    return sparse.csr_array((np.ones(len(units)), (np.concatenate(samples), units)), shape=shape)


def heading_from(front: Floats, behind: Floats) -> Floats:
    """Radians, from two (time, xy) points on the animal; NaN where the second was not tracked."""
    apart = np.linalg.norm(front - behind, axis=1)
    known = apart > 0
    if known.any():
        # A placeholder, such as 1023, 1023, stays put wherever the animal goes.
        point = _points(behind[known])
        centres = np.stack([np.bincount(point, x) / np.bincount(point) for x in front[known].T], 1)
        scatter = np.bincount(point, np.linalg.norm(front[known] - centres[point], axis=1))
        roams = scatter > 0.15 * _extent(front[known]) * np.bincount(point)
        known[known] = ~(roams & (np.bincount(point) >= 10))[point]
    if known.any():
        known &= apart < 3 * np.median(apart[known])
    dx, dy = (front - behind).T
    return np.where(known, np.arctan2(dy, dx), np.nan)


def _velocity(time: Floats, xy: Floats) -> Floats:
    """Distance over time, each smoothed. Gaps and jumps between trials count for neither."""
    intervals, steps = np.diff(time), _steps(xy)
    beside = np.maximum(np.roll(steps, 1), np.roll(steps, -1))
    is_abrupt = (steps > 0.1 * _extent(xy)) & (steps > 6 * beside) & (beside > 0)
    breaks = _gaps(time) | _jumps(time, xy) | is_abrupt
    sigma = max(SPEED_SMOOTHING / float(np.median(intervals)), 0.3)
    # Stretches are laid out apart, so that none is smoothed into the next.
    slots = np.cumsum(np.append(0, 1 + breaks * round(4 * sigma)))
    apart = np.zeros((slots[-1] + 1, 1 + xy.shape[1]))
    apart[slots] = _both_sides(np.diff(np.column_stack([time, xy]), axis=0) * ~breaks[:, None])
    smoothed = ndimage.gaussian_filter1d(apart, sigma, axis=0, mode="constant")[slots]
    velocity: Floats = smoothed[:, 1:] / np.maximum(smoothed[:, :1], 1e-12)
    return velocity


def _steps(xy: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(np.diff(xy, axis=0), axis=1)
    return lengths


def _both_sides(per_interval: Floats) -> Floats:
    padded = np.pad(per_interval, ((1, 1), (0, 0)))
    return padded[:-1] + padded[1:]


def _extent(xy: Floats) -> float:
    return float(np.ptp(np.quantile(xy, [0.01, 0.99], axis=0), axis=0).max())


def _points(xy: Floats) -> np.ndarray:
    """A number for each sample, the same for those at exactly one point."""
    return np.unique(xy[:, 0] + 1j * xy[:, -1], return_inverse=True)[1]


def _gaps(time: Floats) -> Bools:
    intervals = np.diff(time)
    gaps: Bools = intervals > max(LONGEST_GAP, 2.5 * float(np.median(intervals)))
    return gaps


def _jumps(time: Floats, xy: Floats) -> Bools:
    """Steps that no animal could make: a tenth of the arena, at three arenas a second."""
    jumps: Bools = _steps(xy) > _extent(xy) * np.maximum(0.1, 3 * np.diff(time))
    return jumps if jumps.mean() < 0.8 else np.zeros_like(jumps)  # nearly all: not a path at all


def _frozen(time: Floats, xy: Floats) -> Bools:
    """Samples that repeat one position for long, as a tracker does once it has lost the animal."""
    held = _steps(xy) == 0
    stretch = np.concatenate([[0], np.cumsum(~held)])
    seconds = np.bincount(stretch[1:], np.diff(time) * held)
    frozen: Bools = ((seconds >= FROZEN) & (np.bincount(stretch) >= 20))[stretch]
    return frozen


def _placeholders(time: Floats, xy: Floats) -> Bools:
    """Samples at an exact point that is mostly reached and left by jumps, as when lost frames read
    0, 0. The point where every trial starts is left on foot."""
    point, moves, jumps = _points(xy), _steps(xy) > 0, _jumps(time, xy)
    found = np.ones(point.max() + 1, dtype=bool)
    for end in (point[1:], point[:-1]):
        passes, by_jump = (np.bincount(end, steps, len(found)) for steps in (moves, jumps))
        found &= (by_jump >= 10) & (by_jump > passes / 2)
    return np.take(found, point)


def _strays(time: Floats, xy: Floats) -> Bools:
    """Stretches that lie outside the arena, or that a jump cuts off and are brief or still."""
    jumps = _jumps(time, xy)
    breaks = jumps | _gaps(time)
    stretch = np.concatenate([[0], np.cumsum(breaks)])
    low, high = np.quantile(xy, [0.01, 0.99], axis=0)
    inside = (abs(xy - (low + high) / 2) <= 0.6 * (high - low).max()).all(axis=1)
    seconds, travelled = (
        np.bincount(stretch[1:], x * ~breaks) for x in (np.diff(time), _steps(xy))
    )
    cut_off = np.isin(np.arange(len(seconds)), [stretch[:-1][jumps], stretch[1:][jumps]])
    brief = cut_off & (seconds < BRIEF)
    # After a glitch the path goes on from where it was. After a trial it starts somewhere else.
    first, last = (np.searchsorted(stretch, np.unique(stretch), side) for side in ("left", "right"))
    onward = np.linalg.norm(
        xy.take(last, 0, mode="clip") - xy.take(first - 1, 0, mode="clip"), axis=1
    )
    moving = brief & (last - first >= 3) & (travelled > 0)
    are_trials = moving.sum() >= 10 and np.median(onward[moving]) > 0.25 * (high - low).max()
    are_trials |= moving[stretch].mean() > 0.25
    stray = (cut_off & (travelled == 0)) | (np.bincount(stretch, inside) == 0)
    stray |= brief & (not are_trials)
    return np.take(stray, stretch)
