"""What a matrix of activity measures, and how it is put on the path's clock."""

from typing import Literal, NamedTuple

import numpy as np
from einops import reduce
from numpy.typing import ArrayLike
from scipy import sparse

from analysis.behaviour.tracking import Track, owned_time
from analysis.spatial.rate_maps import Floats

Signal = Literal["spikes", "calcium", "rates"]

MOST_UNITS = 200  # that are looked at to tell the signal
RISE = 0.2  # seconds
SLOWEST_IMAGING = 0.6  # seconds a frame
BASELINE = 60.0  # seconds


class Frames(NamedTuple):
    time: Floats  # increasing
    values: Floats  # (frame, unit): counts of spikes, calcium above its baseline, or rates
    signal: Signal
    total: float  # of the counts, with those of the frames that were left out


def frames(activity: ArrayLike | None, time: ArrayLike, signal: Signal | None) -> Frames:
    """Frames in order of time, without those that repeat a time or lack a value."""
    values, time = np.asarray(activity, dtype=float), np.ravel(np.asarray(time, dtype=float))
    values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2 or len(values) != len(time) or not values.size:
        raise ValueError(
            f"activity has the shape {values.shape}, but there are {len(time):,} times. Give it "
            "as (frame, unit), with a frame for each position or with times of its own"
        )
    known = np.isfinite(values)
    rows = np.flatnonzero(known.all(axis=1) & np.isfinite(time))
    if len(rows) < max(known.any(axis=1).sum() / 2, 3):
        unit = known.sum(axis=0).argmin()
        raise ValueError(
            f"most frames lack the activity of some unit, above all of number {unit + 1}. "
            "Leave such units out"
        )
    is_restarted = np.diff(time[rows]) < -0.1 * np.ptp(time[rows])
    if 0 < is_restarted.mean() < 0.1:
        raise ValueError("the activity's time starts again partway. Split the sessions")
    time, first = np.unique(time[rows], return_index=True)
    total = np.sum(values, where=known)
    values, interval = values[rows[first]], float(np.median(np.diff(time)))
    signal = signal or _signal_of(values, interval)
    if signal == "spikes":
        if (counts := _counts(values, interval)) is None:
            raise ValueError("spikes must be whole counts. State the signal as calcium or rates")
        total, values = total * counts.sum() / (values.sum() or 1), counts
    elif signal == "calcium":
        values = _above_baseline(values, time)
    return Frames(time, values, signal, float(total))


def _counts(activity: Floats, interval: float) -> Floats | None:
    """The counts behind (frame, unit) activity, if it is spikes per second or per frame."""
    for counts in (activity * min(interval, 1), activity):
        whole: Floats = np.rint(counts)
        if whole.min() >= 0 and (abs(counts - whole) <= 0.01 * np.minimum(whole, 5)).all():
            return whole
    return None


def _signal_of(activity: Floats, interval: float) -> Signal:
    """Counts are whole numbers that scatter as Poisson's do. Calcium rises fast and decays slowly,
    or at least has peaks over a floor of noise. A network's rates are neither."""
    some = activity[:, :: -(-activity.shape[1] // MOST_UNITS)]
    some = some[:, np.ptp(some, axis=0) > 0]
    lag = max(round(RISE / interval), 1)
    if not some.size or len(some) <= 3 * lag:
        return "rates"
    counts = _counts(some, interval)
    if counts is not None and counts.min() == 0 and _counts(activity, interval) is not None:
        scatter = np.diff(counts, axis=0).var(axis=0) / (2 * counts.mean(axis=0))  # 1 if Poisson
        if 0.3 < np.median(scatter) < 10:
            return "spikes"
    if interval > SLOWEST_IMAGING:
        return "rates"
    # Noise from frame to frame makes each change undo half of the last.
    changes = np.diff(some, axis=0)
    is_noisy = (changes[1:] * changes[:-1]).sum(axis=0) < -0.3 * (changes**2).sum(axis=0)
    means = reduce(
        some[: len(some) // lag * lag], "(block frame) unit -> block unit", "mean", frame=lag
    )
    rises = _skewness(np.diff(means, axis=0))
    has_events = is_noisy & ((rises > 0.1) | (_skewness(means) > 0.3))
    return "calcium" if np.mean(has_events | (rises > 0.3)) > 1 / 3 else "rates"


def _skewness(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    squares = centred**2
    skewness: Floats = (squares * centred).mean(axis=0) / (squares.mean(axis=0) ** 1.5 + 1e-300)
    return skewness


def _above_baseline(traces: Floats, time: Floats) -> Floats:
    """What lies under a trace's running median is noise. This also removes drift and bleaching."""
    parts = np.array_split(np.arange(len(time)), min(int(np.ptp(time) / BASELINE) + 1, len(time)))
    middles = [time[rows].mean() for rows in parts]
    medians = np.stack([np.median(traces[rows], axis=0) for rows in parts], axis=1)
    excess: Floats = traces - np.transpose([np.interp(time, middles, x) for x in medians])
    return excess.clip(0)


def on_track(frames: Frames, track: Track) -> tuple[Track, Floats]:
    """The samples of the path that the frames cover, and each one's (sample, unit) counts.

    A frame is shared among the samples that it overlaps, so either clock may be the faster.
    """
    start, stop = owned_time(frames.time)
    edges = np.unique(np.concatenate([track.start, track.stop, start, stop]))
    middles = (edges[1:] + edges[:-1]) / 2
    sample, frame = (np.searchsorted(x, middles) - 1 for x in (track.start, start))
    both = (sample >= 0) & (frame >= 0) & (middles < track.stop[sample]) & (middles < stop[frame])
    sample, frame, seconds = sample[both], frame[both], np.diff(edges)[both]
    covered = np.bincount(sample, seconds, len(track.time))
    is_recorded = covered > 0.499 * track.dwell
    if is_recorded.sum() < 3:
        raise ValueError(
            f"activity runs from {frames.time[0]:g} to {frames.time[-1]:g} s, but positions from "
            f"{track.time[0]:g} to {track.time[-1]:g} s. Put both on one clock"
        )
    weights = seconds * (track.dwell / np.maximum(covered, 1e-300))[sample]
    if frames.signal == "spikes":
        weights /= (stop - start)[frame]
    shares = sparse.csr_array((weights, (sample, frame)), shape=(len(covered), len(start)))
    return track.only(is_recorded, "unrecorded"), shares[is_recorded] @ frames.values
