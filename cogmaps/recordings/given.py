"""A user's arrays in place of an animal's files, to be checked and cleaned in the same way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.spatial.rate_maps import Floats
from cogmaps.errors import UserError
from cogmaps.evaluation.protocols import Recording
from cogmaps.recordings.reading import Activity, Maps, Positions, Spikes
from cogmaps.recordings.reading.activity import BEHAVIOUR, INDEX, OF_POSITIONS
from cogmaps.recordings.reading.angles import placeholders
from cogmaps.recordings.reading.clocks import SECONDS
from cogmaps.recordings.sessions import LAYER, Counts, Reader, load_recording
from cogmaps.recordings.settings import FILES, RecordingSettings
from envs.io.variables import is_called


def as_floats(name: str, values: Any) -> Floats:
    try:
        return np.asarray(np.ma.filled(np.ma.asarray(values, dtype=float), np.nan))
    except (TypeError, ValueError):
        raise UserError(f"{name} must be an array of numbers") from None


@dataclass
class Given:
    """The arguments of `cogmaps.analyse`."""

    time: ArrayLike | None
    positions: ArrayLike | None
    spikes: Sequence[ArrayLike] | Mapping[Any, ArrayLike] | None
    activity: ArrayLike | None
    activity_time: ArrayLike | None
    heading: ArrayLike | None
    objects: ArrayLike | None
    maps: ArrayLike | None
    names: Sequence[Any] | None

    def load(self, settings: RecordingSettings) -> tuple[Recording, Counts]:
        """Messages and the report name each array where they would name its file."""
        given = {name for name, value in vars(self).items() if value is not None} - {"names"}
        kinds = given & {"spikes", "activity", "maps"}
        if len(kinds) != 1 or (
            given != kinds if "maps" in kinds else {"time", "positions"} - given
        ):
            raise UserError(
                "give a session, or time and positions with either spikes or activity, "
                "or maps alone"
            )
        for key in given.intersection(FILES):
            setattr(settings, key, key)
        if self.positions is not None and as_floats("positions", self.positions).shape[1:] < (2,):
            settings.y = None  # a linear track
        self._own_names: dict[str, Any] = {}
        reader = Reader(self._positions, self._activity, self._spikes, self._maps)
        recording, counts = load_recording(settings, reader)
        session = recording.sessions[0][LAYER]
        names = [self._own_names[name] for name in session.names or ()]
        recording.sessions[0][LAYER] = replace(session, names=names)
        return recording, counts

    def _named(self, default: Sequence[Any]) -> list[str]:
        names = list(default if self.names is None else self.names)
        self._own_names = {str(name): name for name in names}
        if not 0 < len(self._own_names) == len(names) == len(default):
            raise UserError(
                f"there are {len(default)} units and {len(self._own_names)} different names. "
                "Give one or more units, each with a name of its own"
            )
        return list(self._own_names)

    def _positions(self, _: object, settings: Any) -> Positions:
        time = as_floats("time", self.time) * SECONDS[settings.time_unit or "s"]
        xy = as_floats("positions", self.positions)
        heading, objects = (
            None if values is None else as_floats(name, values)
            for name, values in (("heading", self.heading), ("objects", self.objects))
        )
        dropped: dict[str, int] = {}
        if heading is not None:
            is_lost = placeholders(heading.ravel()).reshape(heading.shape)
            heading, dropped = (
                np.where(is_lost, np.nan, heading),
                {"placeholder_headings": int(is_lost.sum())},
            )
        if heading is not None and (abs(heading) > 4 * np.pi).any():
            raise UserError("heading looks like degrees. Give it in radians, from 0 to 2 pi")
        return Positions(
            np.atleast_1d(time), xy, heading, objects, bool(settings.time_unit), dropped=dropped
        )

    def _activity(self, _: object, settings: RecordingSettings, n_positions: int) -> Activity:
        values, unit = as_floats("activity", self.activity), settings.activity_time_unit
        values, time = values[:, None] if values.ndim == 1 else values, None
        if self.activity_time is not None:
            time = as_floats("activity_time", self.activity_time).ravel() * SECONDS[unit or "s"]
        n_times = n_positions if time is None else len(time)
        if values.ndim != 2 or len(values) != n_times:
            raise UserError(
                f"activity has the shape {values.shape}, but there are {n_times:,} times. Give "
                "it as (time, unit), with a row for each position or with activity_time"
            )
        columns = self.activity.columns if isinstance(self.activity, pd.DataFrame) else None
        for column in map(str, () if columns is None else columns):
            is_behaviour = any(is_called(column, name) for name in (*OF_POSITIONS, *BEHAVIOUR))
            if is_behaviour or INDEX.fullmatch(column):
                raise UserError(f"activity has the column {column!r}, which is no unit. Drop it")
        names = self._named(range(values.shape[1]) if columns is None else list(columns))
        return Activity(time, values, names, bool(unit), {})

    def _spikes(self, _: object, __: object, settings: RecordingSettings) -> Spikes:
        spikes = () if self.spikes is None else self.spikes
        given = (
            dict(spikes.items())
            if isinstance(spikes, Mapping | pd.Series)
            else dict(enumerate(spikes))
        )
        trains = [as_floats("spikes", times) for times in given.values()]
        if any(sum(n > 1 for n in times.shape) > 1 or not times.ndim for times in trains):
            raise UserError("spikes must be a list that holds a vector of times for each unit")
        seconds = SECONDS[settings.spike_time_unit or "s"]
        seconds = 1 / settings.sample_rate if settings.sample_rate else seconds
        pairs = zip(self._named(list(given)), trains, strict=True)
        return Spikes({name: seconds * times.ravel() for name, times in pairs}, {})

    def _maps(self, *_: object) -> Maps:
        values = as_floats("maps", self.maps)
        if values.ndim != 3:
            raise UserError(f"maps has the shape {values.shape}. Give it as (unit, y, x)")
        return Maps(values, self._named(range(len(values))))
