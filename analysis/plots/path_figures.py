"""Figures of path integration."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from analysis.plots.comparison_figures import colour
from analysis.plots.figures import COLOURS, new_figure, tidy, unit_scale
from analysis.spatial.rate_maps import Floats

LINES = {"standing_still": ("--", "#E69F00"), "best_readout": ("--", "#000000")}


class Drawn(NamedTuple):
    positions: Floats  # (walk, time, xy)
    located: Floats
    walls: Floats  # (wall, end, xy)
    low: Floats
    high: Floats


def integration(errors: pd.DataFrame, walks: Drawn) -> Figure:
    """A line for each column against the step, beside some walks."""
    figure = new_figure(3.6)
    curves, floor = figure.subplots(1, 2, width_ratios=(1.7, 1))
    for name, values in errors.items():
        style, ink = LINES.get(str(name), ("-", COLOURS.get(str(name))))
        width = 3 if name == "trained" else 1.5
        curves.plot(values, style, color=ink, lw=width, label=str(name).replace("_", " "))
    curves.axvline(walks.positions.shape[1], color="0.5", lw=1, ls=":")
    # A readout of coordinates can run off to any distance.
    top = min(errors.max().max(), np.linalg.norm(walks.high - walks.low))
    curves.set(xlabel="step", ylabel="position error", xlim=(0, None), ylim=(0, 1.05 * top))
    curves.legend(frameon=False, fontsize=8, loc="lower left", bbox_to_anchor=(0, 1), ncols=4)
    tidy(curves)

    floor.add_collection(LineCollection(list(walks.walls), color="0.4"))
    for k, (true, located) in enumerate(zip(walks.positions, walks.located, strict=True)):
        wraps = abs(np.diff(true, axis=0, prepend=true[:1])) > (walks.high - walks.low) / 2
        floor.plot(*np.where(wraps, np.nan, true).T, color="black", lw=1)
        floor.plot(*located.T, ".", color=colour(k), ms=4, alpha=0.7)
    margin = 0.03 * (walks.high - walks.low).max()
    x_limits, y_limits = np.column_stack([walks.low - margin, walks.high + margin])
    floor.set(xlim=x_limits, ylim=y_limits, aspect="equal", frame_on=not len(walks.walls))
    return figure


def lesions(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Each table has the columns `intact` and `lesion`, and then one for each random lesion."""
    figure = new_figure(3.0)
    panels = figure.subplots(1, len(tables), sharey=True, squeeze=False)[0]
    for axes, (title, table) in zip(panels, tables.items(), strict=True):
        axes.plot(table.iloc[:, 2:], color="0.7", lw=1)[0].set_label("random units")
        axes.plot(table["lesion"], color=colour(1), lw=2.5, label="these units")
        axes.plot(table["intact"], color=COLOURS["trained"], lw=2.5, label="intact")
        axes.set(xlabel="step", title=title)
        tidy(axes)
    panels[0].set(ylabel="position error", ylim=(0, None))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def map_rows(rows: Mapping[str, Floats]) -> Figure:
    """A row of (unit, y, x) maps for each name."""
    figure = new_figure(1.05 * len(rows))
    cells = figure.subplots(len(rows), max(map(len, rows.values())), squeeze=False)
    for row, (name, maps) in zip(cells, rows.items(), strict=True):
        for axes, rates in zip(row, unit_scale(maps), strict=True):
            axes.imshow(rates, origin="lower", vmin=0, vmax=1)
            axes.set(xticks=[], yticks=[], frame_on=False)
        row[0].set_ylabel(name, fontsize=8)
    return figure
