"""An animal's path, with its head direction and any object's place."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from analysis.spatial.rate_maps import Floats
from cogmaps.recordings.reading.angles import placeholders, to_radians
from cogmaps.recordings.reading.arrays import LONE, Arrays, numbered
from cogmaps.recordings.reading.clocks import Clock, frame_numbers
from cogmaps.recordings.reading.nwb import nwb_positions
from cogmaps.recordings.reading.poses import ANIMAL, HEADINGS, is_pose_table, read_poses
from cogmaps.recordings.reading.sources import is_nwb, naming, open_source
from cogmaps.recordings.settings import PositionSettings, RecordingSettings
from envs.io.table import Table
from envs.io.text import UnreadableError
from envs.io.variables import Variables

METRES = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "in": 0.0254}
SPELLED = {"meter": "m", "centimeter": "cm", "millimeter": "mm", "pixel": "px", "inche": "in"}


@dataclass
class Positions:
    time: Floats  # seconds
    xy: Floats  # (time, 1 or 2)
    heading: Floats | None  # radians, if the file has them
    objects: Floats | None
    unit_known: bool  # of time: the user or the file stated it
    behind: Floats | None = None  # (time, 2) a second LED or body part, if there is no `heading`
    length_unit: str | None = None  # such as m, cm or px, if the file states it
    dropped: dict[str, int] = field(default_factory=dict)


def read_positions(path: Path, settings: PositionSettings) -> Positions:
    with naming(path):
        source, settings, dropped = _open(path, settings)
        source, settings = _with_columns_of_xy(source, settings)
        if isinstance(source, Table) and source.find(settings.time):
            source.drop_empty_rows()
        axes = ["x", "y"] if settings.y else ["x"]
        stated = (_length_unit(source, _need(source, settings, key)) for key in axes)
        unit = next(filter(None, stated), None)
        xy = _lengths(source, settings, axes, unit)
        time, unit_known = _time(source, settings, len(xy))
        positions = Positions(time, xy, None, None, unit_known, None, unit, dropped)

        def given(*keys: str) -> bool:
            """Optional variables may be absent or empty, unless the user named them."""
            names = [getattr(settings, key) for key in keys]
            if None in names or (names == list(keys) and not any(map(source.find, keys))):
                return False
            return bool(np.isfinite(source.numbers(_need(source, settings, keys[0]))).any())

        if given("head_direction"):
            own = _need(source, settings, "head_direction")
            angles = _column(source, settings, "head_direction")
            is_lost = placeholders(angles)
            dropped["placeholder_headings"] = int(is_lost.sum())
            positions.heading = to_radians(
                np.where(is_lost | np.isinf(angles), np.nan, angles),
                source.unit_of(own),
                settings.head_direction_unit,
                f"{settings.section}.head_direction_unit",
            )
        elif settings.y and given("x2", "y2"):
            positions.behind = _lengths(source, settings, ["x2", "y2"], unit)
        if settings.y and given("object_x", "object_y"):
            positions.objects = _lengths(source, settings, ["object_x", "object_y"], unit)
        return positions


def _open(
    path: Path, settings: PositionSettings
) -> tuple[Table | Arrays, PositionSettings, dict[str, int]]:
    """The file's variables, the settings that name them, and what was left out."""
    if is_nwb(path):
        source = nwb_positions(path, settings)
        heading = source.find("head_direction")
        names = {"time": "time", "time_unit": None, "xy": "xy", "head_direction": heading}
        return source, settings.model_copy(update=names), {}
    expected = [settings.time, settings.x, settings.y or "", *HEADINGS]
    opened = open_source(path, settings, expected, [ANIMAL])
    dropped = {"stray_rows": len(opened.stray_lines)}
    if isinstance(opened, Table) and is_pose_table(opened) and settings.x == "x":
        poses, unlikely = read_poses(opened, settings)
        time = "time" if settings.time in HEADINGS else settings.time
        names = {"time": time, "xy": None, "x2": "x2", "y2": "y2"}
        return poses, settings.model_copy(update=names), dropped | unlikely
    if settings.body_part or settings.body_part_behind:
        raise UnreadableError(
            f"it is no table from DeepLabCut or SLEAP. Name its columns with {settings.section}.x "
            "and y in place of body_part"
        )
    return opened, settings, dropped


def _with_columns_of_xy(
    source: Table | Arrays, settings: PositionSettings
) -> tuple[Table | Arrays, PositionSettings]:
    """The columns of the variable `xy` become the variables 1, 2, 3."""
    if not settings.xy and source.names != [LONE]:
        return source, settings
    own = source.need(settings.xy or LONE, f"{settings.section}.xy")
    if isinstance(source, Table):
        return source, settings.model_copy(update={"x": own, "y": None})
    matrix = source.numbers(own)
    if matrix.ndim > 2:
        raise UnreadableError(f"{own} has the shape {matrix.shape}. Give (time, 2)")
    matrix = np.atleast_2d(matrix)
    columns = matrix.T if matrix.shape[0] > matrix.shape[1] else matrix
    names = numbered(len(columns))
    if not settings.x.isdecimal():
        if len(columns) > 2 and not settings.as_saved:
            key = settings.section
            raise UnreadableError(
                f"positions have {len(columns)} axes. Choose the two of the floor by number, as "
                f"in {key}.x=1 {key}.y=2"
            )
        settings = settings.model_copy(update={"x": "1", "y": "2" if names[1:] else None})
    units = dict.fromkeys((n for n in names if n != settings.time), source.unit_of(own) or "")
    variables = {**source.arrays, **dict(zip(names, columns, strict=True))}
    return Arrays(variables, {**source.units, **units}), settings


def _time(source: Variables, settings: PositionSettings, n_rows: int) -> tuple[Floats, bool]:
    key = settings.section
    file = settings.time_file if isinstance(settings, RecordingSettings) else None
    clock = Clock(f"{key}.", settings.time, settings.time_unit, settings.frame_rate, file)
    if (stamps := clock.stamps(source, settings)) is None:
        if (counted := clock.counted(source, n_rows)) is None:
            source.need(settings.time, f"{key}.time", f", or give {key}.frame_rate=HZ")
        return np.asarray(counted), True
    time, unit_known = stamps
    if len(time) != n_rows:
        frames = frame_numbers(source, n_rows) if file else None
        # SLEAP saves no row for a frame without an animal.
        skips = frames is not None and frames[-1] >= n_rows
        if frames is None or not skips or not np.isin(frames, range(len(time))).all():
            raise UnreadableError(
                f"positions and times differ in length: {n_rows:,} and {len(time):,}"
            )
        time = time[frames.astype(int)]
    return time, unit_known


def _need(source: Variables, settings: PositionSettings, key: str) -> str:
    otherwise = {
        "x": f", or one variable for both axes with {settings.section}.xy"
        * isinstance(source, Arrays),
        "y": ", or null on a linear track",
    }
    return source.need(getattr(settings, key), f"{settings.section}.{key}", otherwise.get(key, ""))


def _column(source: Variables, settings: PositionSettings, key: str) -> Floats:
    own, x = _need(source, settings, key), _need(source, settings, "x")
    values = source.numbers(own)
    if values.ndim > 1:
        raise UnreadableError(f"{own} is a matrix. If it holds x and y, set {settings.section}.xy")
    if own != x and len(values) != len(source.numbers(x)):
        raise UnreadableError(f"{own} and {x} differ in length")
    return values


def _lengths(
    source: Variables, settings: PositionSettings, keys: list[str], unit: str | None
) -> Floats:
    """(time, key), in `unit`."""
    columns = []
    for key in keys:
        own, values = _need(source, settings, key), _column(source, settings, key)
        if (its := _length_unit(source, own)) and unit and its != unit and not settings.as_saved:
            if its not in METRES or unit not in METRES:
                raise UnreadableError(f"{own} is in {its}, and the path in {unit}. Use one unit")
            values = values * (METRES[its] / METRES[unit])
        columns.append(values)
    return np.column_stack(columns)


def _length_unit(source: Variables, own: str) -> str | None:
    """Other words in brackets, as in x (nose), are no unit."""
    unit = (source.unit_of(own) or "").strip().replace("metre", "meter").replace("µ", "u")
    unit = SPELLED.get(unit.removesuffix("s"), unit)
    return unit if unit in (*METRES, "px") else None
