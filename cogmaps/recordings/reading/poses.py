"""Body parts out of the CSV files of DeepLabCut and SLEAP."""

import numpy as np

from analysis.spatial.rate_maps import Bools, Floats
from cogmaps.recordings.reading.arrays import Arrays
from cogmaps.recordings.settings import PositionSettings
from envs.io.table import Table
from envs.io.text import UnreadableError
from envs.io.variables import listing

HEADINGS = ("coords", "frame_idx")  # of the frame number, in each program
ANIMAL = "track"  # SLEAP's column


def is_pose_table(table: Table) -> bool:
    is_deeplabcut = table.header[:1] == ["coords"] and any("bodyparts" in r for r in table.above)
    return is_deeplabcut or {"frame_idx", "instance.score"} <= set(table.header)


def read_poses(table: Table, settings: PositionSettings) -> tuple[Arrays, dict[str, int]]:
    """The variables frame, x, y, x2 and y2, and counts of the unlikely points that are now NaN."""
    table.drop_empty_rows()
    if table.header[0] == "coords":
        levels = [row for row in table.above if row[:1] in (["individuals"], ["bodyparts"])]
        names = [".".join(cells) for cells in zip(*levels, table.header, strict=False)]
        table.rename(["frame_idx", *(name.replace(".likelihood", ".score") for name in names[1:])])
    frames = table.numbers("frame_idx")
    nodes = [name.removesuffix(".x") for name in table.names if name.endswith(".x")]
    everywhere = np.ones(len(frames), dtype=bool)
    parts = {node: (node, everywhere) for node in nodes}
    if ANIMAL in table.names and len(np.unique(frames)) < len(frames):  # a row for each animal
        animals = table.labels(ANIMAL)
        rows = {animal: animals == animal for animal in dict.fromkeys(animals)}
        parts = {f"{animal}.{node}": (node, rows[animal]) for animal in rows for node in nodes}

    def choose(key: str) -> tuple[str, Bools]:
        name = getattr(settings, key)
        found = [own for own in parts if name is None or f".{own}".endswith(f".{name}")]
        if name not in parts and len(found) != 1:
            raise UnreadableError(
                f"it tracks {listing(list(parts))}. Name one with {settings.section}.{key}=NAME"
            )
        return parts[name if name in parts else found[0]]

    node, own_rows = choose("body_part")
    if len(np.unique(frames[own_rows])) < own_rows.sum():
        raise UnreadableError("a frame has several poses. Keep one, or give each animal a track")
    variables, dropped = {"frame": frames[own_rows]}, {}
    (variables["x"], variables["y"]), dropped["unlikely_poses"] = _likely(
        table, node, own_rows, settings.min_likelihood
    )
    if settings.body_part_behind:
        behind, its_rows = choose("body_part_behind")
        if behind == node or (its_rows != own_rows).any():
            raise UnreadableError("body_part_behind must be another part of the same animal")
        (variables["x2"], variables["y2"]), dropped["unlikely_headings"] = _likely(
            table, behind, own_rows, settings.min_likelihood
        )
    return Arrays(variables, {"x": "px"}), dropped


def _likely(table: Table, node: str, rows: Bools, least: float) -> tuple[Floats, int]:
    xy = np.array([table.numbers(table.need(f"{node}.{axis}", "body_part")) for axis in "xy"])
    scores = table.numbers(f"{node}.score") if f"{node}.score" in table.names else np.nan
    is_unlikely = (scores < least) & np.isfinite(xy).all(axis=0)
    return np.where(is_unlikely, np.nan, xy)[:, rows], int(is_unlikely[rows].sum())
