"""The figures of the cells probe."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.cell_types import GRID_SCORE, KINDS, has_type
from analysis.cells import module_table
from analysis.plots import cell_figures, figures
from analysis.plots.frames import Frame
from analysis.spatial.correlation import autocorrelograms
from analysis.spatial.corridors import DIRECTIONS
from cogmaps.evaluation.probe import Findings, Panel

N_EXAMPLES = 8
MAX_DRAWN = 600  # units in a gallery


def cell_panels(own: Findings, untrained: Findings | None) -> Iterator[Panel]:
    if own.units is None:
        return
    conditions = {"trained": own, "untrained": untrained} if untrained else {"recorded": own}
    for layer in own.units["layer"].unique():
        maps = own.maps[layer]
        tables = {name: _rows(findings, layer) for name, findings in conditions.items()}
        units = _rows(own, layer)
        kinds = [kind for kind in KINDS if np.isfinite(own.metrics[f"{layer}/{kind}_fraction"])]
        shares = {
            name: [findings.metrics[f"{layer}/{kind}_fraction"] for kind in kinds]
            for name, findings in conditions.items()
        }
        if units["grid_score"].notna().any():
            yield _grid_panel(layer, conditions, tables)
        if units["module"].notna().any():
            yield _modules_panel(layer, units, maps)
        if "directionality" in units:
            yield _both_ways_panel(layer, units, own)
        n_shuffles = own.metrics["n_shuffles"]
        yield Panel(
            f"types_{layer}",
            f"Cell types in {layer}",
            f"The share of {len(units)} units that pass each test. A unit may pass several. "
            + (
                f"Each p-value comes from {n_shuffles} shuffles, and is not corrected "
                "for the number of units."
                if n_shuffles
                else "Maps alone cannot be shuffled or split, so these tests use only shape."
            ),
            figures.grouped_bars(shares, [k.replace("_", " ") for k in kinds], "share of units"),
            shows=tuple(f"{layer}/{kind}_fraction" for kind in kinds if kind != "grid"),
        )
        coverage, shown = own.metrics["coverage"], units.head(MAX_DRAWN)
        yield Panel(
            f"maps_{layer}",
            f"Every unit of {layer}" if len(shown) == len(units) else f"First units of {layer}",
            "Each unit's mean activity by place, from zero (or its lowest value, if negative) to "
            "its peak, and blank where the path never went. Lines are the walls, or else the edge "
            "of the explored floor. The bar is in the positions' unit of length. Above each map "
            "are the unit and its grid score, in bold for a grid cell. The path covered "
            f"{coverage:.0%}"
            + (" of the map." if coverage > 0.5 else ": half or more was never visited."),
            figures.gallery(
                maps[:MAX_DRAWN],
                _labels(shown),
                has_type(shown, "grid").tolist(),
                own.details[f"{layer}/frame"],
            ),
        )
        if (curves := own.details.get(f"{layer}/directions")) is not None:
            best = units.sort_values("head_direction_score", ascending=False).head(24)
            yield Panel(
                f"directions_{layer}",
                f"Head direction in {layer}",
                "Rate against head direction for the most tuned units, each with the length "
                "of its mean vector.",
                figures.polar_curves(curves[best.index], _labels(best, "head_direction_score")),
            )


def _grid_panel(
    layer: str, conditions: dict[str, Findings], tables: dict[str, pd.DataFrame]
) -> Panel:
    method = next(iter(tables.values()))["grid_method"].iloc[0]
    counts = (f"{has_type(t, 'grid').sum()} of {len(t)} {name}" for name, t in tables.items())
    return Panel(
        f"grids_{layer}",
        f"Grid cells in {layer}",
        f"Grid cells: {' and '.join(counts)} units. A grid cell has a stable map that "
        "fits a triangular lattice, and most of the fields that the lattice predicts. Its "
        f"score ({method.replace('_', ' ')}) is shown as measured, so that of a "
        f"stretched lattice may lie under the line at {GRID_SCORE}. The score alone is no "
        "evidence: three fields can pass it. Examples are evenly spaced in rank among the grid "
        "cells, or are the best scores where there is none.",
        figures.grid_evidence(
            {
                name: grid_examples(tables[name], f.maps[layer], f.details[f"{layer}/frame"])
                for name, f in conditions.items()
            },
            {name: table["grid_score"] for name, table in tables.items()},
            GRID_SCORE,
        ),
        shows=(f"{layer}/grid_fraction",),
    )


def _modules_panel(layer: str, units: pd.DataFrame, maps: np.ndarray) -> Panel:
    table = module_table(units)
    shown = table.nlargest(cell_figures.N_COLUMNS, "n_units").sort_values("module")
    members = (units.index[units["module"].isin([k])][:MAX_DRAWN] for k in shown["module"])
    means = [np.ma.masked_invalid(autocorrelograms(maps[own])).mean(axis=0) for own in members]
    labels = [
        "module {module}, n = {n_units}\nspacing {spacing:.3g}, {orientation:.0f}°\n"
        "ellipticity {ellipticity:.2f}".format_map(row)
        for row in shown.to_dict("records")
    ]
    return Panel(
        f"modules_{layer}",
        f"Grid modules in {layer}",
        f"Grid cells: {table['n_units'].sum()}. Lattices that they share: {len(table)}. Cells of "
        "one lattice differ only in phase, so they are not independent evidence for it. Each "
        "picture is the mean autocorrelogram of one of the largest modules; modules.csv has all.",
        cell_figures.lattices(means, labels),
        shows=(f"{layer}/n_modules", f"{layer}/spacing_ratio"),
    )


def _both_ways_panel(layer: str, units: pd.DataFrame, own: Findings) -> Panel:
    cells = units[has_type(units, "place")] if has_type(units, "place").any() else units
    shown = cells.sort_values("directionality", ascending=False).iloc[
        figures.evenly(len(cells), 18)
    ]
    maps = np.stack([own.maps[f"{layer}_{way}"][shown.index] for way in DIRECTIONS])
    return Panel(
        f"running_direction_{layer}",
        f"Running direction in {layer}",
        "Rates on the runs outward and back, which in a maze are the left and the right map. "
        "Outward is away from the end with the lowest x, or y. Above each is its directionality: "
        "0 for equal maps, and 1 for maps that share no field. Examples are evenly spaced in rank "
        "among the place cells, or among all units where there is none.",
        cell_figures.both_ways(
            maps, own.details[f"{layer}/centres"], _labels(shown, "directionality")
        ),
        shows=(f"{layer}/median_directionality",),
    )


def _rows(findings: Findings, layer: str) -> pd.DataFrame:
    assert findings.units is not None
    return findings.units[findings.units["layer"] == layer].reset_index(drop=True)


def _labels(units: pd.DataFrame, score: str = "grid_score") -> list[str]:
    pairs = zip(units["unit"], units[score], strict=True)
    return [str(unit)[-12:] + ("" if np.isnan(s) else f": {s:.2f}") for unit, s in pairs]


def grid_examples(units: pd.DataFrame, maps: np.ndarray, frame: Frame) -> figures.Examples:
    ranked = units.sort_values("grid_score", ascending=False)
    cells = ranked[has_type(ranked, "grid")]
    if cells.empty:
        chosen = ranked.head(N_EXAMPLES)
    else:
        chosen = cells.iloc[figures.evenly(len(cells), N_EXAMPLES)]
    own = maps[chosen.index]
    return figures.Examples(own, autocorrelograms(own), _labels(chosen), frame)
