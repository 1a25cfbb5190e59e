"""Refusing files that were read well, but do not belong together."""

from collections.abc import Sequence

import numpy as np

from analysis.spatial.rate_maps import Floats
from cogmaps.errors import UserError
from cogmaps.recordings.reading import Trains


def check_seconds(time: Floats, is_stated: bool, file: object, setting: str) -> None:
    interval = np.median(np.diff(np.unique(time[np.isfinite(time)])))
    if interval >= 1 and not is_stated:
        raise UserError(
            f"{file}: samples are {interval:g} apart, so time may not be in seconds. "
            f"State its unit, as in {setting}=ms"
        )


def check_spike_clock(time: Floats, spikes: Trains, pattern: str, stated: bool) -> None:
    times = np.concatenate(list(spikes.values()))
    times = times[np.isfinite(times)]
    if not len(times):
        return
    inside = np.mean((times >= time[0]) & (times <= time[-1]))
    squeezed = len(times) >= 20 and np.ptp(times) < 0.02 * np.ptp(time)
    # All units silent at one end, for far longer than anywhere else: their recording was off.
    idle = max(times.min() - time[0], time[-1] - times.max())
    pause = np.diff(np.sort(times)).max(initial=0)
    cut_short = len(times) >= 100 and idle > max(0.1 * np.ptp(time), 10 * pause)
    if 300 < np.ptp(times) / np.ptp(time) < 3000:
        fix = "They look like milliseconds: add recording.spike_time_unit=ms"
    elif np.ptp(times) >= 3000 * np.ptp(time) and not (times % 1).any():
        fix = "If they are sample numbers, add recording.sample_rate=HZ, or else spike_time_unit=us"
    elif inside == 0 or (squeezed and not stated):
        fix = "Put both on one clock, and state recording.time_unit and spike_time_unit"
    elif (inside < 0.5 or cut_short) and not stated:
        fix = "Trim them to one span. If both are right, say so with recording.spike_time_unit=s"
    else:
        return
    raise UserError(
        f"{pattern}: spikes run from {times.min():g} to {times.max():g}, but positions from "
        f"{time[0]:g} to {time[-1]:g} s. {fix}"
    )


def check_activity_clock(time: Floats, frames: Floats, file: str, stated: bool) -> None:
    first, last = np.nanmin(frames), np.nanmax(frames)
    shared = min(last, time[-1]) - max(first, time[0])
    if shared < 0.5 * max(last - first, np.ptp(time)) and not stated:
        raise UserError(
            f"{file}: activity runs from {first:g} to {last:g}, but positions from {time[0]:g} to "
            f"{time[-1]:g} s. Put both on one clock. If both are right, say so with "
            "recording.activity_time_unit=s"
        )


def check_same_units(first: Sequence[str], second: Sequence[str], may_be_silent: bool) -> None:
    if not set(first) & set(second):
        raise UserError(
            f"the recordings share no unit: one has {min(first)!r}, the other {min(second)!r}. "
            "Give each unit one name in both"
        )
    numbered = all(list(own) == [str(k + 1) for k in range(len(own))] for own in (first, second))
    if numbered and len(first) != len(second) and not may_be_silent:
        raise UserError(
            f"one recording has {len(first)} units and the other {len(second)}, so they cannot be "
            "paired by their order. Give the same units in both, or name them"
        )


def check_same_arena(boxes: Floats) -> None:
    """`boxes` is (recording, lowest or highest, axis)."""
    shared = (boxes[:, 1].min(axis=0) - boxes[:, 0].max(axis=0)).clip(0).max()
    if shared < 0.55 * np.ptp(boxes, axis=1).max(axis=1).min() or (
        shared < 0.2 * np.ptp(boxes, axis=1).max()
    ):
        raise UserError(
            "the two arenas barely overlap. Give both paths the same origin and unit of length"
        )
    low, high = (boxes[1] - boxes[0]) / np.ptp(boxes, axis=1).max()
    if abs(low).max() > 0.1 and abs(high - low).max() < 0.05:
        raise UserError("the two arenas are one size, but offset. Give both paths the same origin")
