"""From an animal's files to a Recording, with counts of what was used and left out."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from analysis.behaviour.layout import Layout
from analysis.behaviour.tracking import Track, clean_track, heading_from
from analysis.session import Session, arena_session, map_session
from analysis.spatial.rate_maps import Floats
from cogmaps.errors import UserError
from cogmaps.evaluation.protocols import Recording
from cogmaps.recordings import checks
from cogmaps.recordings.reading import (
    Activity,
    Maps,
    Positions,
    Spikes,
    Trains,
    read_activity,
    read_maps,
    read_positions,
    read_spikes,
)
from cogmaps.recordings.settings import PositionSettings, RecordingSettings

LAYER = "neurons"
LAYER_MEANINGS = {LAYER: "The units that were recorded."}
MIN_SAMPLES = 100
REFRACTORY = 0.002  # seconds

Counts = dict[str, float]


@dataclass
class _Visit:
    """One recording as it was read."""

    positions: Positions
    box: Floats  # (lowest or highest, axis) of the cleaned path
    units: dict[str, Floats]  # spike times, or a value for each frame
    frame_times: Floats | None
    dropped: Counter[str]


class Reader(NamedTuple):
    """Where each kind of data comes from."""

    positions: Callable[[Path, PositionSettings], Positions]
    activity: Callable[[Path, RecordingSettings, int], Activity]
    spikes: Callable[[str, Path, RecordingSettings], Spikes]
    maps: Callable[[Path, RecordingSettings], Maps]


FROM_FILES = Reader(read_positions, read_activity, read_spikes, read_maps)


def load_recording(
    settings: RecordingSettings, read: Reader = FROM_FILES
) -> tuple[Recording, Counts]:
    """One session or two, and counts of what was used and dropped. The second's start with `b/`."""
    each = settings.each_recording()
    made = _of_maps(each, read) if settings.maps else _of_paths(each, read)
    counts: Counts = {}
    for prefix, (session, dropped) in zip(("", "b/"), made, strict=False):
        counts |= {prefix + name: value for name, value in _counts(session, dropped).items()}
    return Recording(sessions=[{LAYER: session} for session, _ in made]), counts


def read_track(
    path: Path, settings: PositionSettings, layout: Layout | None = None, read: Reader = FROM_FILES
) -> tuple[Positions, Track]:
    """The positions as saved, and cleaned."""
    positions = read.positions(path, settings)
    try:
        if len(positions.time) < MIN_SAMPLES:
            raise ValueError(f"it has {len(positions.time)} positions. Give {MIN_SAMPLES} or more")
        track = clean_track(positions.time, positions.xy, layout=layout)
    except ValueError as error:
        raise UserError(f"{path}: {error}") from None
    checks.check_seconds(track.time, positions.unit_known, path, f"{settings.section}.time_unit")
    return positions, track


def _of_maps(each: list[RecordingSettings], read: Reader) -> list[tuple[Session, Counter[str]]]:
    sets = [read.maps(Path(own.maps or "").expanduser(), own) for own in each]
    if len({maps.values.shape[1:] for maps in sets}) > 1:
        shapes = " and ".join(str(maps.values.shape[1:]) for maps in sets)
        raise UserError(f"the two sets of maps have the shapes {shapes}. Give both the same bins")
    names, made = _names([maps.names for maps in sets], may_be_silent=False), []
    for maps, own in zip(sets, each, strict=True):
        rates = dict(zip(maps.names, maps.values, strict=True))
        try:
            session = map_session(
                [rates[name] for name in names], own.bin_size or 1, own.smoothing, own.layout
            )
        except ValueError as error:
            raise UserError(f"{own.maps}: {error}") from None
        dropped = Counter(unmatched_units=len(maps.names) - len(names))
        made.append((replace(session, names=names), dropped))
    return made


def _of_paths(each: list[RecordingSettings], read: Reader) -> list[tuple[Session, Counter[str]]]:
    settings, visits = each[0], [_read(own, read) for own in each]
    names = _names([list(visit.units) for visit in visits], may_be_silent=not settings.activity)
    if len({visit.box.shape for visit in visits}) > 1:
        raise UserError("one path has two axes, and the other one. Give both the same")
    if len(stated := {visit.positions.length_unit or "" for visit in visits} - {""}) > 1:
        raise UserError(f"the paths are in {' and '.join(sorted(stated))}. Give both in one unit")
    corners = np.concatenate([visit.box for visit in visits])
    if len(visits) == 2:
        checks.check_same_arena(corners.reshape(2, 2, -1))
    if settings.bounds:
        corners = np.concatenate([corners, np.array(settings.bounds)[:, : corners.shape[1]]])

    made = []
    shared: dict[str, Any] = {"signal": settings.signal, "bin_size": settings.bin_size}
    shared["bounds"] = corners.min(axis=0), corners.max(axis=0)
    for visit, own in zip(visits, each, strict=True):
        positions, dropped = visit.positions, visit.dropped
        units = [visit.units.get(name, np.empty(0)) for name in names]
        given: dict[str, Any] = {"spikes": units}
        if settings.activity:
            given = {"activity": np.transpose(units), "activity_time": visit.frame_times}
            dropped["unmatched_units"] = len(visit.units) - len(names)
        heading = positions.heading
        if positions.behind is not None:
            heading = heading_from(positions.xy, positions.behind)
            both = np.isfinite(positions.xy + positions.behind).all(axis=1)
            dropped["placeholder_headings"] += int((both & np.isnan(heading)).sum())
        try:
            session, more = arena_session(
                positions.time,
                positions.xy,
                **given | shared,
                heading=heading,
                objects=positions.objects,
                min_speed=settings.min_speed,
                smoothing=settings.smoothing,
                layout=settings.layout,
            )
        except ValueError as error:
            raise UserError(f"{own.activity or own.positions}: {error}") from None
        dropped.update(more)
        dropped["lost_samples"] -= dropped["unlikely_poses"]
        size, ends = session.space.bin_size, session.space.positions[[0, -1], : corners.shape[1]]
        shared = {
            "signal": session.signal,
            "bin_size": size,
            "bounds": (ends[0] - size / 2, ends[1] + size / 2),
        }
        made.append((replace(session, names=names), dropped))
    return made


def _read(settings: RecordingSettings, read: Reader) -> _Visit:
    path = Path(settings.positions or "").expanduser()
    positions, track = read_track(path, settings, settings.layout, read)
    box = np.stack([track.positions.min(axis=0), track.positions.max(axis=0)])
    dropped = Counter(positions.dropped)
    if settings.activity:
        file = settings.activity
        activity = read.activity(Path(file).expanduser(), settings, len(positions.time))
        if (time := activity.time) is not None:
            checks.check_seconds(time, activity.unit_known, file, "recording.activity_time_unit")
            checks.check_activity_clock(track.time, time, file, bool(settings.activity_time_unit))
        dropped.update(activity.dropped)
        traces = zip(activity.names, activity.values.T, strict=True)
        units = {name: trace for name, trace in traces if np.isfinite(trace).any()}
        dropped["empty_units"] = len(activity.names) - len(units)
        return _Visit(positions, box, units, time, dropped)
    pattern = settings.spikes or str(path)
    spikes = read.spikes(pattern, path, settings)
    checks.check_spike_clock(track.time, spikes.trains, pattern, bool(settings.spike_time_unit))
    saved = {name: times[np.isfinite(times)] for name, times in spikes.trains.items()}
    trains = saved if _are_binned(saved) else {k: np.unique(times) for k, times in saved.items()}
    dropped.update(spikes.dropped)
    dropped["repeated_spikes"] = sum(len(saved[name]) - len(trains[name]) for name in saved)
    return _Visit(positions, box, trains, None, dropped)


def _are_binned(trains: Trains) -> bool:
    """Times come in steps long enough for a cell to fire twice, so a repeat is another spike."""
    gaps = np.diff(np.unique(np.concatenate(list(trains.values()))))
    if len(gaps) < 20 or gaps.min() < REFRACTORY:
        return False
    steps = gaps / np.median(gaps[gaps < 1.5 * gaps.min()])
    return bool(np.mean(abs(steps - np.rint(steps))[steps < 10] < 0.15) > 0.9)


def _names(each: list[list[str]], may_be_silent: bool) -> list[str]:
    """A unit with no spikes in one recording was silent. One with no trace or map was not seen."""
    if not all(each):
        raise UserError("no unit has any activity. Check the file")
    checks.check_same_units(each[0], each[-1], may_be_silent)
    shared = set(each[0]) & set(each[-1])
    return [name for name in dict.fromkeys(each[0] + each[-1]) if may_be_silent or name in shared]


def _counts(session: Session, dropped: Counter[str]) -> Counts:
    used: Counts = {"bin_size": session.space.bin_size}
    if session.speed is not None:
        used |= {"samples": len(session.dwell), "seconds": float(session.dwell.sum())}
        used["lowest_speed"] = session.speed.min()
    if session.signal == "spikes":
        used["spikes"] = round(session.counts.sum())
    return used | {f"dropped/{reason}": count for reason, count in dropped.items()}
