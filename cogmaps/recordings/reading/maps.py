"""Rate maps that were made elsewhere."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from analysis.spatial.rate_maps import Floats
from cogmaps.recordings.reading.arrays import SUFFIXES, load_arrays
from cogmaps.recordings.reading.other_formats import refuse_other_formats
from cogmaps.recordings.reading.sources import check_unit_count, naming
from cogmaps.recordings.settings import RecordingSettings
from envs.io.text import UnreadableError

MAX_BINS = 250_000  # of one map


@dataclass
class Maps:
    values: Floats  # (unit, y, x); NaN where unvisited
    names: list[str]


def read_maps(path: Path, settings: RecordingSettings) -> Maps:
    """A matrix is one map, or with `y` null a row for each unit on a track."""
    with naming(path):
        refuse_other_formats(path)
        if path.suffix.lower() not in SUFFIXES:
            raise UnreadableError(f"maps are read from {', '.join(SUFFIXES)}. Save them as one")
        source = load_arrays(path)
        least = 2 if settings.y else 1
        fitting = [own for own in source.names if len(source.shape(own)) >= least]
        own = source.choose(settings.maps_variable, fitting, "recording.maps_variable")
        values = source.as_saved(own)
        if not least <= values.ndim <= 3 or not values.size:
            raise UnreadableError(f"{own} has the shape {values.shape}. Give (unit, y, x)")
        if np.isinf(values).any():
            raise UnreadableError(f"{own} has infinite rates. Mark unvisited bins with NaN")
        if values.ndim < 3:
            values = values[None] if settings.y else np.atleast_2d(values)[:, None]
        elif _has_units_last(values):
            values = np.moveaxis(values, 2, 0)
        check_unit_count(len(values))
        if values[0].size > MAX_BINS:
            raise UnreadableError(f"a map is over the limit of {MAX_BINS:,} bins. Use wider bins")
        return Maps(values, source.unit_names(settings.unit, len(values)))


def _has_units_last(values: Floats) -> bool:
    """As MATLAB users stack them. Neighbouring bins are more alike than neighbouring units."""
    if 1 in values.shape:
        return values.shape[2] == 1 and 1 not in values.shape[:2]
    steps = [np.ma.masked_invalid(np.diff(values, axis=axis) ** 2).mean() for axis in range(3)]
    return bool(steps[2] > 1.5 * max(steps[:2]))
