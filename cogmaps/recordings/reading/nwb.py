"""Series and units out of an NWB file, through pynwb."""

import math
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.spatial.rate_maps import Floats
from cogmaps.errors import install
from cogmaps.recordings.reading.arrays import Arrays
from cogmaps.recordings.reading.sources import check_unit_count
from cogmaps.recordings.settings import PositionSettings
from envs.io.text import UnreadableError, check_file
from envs.io.variables import as_label, listing

MAX_VALUES = 250_000_000  # of one series
MAX_LAG = 0.1  # seconds between a position and the head direction that it is given
QUALITY = ("quality", "KSLabel")


def nwb_positions(path: Path, settings: PositionSettings) -> Arrays:
    """The variables time, xy and perhaps head_direction."""
    with _opened(path) as file:
        series = _choose(file, settings.xy, _is_path, f"{settings.section}.xy")
        time = _times(series)
        xy = np.asarray(series.data, dtype=float) if settings.as_saved else _values(series)
        variables, units = {"time": time, "xy": xy}, {"time": "s", "xy": series.unit.lower()}
        name = settings.head_direction
        if name == "head_direction" and not _named(file, name):
            name = None if any(map(_is_compass, _all_series(file).values())) else ""
        if settings.head_direction and name != "":
            angles = _choose(file, name, _is_compass, f"{settings.section}.head_direction")
            values, at = np.squeeze(_values(angles)), _times(angles)
            if values.shape != at.shape:
                raise UnreadableError(f"{angles.name} must hold one angle for each of its times")
            own = pd.Series(values, at).groupby(level=0).first()
            nearest = own.reindex(np.nan_to_num(time), method="nearest", tolerance=MAX_LAG)
            variables["head_direction"] = nearest.to_numpy()
            units["head_direction"] = angles.unit.lower()
        return Arrays(variables, units)


def nwb_activity(path: Path, name: str | None) -> Arrays:
    """The variables time, activity and perhaps unit."""
    with _opened(path) as file:
        series = _choose(file, name, _is_traces, "recording.activity_variable")
        variables = {"time": _times(series), "activity": _values(series)}
        if _is_traces(series):
            ids = np.asarray(series.rois.table.id[:])[series.rois.data[:]]
            variables["unit"] = np.array(_distinct(ids))
        return Arrays(variables, {"time": "s"})


def nwb_spikes(path: Path, column: str) -> tuple[dict[str, Floats], dict[str, str]]:
    """Each unit's spike times, and its quality. Units go by their ids unless `column` is there."""
    with _opened(path) as file:
        units = file.units
        if units is None or "spike_times" not in units.colnames:
            raise UnreadableError("it has no units table with spike times. Sort its spikes first")
        check_unit_count(len(units))
        if column not in ("unit", *units.colnames):
            raise UnreadableError(
                f"its units lack {column!r} among {listing(units.colnames)}. Check recording.unit"
            )
        names = _distinct(units[column][:] if column in units.colnames else units.id[:])
        trains = [np.asarray(units["spike_times"][i], dtype=float) for i in range(len(units))]
        quality = next((units[own][:] for own in QUALITY if own in units.colnames), ())
        groups = {name: str(kind).lower() for name, kind in zip(names, quality, strict=False)}
        return dict(zip(names, trains, strict=True)), groups


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    check_file(path, 10**13)  # only the named series is read
    try:
        import pynwb
    except ImportError:
        raise UnreadableError(f"reading NWB needs an extra: {install('nwb')}") from None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about schemas, and about series that go unread
            with pynwb.NWBHDF5IO(str(path), "r") as io:
                yield io.read()
    except UnreadableError:
        raise
    except Exception:  # HDF5 and its layers raise many kinds
        raise UnreadableError("it is damaged, or is not an NWB file") from None


def _all_series(file: Any) -> dict[str, Any]:
    """By path, such as behavior/Position/head."""
    from pynwb import TimeSeries

    def path(item: Any) -> str:
        return str(item.name if item.parent is file else f"{path(item.parent)}/{item.name}")

    return {path(item): item for item in file.objects.values() if isinstance(item, TimeSeries)}


def _named(file: Any, name: str) -> list[str]:
    paths = list(_all_series(file))
    return [name] if name in paths else [own for own in paths if own.endswith(f"/{name}")]


def _choose(file: Any, name: str | None, fits: Callable[[Any], bool], setting: str) -> Any:
    series = _all_series(file)
    found = _named(file, name) if name else [own for own, item in series.items() if fits(item)]
    if len(found) != 1:
        held = listing(sorted(found or series)) or "no series"
        raise UnreadableError(f"it holds {held}. Name one with {setting}=NAME")
    chosen = series[found[0]]
    if math.prod(chosen.data.shape) > MAX_VALUES:
        raise UnreadableError(f"{found[0]} is over the limit of {MAX_VALUES:,} values. Split it")
    return chosen


def _is_compass(series: Any) -> bool:
    return bool(series.parent.neurodata_type == "CompassDirection")


def _is_path(series: Any) -> bool:
    is_other = series.parent.neurodata_type in ("CompassDirection", "EyeTracking")
    is_angle = series.unit.lower().startswith(("rad", "deg")) or series.name == "head_direction"
    return series.neurodata_type == "SpatialSeries" and not (is_other or is_angle)


def _is_traces(series: Any) -> bool:
    return bool(series.neurodata_type == "RoiResponseSeries")


def _times(series: Any) -> Floats:
    return np.asarray(series.get_timestamps(), dtype=float)


def _values(series: Any) -> Floats:
    return np.asarray(series.get_data_in_units(), dtype=float)


def _distinct(ids: Any) -> list[str]:
    """Ids may start again on each probe, and no unit may be lost for that."""
    names = list(map(as_label, ids))
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name} (row {i + 1})".strip()
        for i, name in enumerate(names)
    ]
