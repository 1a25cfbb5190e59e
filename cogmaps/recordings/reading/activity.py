"""Each unit's value in each frame: calcium traces, counts, or a network's rates."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from analysis.spatial.rate_maps import Floats
from cogmaps.recordings.reading.arrays import Arrays
from cogmaps.recordings.reading.clocks import FRAMES, Clock
from cogmaps.recordings.reading.nwb import nwb_activity
from cogmaps.recordings.reading.sources import (
    MAX_UNITS,
    check_unit_count,
    is_nwb,
    naming,
    open_source,
)
from cogmaps.recordings.settings import RecordingSettings
from envs.io.table import Table, is_row_count
from envs.io.text import UnreadableError
from envs.io.variables import as_label, is_called

OF_POSITIONS = ("time", "x", "y", "xy", "x2", "y2", "head_direction", "object_x", "object_y")
BEHAVIOUR = ("speed", "velocity", "heading", "trial", "lap", "likelihood")
INDEX = re.compile(rf"{'|'.join(FRAMES)}|index|sample|step|unnamed: \d+", re.IGNORECASE)
MIN_FRAMES = 100


@dataclass
class Activity:
    time: Floats | None  # seconds; None: the rows are the position samples
    values: Floats  # (time, unit); NaN where missing
    names: list[str]
    unit_known: bool  # of time: the user or the file stated it
    dropped: dict[str, int]


def read_activity(
    path: Path, settings: RecordingSettings, n_positions: int | None = None
) -> Activity:
    """`n_positions` is the number of rows that a file without a clock must have."""
    clock = Clock(
        "recording.activity_",
        settings.activity_time,
        settings.activity_time_unit,
        settings.activity_frame_rate,
        settings.activity_time_file,
    )
    with naming(path):
        source: Table | Arrays
        if is_nwb(path):
            source = nwb_activity(path, settings.activity_variable)
            clock = replace(clock, name="time", unit=None)
            settings = settings.model_copy(update={"activity_variable": "activity", "unit": "unit"})
        else:
            source = open_source(path, settings, [clock.name, settings.time, *FRAMES])
        own = clock.own_variable(source)
        if own is None and not (settings.time.isdecimal() or settings.frame_rate):
            own = source.find(settings.time)  # a lab gives its clocks one name
            clock = replace(clock, name=own) if own and not clock.file else clock
        if own and isinstance(source, Table):
            source.drop_empty_rows()
        files = [Path(f).expanduser() for f in (settings.positions, settings.positions_b) if f]
        with_path = path.resolve() in map(Path.resolve, files) and not is_nwb(path)
        is_shared = with_path and not clock.file and own == source.find(settings.time)
        stamps = None if is_shared else clock.stamps(source, settings)
        time, unit_known = stamps or (None, True)
        n_frames = len(time) if time is not None else None if clock.frame_rate else n_positions

        taken = [getattr(settings, key) for key in OF_POSITIONS]
        # A number such as x=1 means a column of the positions' file, and here may name a unit.
        taken = [name for name in taken if name and (with_path or not name.isdecimal())]
        others = [
            name
            for name in source.names
            if name == own or any(name == x or is_called(name, x) for x in (*taken, *BEHAVIOUR))
        ]
        dropped = {"stray_rows": len(source.stray_lines)}
        if isinstance(source, Table):
            has_clock = time is not None or with_path
            values, names = _columns(source, others, has_clock, settings.unit)
            unasked = set(source.names) - {*names, own, *(others if with_path else ())}
            dropped["other_columns"] = len(unasked)
        else:
            values = _matrix(source, others, n_frames, settings)
            names = source.unit_names(settings.unit, values.shape[1])
        if n_frames not in (None, len(values)):
            raise _unmatched(f"it has {len(values):,} rows", n_frames, time is None)
        if time is None:
            time = clock.counted(source, len(values))
        return Activity(
            time, np.where(np.isinf(values), np.nan, values), names, unit_known, dropped
        )


def _columns(
    table: Table, others: list[str], has_clock: bool, unit: str
) -> tuple[Floats, list[str]]:
    if table.find(unit):
        raise UnreadableError(f"it has a column {unit!r}. Give each unit a column of its own")
    for i, own in list(enumerate(table.header))[1:]:  # the first may be an index
        if not own and table.cells[i].notna().any():
            raise UnreadableError(f"column {i + 1} has no name. Name it, or remove it")
    check_unit_count(len(table.names) - len(others) - 1)
    columns: dict[str, Floats] = {}
    for own in table.names:
        if own in others or INDEX.fullmatch(own.replace(" ", "_")) or INDEX.fullmatch(own):
            continue
        values = table.numbers(own)
        if _only_rises(values):
            if not has_clock and not is_row_count(values):
                raise UnreadableError(
                    f"column {own} only ever rises, like a clock. Add "
                    f"recording.activity_time={own}, or remove the column"
                )
        elif columns.setdefault(as_label(own, ()), values) is not values:
            raise UnreadableError(f"two columns are called {own}. Give each unit its own name")
    if not columns or not len(table.cells):
        raise UnreadableError("it holds no units. Give a column for each, and a row for each frame")
    check_unit_count(len(columns))
    return np.array(list(columns.values())).T, list(columns)


def _matrix(
    source: Arrays, others: list[str], n_frames: int | None, settings: RecordingSettings
) -> Floats:
    name = settings.activity_variable or source.find("activity")
    shapes = {own: source.shape(own) for own in source.names if own not in others and not name}
    fitting = [own for own, shape in shapes.items() if shape and not INDEX.fullmatch(own)]
    fitting = [own for own in fitting if n_frames in shapes[own]] or fitting
    own = source.choose(name, fitting, "recording.activity_variable")
    values = source.numbers(own)
    shape = f"{own} has the shape {values.shape}"
    if values.ndim > 2 or not values.size:
        raise UnreadableError(f"{shape}. Give (time, unit)")
    values = values.reshape(len(values), -1)
    rows, columns = values.shape
    if n_frames is not None and n_frames not in values.shape:
        raise _unmatched(shape, n_frames, has_no_clock=True)
    if rows == columns or (n_frames is None and MIN_FRAMES <= rows < columns <= MAX_UNITS):
        fix = "Leave out one unit" if rows == columns else "Give the time of each frame"
        raise UnreadableError(f"{shape}, so either axis could be time. {fix}")
    values = values if rows == (n_frames or max(rows, columns)) else values.T
    check_unit_count(values.shape[1])
    if _only_rises(values[:, 0]):
        raise UnreadableError(f"the first unit of {own} only ever rises, like a clock. Remove it")
    return values


def _only_rises(values: Floats) -> bool:
    """As a clock or a counter does, and no cell."""
    steps = np.diff(values)
    return len(values) >= MIN_FRAMES and not (steps < 0).any() and bool((steps > 0).mean() > 0.5)


def _unmatched(what: str, n_frames: int, has_no_clock: bool) -> UnreadableError:
    return UnreadableError(
        f"{what}, for {n_frames:,} {'samples' if has_no_clock else 'times'}. Give its own clock "
        "with recording.activity_time, activity_time_file or activity_frame_rate"
    )
