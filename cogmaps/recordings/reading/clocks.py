"""The time of each row: from the file itself, from another file, or from a frame rate."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from analysis.spatial.rate_maps import Floats
from cogmaps.recordings.reading.sources import naming, open_source
from cogmaps.recordings.settings import PositionSettings
from envs.io.table import Table
from envs.io.text import UnreadableError
from envs.io.variables import Variables

SECONDS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "µs", "μs", "usec", "microseconds"), 1e-6),
}
FRAMES = ("frame", "frames", "frame_idx", "frame_index", "frame_number")


@dataclass(frozen=True)
class Clock:
    """The settings that start with `prefix`, as in recording.activity_time."""

    prefix: str
    name: str
    unit: str | None
    frame_rate: float | None
    file: str | None

    def own_variable(self, source: Variables) -> str | None:
        if self.name != "time" and not self.file:
            return source.need(self.name, f"{self.prefix}time")
        return source.find(self.name)

    def stamps(self, source: Variables, settings: PositionSettings) -> tuple[Floats, bool] | None:
        """Saved times in seconds, if there are any, and whether their unit was stated."""
        if self.file:
            with naming(path := Path(self.file).expanduser()):
                other = open_source(path, settings, [self.name])
                if isinstance(other, Table):
                    other.drop_empty_rows()
                lone = other.names[0] if len(other.names) == 1 else None
                return self._seconds(other, lone or other.need(self.name, f"{self.prefix}time"))
        own = self.own_variable(source)
        return None if own is None else self._seconds(source, own)

    def counted(self, source: Variables, n_rows: int) -> Floats | None:
        """By the frame rate, if it is given."""
        if self.frame_rate is None:
            return None
        frames = frame_numbers(source, n_rows)
        return (np.arange(n_rows) if frames is None else frames) / self.frame_rate

    def _seconds(self, source: Variables, own: str) -> tuple[Floats, bool]:
        time = source.numbers(own)
        if time.ndim > 1:
            raise UnreadableError(f"{own} is a matrix. Give one time for each sample")
        if self.frame_rate is None:
            scale = seconds_per_unit(source, own, self.unit)
            return time * (scale or 1), scale is not None
        if len(time) > 1 and np.nanmedian(np.diff(time)) != 1:
            raise UnreadableError(
                f"{own} holds times, not frame numbers. Leave out {self.prefix}frame_rate"
            )
        return time / self.frame_rate, True


def frame_numbers(source: Variables, n_rows: int) -> Floats | None:
    """Frames that were not saved leave gaps in these, which counting the rows would close."""
    found = (source.numbers(own) for own in map(source.find, FRAMES) if own)
    return next((frames for frames in found if frames.shape == (n_rows,)), None)


def seconds_per_unit(source: Variables, own: str, stated: str | None) -> float | None:
    unit = stated or source.unit_of(own)
    if unit is not None and unit not in SECONDS:
        raise UnreadableError(f"{own} is in {unit!r}. Give it in s, ms or us")
    return None if unit is None else SECONDS[unit]
