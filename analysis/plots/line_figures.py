"""Curves side by side."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from analysis.plots.comparison_figures import STYLES, colour, label
from analysis.plots.figures import COLOURS, new_figure, tidy

MAX_COLUMNS = 3
MAX_MARKED = 25  # points on a line


class Lines(NamedTuple):
    """A line for each column, against the index, whose name labels the x axis."""

    table: pd.DataFrame
    what: str
    x_scale: str = "linear"
    y_scale: str = "linear"
    errors: pd.DataFrame | None = None  # half-widths of a band about each line
    y_range: tuple[float, float] | None = None  # the axis spans at least this
    gaps: bool = False  # a missing value breaks its line


def lines(panels: Mapping[str, Lines]) -> Figure:
    """By title. A name keeps its colour from panel to panel."""
    n_columns = min(len(panels), MAX_COLUMNS)
    n_rows = math.ceil(len(panels) / n_columns)
    figure = new_figure(3.1 * n_rows)
    names = list(dict.fromkeys(name for panel in panels.values() for name in panel.table))
    for k, (title, panel) in enumerate(panels.items()):
        axes = figure.add_subplot(n_rows, n_columns, k + 1)
        for j, (name, column) in enumerate(panel.table.items()):
            values, ink = column if panel.gaps else column.dropna(), colour(names.index(name))
            ink = COLOURS["untrained"] if name == "untrained" else ink
            style = STYLES[j % len(STYLES)] + "o" * (len(values) <= MAX_MARKED)
            axes.plot(values, style, ms=3, color=ink, label=label(name).replace("_", " "))
            if panel.errors is not None:
                low, high = column - panel.errors[name], column + panel.errors[name]
                axes.fill_between(column.index, low, high, color=ink, alpha=0.25, lw=0)
        axes.set(xlabel=panel.table.index.name, ylabel=panel.what)
        axes.set(xscale=panel.x_scale, yscale=panel.y_scale)
        if panel.y_range:
            axes.update_datalim([(0, y) for y in panel.y_range], updatex=False)
            axes.autoscale_view()
        axes.set_title(label(title).replace("_", " "), fontsize=10)
        axes.legend(frameon=False, fontsize=8)
        tidy(axes)
    return figure
