"""Figures of working memory."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from analysis.plots.comparison_figures import colour
from analysis.plots.figures import COLOURS, new_figure, tidy
from analysis.spatial.rate_maps import Floats


def decoding(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each table: a group of bars for each row, and a colour for each column."""
    figure = new_figure(2.9)
    widths = [1 + len(table) ** 0.7 for table in tables.values()]
    panels = figure.subplots(1, len(tables), sharey=True, squeeze=False, width_ratios=widths)[0]
    for axes, (what, table) in zip(panels, tables.items(), strict=True):
        inks: list[Any] = [COLOURS.get(str(name), "#000000") for name in table]
        table.plot.bar(ax=axes, color=inks, width=0.8, rot=0, legend=False, xlabel=what)
        tidy(axes)
    panels[0].set(ylabel="decoded on new trials", ylim=(0, 1.03))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def histograms(values: Mapping[str, Floats], what: str, counted: str) -> Figure:
    figure = new_figure(2.4)
    axes = figure.subplots()
    for name, own in values.items():
        bins = np.linspace(0, 1, 41).tolist()
        axes.hist(own[np.isfinite(own)], bins, alpha=0.7, label=name, color=COLOURS.get(name))
    axes.set(xlabel=what, ylabel=counted)
    figure.legend(loc="outside right upper", frameon=False)
    tidy(axes)
    return figure


def sorted_units(panels: Mapping[str, Floats], columns: str, what: str) -> Figure:
    """Each (unit, column) array as an image, with units in the order of their peaks. Units that are
    NaN throughout are left out."""
    figure = new_figure(3.2)
    row = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, values) in zip(row, panels.items(), strict=True):
        known = np.nan_to_num(values[np.isfinite(values).any(axis=1)])
        axes.set(title=title, xlabel=columns, ylabel=f"{len(known)} units", yticks=[])
        axes.xaxis.get_major_locator().set_params(integer=True)
        if len(known):
            order = np.lexsort((-known.max(axis=1), known.argmax(axis=1)))
            image = axes.imshow(
                known[order], "magma", aspect="auto", interpolation="nearest", vmin=0
            )
            figure.colorbar(image, label=what)
    return figure


def ranks(points: Floats, angles: Floats, accuracies: Floats) -> Figure:
    """(plane, rank, item, 2) codes in each rank's plane, above two (rank, rank) tables."""
    figure = new_figure(5.2)
    top, bottom = figure.subfigures(2, 1, squeeze=False)[:, 0]
    planes = top.subplots(1, len(points), squeeze=False, sharex=True, sharey=True)[0]
    for k, (axes, codes) in enumerate(zip(planes, points, strict=True)):
        for rank, ring in enumerate(codes):
            axes.plot(
                *np.vstack([ring, ring[:1]]).T,
                "-o",
                ms=4,
                color=colour(rank),
                label=f"rank {rank + 1}",
            )
        axes.set(title=f"the plane of rank {k + 1}", aspect="equal", xticks=[], yticks=[])
    top.legend(*planes[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    tables = (
        ("angle between planes", angles, 90, "rank"),
        ("item decoded", accuracies, 1, "of rank"),
    )
    for axes, (title, table, most, across) in zip(bottom.subplots(1, 2), tables, strict=True):
        axes.imshow(table, "Blues", vmin=0, vmax=1.6 * most)
        for (i, j), value in np.ndenumerate(table):
            axes.text(
                j, i, f"{value:.0f}°" if most > 1 else f"{value:.2f}", ha="center", va="center"
            )
        names = [str(k + 1) for k in range(len(table))]
        axes.set(title=title, ylabel="plane", xlabel=across)
        axes.set_xticks(range(len(table)), names)
        axes.set_yticks(range(len(table)), names)
    return figure


def planes(panels: Mapping[str, Floats]) -> Figure:
    """(cue, item, 3) mean states: a ring for each cue, and a colour for each item."""
    figure = new_figure(3.4)
    for k, (title, points) in enumerate(panels.items()):
        axes = figure.add_subplot(1, len(panels), k + 1, projection="3d")
        inks, reach = (
            colormaps["hsv"](np.arange(points.shape[1]) / points.shape[1]),
            abs(points).max(),
        )
        for ring, mark, style, cue in zip(
            points, "o^", ("-", "--"), ("top", "bottom"), strict=True
        ):
            axes.plot(*np.vstack([ring, ring[:1]]).T, style, color="0.3", label=f"{cue} cued")
            axes.scatter(*ring.T, c=inks, marker=mark, s=50, depthshade=False)
        limits = (-reach, reach) if reach else (-1, 1)
        axes.set(
            xlim=limits, ylim=limits, zlim=limits, xticklabels=[], yticklabels=[], zticklabels=[]
        )
        axes.set_title(title, fontsize=10)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure
