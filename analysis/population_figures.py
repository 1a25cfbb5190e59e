"""Figures of remapping and of population codes."""

from collections.abc import Mapping, Sequence

import numpy as np
from einops import rearrange
from matplotlib.figure import Figure

from analysis.figures import COLOURS, new_figure, tidy, unit_scale
from analysis.rate_maps import Floats
from analysis.topology import Topology


def remapping(maps: Floats, labels: Sequence[str], correlations: Floats) -> Figure:
    """(condition, unit, y, x) examples, beside every unit's correlation between conditions."""
    figure = new_figure(2.4)
    left, right = figure.subfigures(1, 2, width_ratios=(3, 1), squeeze=False)[0]
    cells = left.subplots(2, len(labels), squeeze=False)
    together = unit_scale(rearrange(maps, "c unit y x -> unit (c y) x"))
    scaled = rearrange(together, "unit (c y) x -> c unit y x", c=2)
    for (condition, unit), axes in np.ndenumerate(cells):
        aspect = "auto" if maps.shape[2] == 1 else "equal"
        axes.imshow(scaled[condition, unit], origin="lower", vmin=0, vmax=1, aspect=aspect)
        axes.set(xticks=[], yticks=[], frame_on=False, ylabel="" if unit else "ab"[condition])
        axes.set_title("" if condition else labels[unit], fontsize=8, parse_math=False)
    axes = right.subplots()
    known = correlations[np.isfinite(correlations)].clip(-1, 1)
    axes.hist(known, np.linspace(-1, 1, 21).tolist(), color=COLOURS["trained"])
    axes.set(xlabel="r between a and b", ylabel="units")
    tidy(axes)
    return figure


def against_null(value: float, null: Floats, what: str) -> Figure:
    figure = new_figure(2.2)
    axes = figure.subplots()
    axes.hist(null[np.isfinite(null)], 25, color=COLOURS["untrained"], label="shuffled")
    axes.axvline(value, color=COLOURS["trained"], lw=3, label="observed")
    axes.set(xlabel=what, ylabel="shuffles")
    figure.legend(loc="outside right upper", frameon=False)
    tidy(axes)
    return figure


def population(true_x: Floats, decoded_x: Floats, unlike: Floats, spectrum: Floats) -> Figure:
    figure = new_figure(2.9)
    decoding, similarity, variance = figure.subplots(1, 3)
    decoding.plot(true_x, decoded_x, ".", ms=4, alpha=0.2, color=COLOURS["trained"])
    decoding.set(xlabel="true x", ylabel="decoded x")
    figure.colorbar(similarity.imshow(unlike, "magma"), label="distance in activity")
    similarity.set(xlabel="place", ylabel="place")
    shares = spectrum[:30]
    variance.bar(np.arange(1, len(shares) + 1), shares, color=COLOURS["trained"])
    variance.set(xlabel="component", ylabel="share of variance")
    tidy(decoding)
    tidy(variance)
    return figure


def lifetimes(groups: Mapping[str, Topology], n_bars: int = 8) -> Figure:
    figure = new_figure(1.8 * len(groups))
    rows = figure.subplots(len(groups), 2, squeeze=False, sharey="row")
    for row, (name, found) in zip(rows, groups.items(), strict=True):
        for k, what in enumerate(("loops", "voids")):
            bars = found.lifetimes[k][:n_bars]
            row[k].bar(np.arange(1, len(bars) + 1), bars, color=COLOURS["trained"])
            row[k].axhline(found.thresholds[k], color="black", lw=1, ls=":")
            row[k].set(xlabel=what, xlim=(0.4, n_bars + 0.6))
            tidy(row[k])
        row[0].set(ylabel="lifetime", title=f"{name}: {found.shape}")
    return figure
