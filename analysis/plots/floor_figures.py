"""Views from above: paths, maps of value, and arrows of a policy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from analysis.plots.comparison_figures import colour, label
from analysis.plots.figures import WIDTH, new_figure
from analysis.spatial.correlation import standardise
from analysis.spatial.rate_maps import Floats

FEWEST_COLUMNS = 3  # or one floor would fill the page


@dataclass(frozen=True)
class Floor:
    low: Floats  # (xy,) corners of the view, and of the image
    high: Floats
    walls: Floats  # (wall, end, xy)
    title: str = ""
    image: Floats | None = None  # (y, x), y ascending, on its own scale
    paths: Sequence[Floats] = ()  # each (time, xy), with a dot at its start
    goals: Floats | None = None  # (goal, xy); the first ones go with the paths
    arrows: tuple[Floats, Floats] | None = None  # (point, xy) and the vectors there


def floors(rows: Sequence[Sequence[Floor]]) -> Figure:
    n_columns = max(FEWEST_COLUMNS, *map(len, rows))
    width, height = rows[0][0].high - rows[0][0].low
    figure = new_figure(len(rows) * (0.3 + WIDTH / n_columns * min(height / width, 1)))
    for row, cells in zip(rows, figure.subplots(len(rows), n_columns, squeeze=False), strict=True):
        for axes in cells:
            axes.set_axis_off()
        for floor, axes in zip(row, cells, strict=False):
            (left, bottom), (right, top) = floor.low, floor.high
            if floor.image is not None and np.isfinite(standardise(floor.image[None])).any():
                alpha = 0.55 if len(floor.paths) or floor.arrows else 1
                axes.imshow(
                    floor.image, origin="lower", extent=(left, right, bottom, top), alpha=alpha
                )
            axes.add_collection(LineCollection(list(floor.walls), color="black", lw=1.5))
            for k, path in enumerate(floor.paths):
                axes.plot(*path.T, "-o", color=colour(k + 1), lw=1, ms=4, markevery=[0])
            if floor.arrows is not None and np.nan_to_num(floor.arrows[1]).any():
                points, vectors = floor.arrows
                scale = np.nanmax(np.hypot(*vectors.T)) * np.sqrt(len(points))  # they just touch
                axes.quiver(*points.T, *vectors.T, pivot="mid", scale=1.2 * scale)
            for k, goal in enumerate(() if floor.goals is None else floor.goals):
                ink = colour(k + 1) if k < len(floor.paths) else "white"
                axes.plot(*goal, "*", color=ink, mec="black", mew=0.5, ms=11)
            edge = 0.02 * (right - left)
            axes.set(xlim=(left - edge, right + edge), ylim=(bottom - edge, top + edge))
            axes.set_title(label(floor.title).replace("_", " "), fontsize=8)
            axes.set_aspect("equal")
    return figure
