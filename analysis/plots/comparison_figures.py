"""Figures that set several runs, or several moments of one run, side by side."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.plots.figures import new_figure, tidy
from analysis.spatial.rate_maps import Floats
from analysis.stats.intervals import Interval

PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
STYLES = ("-", "--", "-.")
MARKERS = "os^Dv<>P"
LABEL_WIDTH = 40  # characters


def colour(k: int) -> str:
    return PALETTE[k % len(PALETTE)]


def label(text: object) -> str:
    """On up to three lines, and with no dollar signs that would be typeset as mathematics."""
    return textwrap.fill(str(text), LABEL_WIDTH, max_lines=3, placeholder="…").replace("$", r"\$")


def against_settings(settings: pd.DataFrame, metrics: pd.DataFrame) -> Figure:
    """Each metric against each setting: a dot for each run, and a bar at each value's mean."""
    figure = new_figure(0.6 + 2.2 * metrics.shape[1])
    panels = figure.subplots(
        metrics.shape[1], settings.shape[1], sharex="col", sharey="row", squeeze=False
    )
    for column, key in zip(panels.T, settings, strict=True):
        values = settings[key].dropna()
        is_number = all(type(value) in (int, float) for value in values)
        if is_number:
            x = values.astype(float).loc[np.isfinite]
            if x.min() > 0 and x.max() >= 10 * x.min():
                column[0].set_xscale("log")
        else:
            codes, names = pd.factorize(values.map(str), sort=True)
            x = pd.Series(codes, values.index)
            column[-1].set_xticks(range(len(names)), map(label, names), rotation=20, ha="right")
        if is_number and x.nunique() <= min(len(x) / 2, 6):  # a grid's values, not a search's
            column[-1].set_xticks(x.unique(), [f"{value:.3g}" for value in x.unique()])
            column[-1].set_xticks([], minor=True)
        column[-1].set_xlabel(label(key))
        for axes, name in zip(column, metrics, strict=True):
            y = metrics[name][x.index]
            axes.plot(x, y, "o", color=colour(0), alpha=0.6)
            if x.duplicated().any():
                axes.plot(y.groupby(x).mean(), "_", color="black", ms=22)
            axes.margins(x=0.15)
            tidy(axes)
    for axes, name in zip(panels[:, 0], metrics, strict=True):
        axes.set_ylabel(label(name), fontsize=9)
    return figure


def scatter(settings: pd.DataFrame, metrics: pd.DataFrame) -> Figure:
    """The second metric against the first: a mark for each run, its colour from the first setting
    and its shape from the others."""
    figure = new_figure(4.2)
    axes = figure.subplots()
    words = settings.map(str) if settings.shape[1] else pd.DataFrame({"": "runs"}, settings.index)
    colours = pd.factorize(words.iloc[:, 0])[0]
    shapes = pd.factorize(pd.Series([tuple(row[1:]) for row in words.to_numpy()]))[0]
    x, y = metrics.to_numpy(dtype=float).T
    for names, rows in words.groupby(list(words), sort=False).indices.items():
        name = ", ".join(map(label, np.atleast_1d(np.array(names))))
        lost = np.isnan(x[rows] + y[rows]).sum()
        axes.plot(
            x[rows],
            y[rows],
            MARKERS[shapes[rows[0]] % len(MARKERS)],
            color=colour(colours[rows[0]]),
            ms=8,
            alpha=0.7,
            label=name + (f" ({lost} undefined)" if lost else ""),
        )
        if 1 < len(set(x[rows])) < len(rows):  # a setting, with several seeds at each value
            means = pd.Series(y[rows]).groupby(x[rows]).mean()
            axes.plot(means, color=colour(colours[rows[0]]), lw=1)
    known = x[np.isfinite(x)]
    if len(known) and 0 < 10 * known.min() <= known.max():
        axes.set_xscale("log")
    axes.set(xlabel=label(metrics.columns[0]), ylabel=label(metrics.columns[1]))
    title = ", ".join(map(label, settings))
    figure.legend(loc="outside right upper", frameon=False, title=title, title_fontsize=9)
    tidy(axes)
    return figure


def banded_curves(
    curves: Mapping[str, Interval], agents: Mapping[str, Floats], x_label: str, y_label: str
) -> Figure:
    figure = new_figure(3.6)
    axes = figure.subplots()
    for k, (name, curve) in enumerate(curves.items()):
        style = STYLES[k // len(PALETTE) % len(STYLES)]
        axes.plot(curve.mean, style, color=colour(k), label=label(name))
        axes.fill_between(range(len(curve.mean)), *curve[1:], color=colour(k), alpha=0.2, lw=0)
    for (name, values), grey in zip(agents.items(), ("0.2", "0.6"), strict=False):
        axes.plot(values, ":", color=grey, label=name)
    axes.set(xlabel=x_label, ylabel=y_label, ylim=(0, 1.03))
    figure.legend(loc="outside right upper", frameon=False, fontsize=8)
    tidy(axes)
    return figure


def shares_by_group(shares: Mapping[str, pd.DataFrame]) -> Figure:
    """For each group a (seed, kind) table: a bar at the mean, and a dot for each seed."""
    figure = new_figure(3.2)
    axes = figure.subplots()
    kinds = list(dict.fromkeys(kind for table in shares.values() for kind in table))
    width = 0.8 / len(shares)
    for k, (name, table) in enumerate(shares.items()):
        x = np.arange(len(kinds)) + (k - (len(shares) - 1) / 2) * width
        values = table.reindex(columns=kinds).to_numpy(dtype=float)
        axes.bar(x, values.mean(axis=0), 0.9 * width, color=colour(k), label=label(name))
        axes.plot(x, values.T, ".", color="0.15", ms=3)
    axes.set_xticks(range(len(kinds)), map(label, kinds), rotation=20, ha="right")
    axes.set(ylabel="share of units", ylim=(-0.01, None))
    figure.legend(loc="outside right upper", frameon=False, fontsize=8)
    tidy(axes)
    return figure


def similarity_matrix(table: pd.DataFrame) -> Figure:
    figure = new_figure(min(2.5 + 0.5 * len(table), 9))
    axes = figure.subplots()
    colours = colormaps["RdBu_r"].with_extremes(bad="0.9")
    image = axes.imshow(table, cmap=colours, vmin=-1, vmax=1)
    axes.set_xticks(range(len(table)), map(label, table.columns), rotation=45, ha="right")
    axes.set_yticks(range(len(table)), map(label, table.index))
    for (i, j), r in np.ndenumerate(table.to_numpy()):
        ink = "white" if abs(r) > 0.6 else "black"
        axes.text(j, i, "" if np.isnan(r) else f"{r:.2f}", ha="center", va="center", size=8, c=ink)
    figure.colorbar(image, axes.inset_axes((1.05, 0, 0.05, 1)), label="Spearman's r")
    return figure


def distributions(panels: Mapping[str, Mapping[str, Floats]], sources: Sequence[str]) -> Figure:
    """A panel for each quantity and a row for each source: its values, and their median."""
    figure = new_figure(1.2 + 0.45 * len(sources))
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (quantity, values) in zip(row, panels.items(), strict=True):
        for k, source in enumerate(sources):
            _strip(axes, k, values.get(source, np.empty(0)))
        axes.set_xlabel(quantity)
        tidy(axes)
    row[0].set_yticks(range(len(sources)), map(label, sources))
    row[0].set_ylim(len(sources) - 0.5, -0.5)
    return figure


def _strip(axes: Axes, k: int, values: Floats) -> None:
    if len(values):
        spread = np.random.default_rng(0).uniform(-0.3, 0.3, len(values))
        axes.plot(values, k + spread, ".", color=colour(k), alpha=0.5, ms=5)
        axes.plot(np.median(values), k, "|", color="black", ms=18)


def emergence(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each table, and a line for each of its columns against the update."""
    figure = new_figure(0.4 + 2.1 * len(panels))
    column = figure.subplots(len(panels), 1, sharex=True, squeeze=False)[:, 0]
    for axes, (what, table) in zip(column, panels.items(), strict=True):
        for k, name in enumerate(table):
            axes.plot(table[name], "-o", ms=3, color=colour(k), label=label(name))
        axes.set(ylabel=label(what), ylim=(-0.03, 1.03 * max(table.max().max(), 1)))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8)
        tidy(axes)
    column[-1].set_xlabel("update")
    return figure
