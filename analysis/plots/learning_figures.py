"""Figures of groups of subjects who learn."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from analysis.plots.figures import new_figure, tidy

MAX_COLUMNS = 4
VERDICTS = {1: ("present", "#0072B2"), 0: ("absent", "#999999"), -1: ("reversed", "#D55E00")}


def _plain(text: object) -> str:
    """Users' names are not mathematics."""
    return str(text).replace("$", r"\$")


def _colours(names: pd.Series) -> dict[Any, Any]:
    palette = colormaps["tab10" if names.nunique() <= 10 else "tab20"]
    return {name: palette(k % palette.N) for k, name in enumerate(names.unique())}


def _panels(n: int, height: float, **shared: bool) -> tuple[Figure, list[Axes]]:
    n_rows, n_columns = -(-n // MAX_COLUMNS), min(n, MAX_COLUMNS)
    figure = new_figure(height * n_rows + 0.5)
    panels = list(figure.subplots(n_rows, n_columns, squeeze=False, **shared).flat)  # type: ignore[call-overload]
    for axes in panels:
        tidy(axes)
        axes.set_visible(axes in panels[:n])
    return figure, panels[:n]


def _legend(figure: Figure, colours: Mapping[Any, Any]) -> None:
    patches = [Patch(color=colour) for colour in colours.values()]
    labels = list(map(_plain, colours))
    figure.legend(patches, labels, loc="outside lower center", ncols=4, frameon=False, fontsize=8)


def curves(table: pd.DataFrame, starts: Mapping[str, int], what: str) -> Figure:
    """Columns: panel, line, block, mean, low and high. `starts` has each phase's first block."""
    figure, panels = _panels(table["panel"].nunique(), 2.5, sharey=True, sharex=True)
    colours = _colours(table["line"])
    for k, (title, rows) in enumerate(table.groupby("panel", sort=False)):
        axes = panels[k]
        for name, line in rows.groupby("line", sort=False):
            axes.plot(line["block"], line["mean"], lw=1.2, color=colours[name])
            band = line["block"], line["low"], line["high"]
            axes.fill_between(*band, color=colours[name], alpha=0.3, lw=0)
        for phase, start in starts.items():
            axes.axvline(start, color="#999999", lw=0.6, ls=":")
            place: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "va": "top"}
            axes.text(start, 1, _plain(phase), rotation=90, size=6, color="#666666", **place)
        axes.set_title(_plain(title), fontsize=9)
        axes.set(xlabel="block", ylabel="" if k % MAX_COLUMNS else what)
    _legend(figure, colours)
    return figure


def criterion(table: pd.DataFrame) -> Figure:
    """Columns: phase, condition, group, mean, low, high and reached."""
    figure, panels = _panels(table["phase"].nunique(), 3.0)
    colours, conditions = _colours(table["group"]), list(table["condition"].unique())
    width = 0.8 / len(colours)
    for axes, (phase, rows) in zip(panels, table.groupby("phase", sort=False), strict=True):
        for group, own in rows.groupby("group", sort=False):
            x = own["condition"].map(conditions.index) + list(colours).index(group) * width
            error = own["high"] - own["mean"]
            bars = axes.bar(
                x - 0.4 + width / 2, own["mean"], width, yerr=error, color=colours[group]
            )
            short = [f"{int(100 * share)}%" if share < 1 else "" for share in own["reached"]]
            axes.bar_label(bars, short, fontsize=7)
        axes.set_xticks(range(len(conditions)), conditions, rotation=25, ha="right")
        axes.set(title=_plain(phase), ylabel="trials to criterion")
    _legend(figure, colours)
    return figure


def effects(table: pd.DataFrame) -> Figure:
    """Columns: effect, condition, difference, low, high, d and verdict."""
    figure, panels = _panels(table["effect"].nunique(), 1.0 + 0.3 * table["condition"].nunique())
    for axes, (name, rows) in zip(panels, table.groupby("effect", sort=False), strict=True):
        for y, row in enumerate(rows.to_dict("records")):
            error, colour = row["high"] - row["difference"], VERDICTS[int(row["verdict"])][1]
            axes.errorbar(row["difference"], y, xerr=error, fmt="o", ms=4, color=colour)
        labels = rows["condition"] + rows["d"].map("\nd = {:.2f}".format)
        axes.set_yticks(np.arange(len(rows)), labels, fontsize=8)
        axes.axvline(0, color="black", lw=0.8)
        axes.set(xlabel="higher less lower", ylim=(len(rows) - 0.5, -0.5))
        axes.set_title(_plain(name), fontsize=9)
    _legend(figure, dict(VERDICTS.values()))
    return figure
