"""From an animal's files to a Recording, refusing what could be misread."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from analysis.rate_maps import Floats
from analysis.session import Session, arena_session
from analysis.tracking import Track, clean_track
from cogmaps.errors import UserError
from cogmaps.evaluation.protocols import Recording
from cogmaps.recordings.reading import Positions, Trains, read_positions, read_spikes
from cogmaps.recordings.settings import PositionSettings, RecordingSettings

LAYER = "neurons"
MIN_SAMPLES = 100


def load_recording(settings: RecordingSettings) -> tuple[Recording, dict[str, float]]:
    """One session or two, and counts of what was used and dropped. The second's start with `b/`."""
    if settings.positions is None or (settings.spikes_b and not settings.positions_b):
        key = "positions" if settings.positions is None else "positions_b"
        raise UserError(f"recording.{key} is not set. Add recording.{key}=FILE")
    named = [(settings.positions, settings.spikes), (settings.positions_b, settings.spikes_b)]
    parts = [
        _read(Path(p).expanduser(), s or p, own)
        for (p, s), own in zip(named, (settings, settings.second()), strict=True)
        if p is not None
    ]
    boxes = np.array([box for _, _, box in parts])
    if len(parts) == 2:
        _check_comparable(boxes, *(set(spikes) for _, spikes, _ in parts))
    # A unit that is missing from one recording was silent in it.
    names = list(dict.fromkeys(name for _, spikes, _ in parts for name in spikes))

    corners = np.concatenate(boxes)
    if settings.bounds:
        corners = np.concatenate([corners, np.array(settings.bounds)[:, : corners.shape[1]]])

    sessions: list[dict[str, Session]] = []
    counts: dict[str, float] = {}
    for prefix, (positions, spikes, _) in zip(("", "b/"), parts, strict=False):
        saved = [times[np.isfinite(times)] for times in (spikes.get(n, np.empty(0)) for n in names)]
        trains = [np.unique(times) for times in saved]
        try:
            session, dropped = arena_session(
                positions.time,
                positions.xy,
                spikes=trains,
                heading=_heading(positions),
                objects=positions.objects,
                min_speed=settings.min_speed or 0.0,
                bin_size=counts.get("bin_size", settings.bin_size),
                smoothing=2.0 if settings.smoothing is None else settings.smoothing,
                bounds=(corners.min(axis=0), corners.max(axis=0)),
            )
        except ValueError as error:
            raise UserError(f"{error}. Check recording.min_speed and bin_size") from None
        dropped |= positions.dropped
        dropped["lost_samples"] -= dropped.get("unlikely_poses", 0)
        dropped["repeated_spikes"] = sum(map(len, saved)) - sum(map(len, trains))
        counts |= {prefix + name: value for name, value in _counts(session, dropped).items()}
        sessions.append({LAYER: replace(session, names=names)})
    return Recording(sessions=sessions), counts


def read_track(path: Path, settings: PositionSettings) -> tuple[Positions, Track]:
    """The positions as saved, and cleaned."""
    positions = read_positions(path, settings)
    try:
        if len(positions.time) < MIN_SAMPLES:
            raise ValueError(f"it has {len(positions.time)} positions. Give {MIN_SAMPLES} or more")
        track = clean_track(positions.time, positions.xy)
    except ValueError as error:
        raise UserError(f"{path}: {error}") from None
    interval = np.median(np.diff(track.time))
    if interval >= 1 and not positions.unit_known:
        raise UserError(
            f"{path}: samples are {interval:g} apart, so time may not be in seconds. "
            f"State its unit, as in {settings.section}.time_unit=ms"
        )
    return positions, track


def _read(
    path: Path, pattern: str, settings: RecordingSettings
) -> tuple[Positions, Trains, Floats]:
    positions, track = read_track(path, settings)
    found = read_spikes(pattern, path, settings)
    spikes = found.trains
    for reason, count in found.dropped.items():
        positions.dropped[reason] = positions.dropped.get(reason, 0) + count
    _check_clocks(track.time, spikes, pattern, stated=settings.spike_time_unit is not None)
    return positions, spikes, np.stack([track.positions.min(axis=0), track.positions.max(axis=0)])


def _heading(positions: Positions) -> Floats | None:
    if positions.behind is None:
        return positions.heading
    dx, dy = (positions.xy - positions.behind).T
    return np.where((dx != 0) | (dy != 0), np.arctan2(dy, dx), np.nan)


def _check_clocks(time: Floats, spikes: Trains, pattern: str, stated: bool) -> None:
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


def _check_comparable(boxes: Floats, first: set[str], second: set[str]) -> None:
    if not first & second:
        raise UserError(
            f"the recordings share no unit: one has {min(first)!r}, the other {min(second)!r}. "
            "Give each unit one name in both"
        )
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


def _counts(session: Session, dropped: dict[str, int]) -> dict[str, float]:
    used = {
        "samples": len(session.dwell),
        "seconds": float(session.dwell.sum()),
        "spikes": int(session.counts.sum()),
        "bin_size": session.space.bin_size,
    }
    return used | {f"dropped/{reason}": count for reason, count in dropped.items()}
