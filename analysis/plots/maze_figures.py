"""Activity drawn on a maze, with each place's latent states side by side."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from analysis.plots.figures import new_figure, unit_scale
from analysis.spatial.rate_maps import Floats

N_COLUMNS = 6


def on_the_maze(rows: dict[str, tuple[Floats, Sequence[object]]], positions: Floats) -> Figure:
    """A row for each kind of cell: (unit, state) rates and the units' names. A place of (state, xy)
    `positions`, in steps, is cut into a slice for each of its states, from left to right."""
    _, place, n_here = np.unique(positions, axis=0, return_inverse=True, return_counts=True)
    place = place.ravel()
    rank = np.array([(place[:k] == own).sum() for k, own in enumerate(place)])
    widths = 0.9 / n_here[place]
    corners = positions - 0.45 + np.stack([rank * widths, 0 * rank], axis=1)
    slices = [Rectangle(xy, width, 0.9) for xy, width in zip(corners, widths, strict=True)]
    low, high = positions.min(axis=0) - 0.5, positions.max(axis=0) + 0.5
    figure = new_figure(len(rows) * (0.4 + min(1.6 * (high - low)[1] / (high - low)[0], 2.4)))
    cells = figure.subplots(len(rows), N_COLUMNS, squeeze=False)
    for row, (kind, (rates, names)) in zip(cells, rows.items(), strict=True):
        for axes in row:
            axes.set(xticks=[], yticks=[], frame_on=False, aspect="equal")
            axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        row[0].set_ylabel(kind if len(names) else f"{kind}: none", fontsize=9)
        for axes, own, name in zip(row, unit_scale(rates[:, None])[:, 0], names, strict=False):
            axes.add_collection(PatchCollection(slices, array=own, clim=(0, 1)))
            axes.set_title(str(name), fontsize=8, parse_math=False)
    return figure
