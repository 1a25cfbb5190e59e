"""Rate maps of every unit, their scores and shuffles, and each unit's type."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from analysis import cell_figures, figures
from analysis.cell_types import GRID_SCORE, SPATIAL_TYPES, TYPES, UNDETERMINED
from analysis.cells import cell_table
from analysis.correlation import autocorrelograms
from analysis.corridors import DIRECTIONS
from analysis.grids import GridMethod
from analysis.lattice import orientation
from analysis.nulls import MIN_SHUFFLES
from analysis.rate_maps import to_rates, totals
from analysis.session import Session
from analysis.tuning import HeadDirection
from cogmaps.evaluation.arena_protocols import Exploration
from cogmaps.evaluation.probe import Findings, Panel, SessionProbe
from cogmaps.evaluation.protocols import Length, Recording

Shuffles = Annotated[int, Field(ge=MIN_SHUFFLES)]
KINDS = (*TYPES, UNDETERMINED)
N_EXAMPLES = 8
MIN_MODULE = 10  # units
MAX_DRAWN = 600  # units in a gallery
NO_PLACES = "sequences have no places"


class Cells(SessionProbe):
    writes = ("modules.csv",)
    world_kinds = ("graph", "arena", "sequences")

    def __init__(
        self,
        grid_method: GridMethod = "grown_ring",
        n_shuffles: Shuffles | None = None,
        visits_per_node: PositiveInt = 30,
        min_length: Length = 2_000,
        max_length: Length = 20_000,
    ) -> None:
        self.protocol = Exploration(visits_per_node, min_length, max_length)
        self.grid_method, self.n_shuffles = grid_method, n_shuffles

    def measure(self, recording: Recording) -> Findings:
        findings, tables = Findings({}, why_empty=NO_PLACES), []
        for layer, session in recording.sessions[0].items():
            n_shuffles = (self.n_shuffles or _usual_shuffles(session)) * (session.signal != "maps")
            table = cell_table(session, n_shuffles, self.grid_method, recording.seed)
            table.insert(0, "layer", layer)
            if recording.graphs:
                graph, nodes = recording.graphs[0], recording.behaviour["nodes"][0]
                rates = to_rates(*totals(session.counts, session.dwell, nodes, graph.n_nodes))
                peaks = [graph.names[i] for i in np.nanargmax(rates, axis=1)]
                table["peak_node"] = pd.Series(peaks).where(table["n_fields"] > 0)
            if session.heading is not None:
                curves = HeadDirection(session.counts, session.dwell, session.heading).curves()
                findings.details[f"{layer}/directions"] = curves
            tables.append(table)
            findings.maps[layer] = session.maps().astype(np.float32)
            for way, runs in session.by_direction().items():
                findings.maps[f"{layer}_{way}"] = runs.maps().astype(np.float32)
            findings.details[f"{layer}/centres"] = session.space.positions[session.space.picture]
            findings.metrics |= {
                "coverage": session.coverage,
                "n_shuffles": n_shuffles,
            }
            findings.metrics |= {f"{layer}/{k}": v for k, v in _summary(table, session).items()}
        if tables:
            findings.units = pd.concat(tables, ignore_index=True)
            if len(modules := module_table(findings.units)):
                findings.tables["modules"] = modules
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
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
                yield self._grid_panel(layer, conditions, tables)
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
                    f"Each p-value comes from {n_shuffles} circular shifts, and is not corrected "
                    "for the number of units."
                    if n_shuffles
                    else "Maps alone cannot be shuffled or split, so these tests use only shape."
                ),
                figures.grouped_bars(
                    shares, [k.replace("_", " ") for k in kinds], "share of units"
                ),
                shows=tuple(f"{layer}/{kind}_fraction" for kind in kinds if kind != "grid"),
            )
            coverage, shown = own.metrics["coverage"], units.head(MAX_DRAWN)
            yield Panel(
                f"maps_{layer}",
                f"Every unit of {layer}" if len(shown) == len(units) else f"First units of {layer}",
                "Each unit on its own scale; blank where the path never went. Above each map: the "
                f"unit and its grid score, in bold for a grid cell. The path covered {coverage:.0%}"
                + (" of the map." if coverage > 0.5 else ": half or more was never visited."),
                figures.gallery(maps[:MAX_DRAWN], _labels(shown), _is(shown, "grid").tolist()),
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
        self, layer: str, conditions: dict[str, Findings], tables: dict[str, pd.DataFrame]
    ) -> Panel:
        counts = (f"{_is(t, 'grid').sum()} of {len(t)} {name}" for name, t in tables.items())
        return Panel(
            f"grids_{layer}",
            f"Grid cells in {layer}",
            f"Grid cells: {' and '.join(counts)} units. A grid cell has a stable map that "
            "fits a triangular lattice, and most of the fields that the lattice predicts. Its "
            f"score ({self.grid_method.replace('_', ' ')}) is shown as measured, so that of a "
            f"stretched lattice may lie under the line at {GRID_SCORE}. The score alone is no "
            "evidence: three fields can pass it. Examples are evenly spaced in rank among the grid "
            "cells, or are the best scores where there is none.",
            figures.grid_evidence(
                {
                    name: grid_examples(tables[name], f.maps[layer])
                    for name, f in conditions.items()
                },
                {name: table["grid_score"] for name, table in tables.items()},
                GRID_SCORE,
            ),
            shows=(f"{layer}/grid_fraction",),
        )


def module_table(units: pd.DataFrame) -> pd.DataFrame:
    """A row for each lattice that grid cells share, with its cells' medians."""
    rows = units.groupby(["layer", "module"], sort=False).agg(
        n_units=("unit", "size"),
        spacing=("grid_spacing", "median"),
        orientation=("grid_orientation", lambda x: orientation(np.exp(1j * np.radians(x)))),
        ellipticity=("grid_ellipticity", "median"),
        grid_score=("grid_score", "median"),
    )
    return rows.reset_index().sort_values(["layer", "module"])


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
    cells = units[_is(units, "place")] if _is(units, "place").any() else units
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


def _usual_shuffles(session: Session) -> int:
    if session.is_noisy:
        return 200
    if session.space.edges is None:
        return MIN_SHUFFLES
    return int(np.clip(100_000 // session.space.picture.size, MIN_SHUFFLES, 50))


def _summary(table: pd.DataFrame, session: Session) -> dict[str, float]:
    planar = session.space.planar
    tested = dict.fromkeys((*SPATIAL_TYPES, UNDETERMINED), planar) | {
        "border": planar and not session.space.period,
        "place": True,
        "head_direction": session.heading is not None,
        "speed": session.speed is not None,
        "object_vector": session.objects is not None,
    }
    summary = {f"{k}_fraction": _is(table, k).mean() if tested[k] else np.nan for k in KINDS} | {
        "active_fraction": (table["peak_rate"] != 0).mean(),
        "median_grid_spacing": _median(table["grid_spacing"][_is(table, "grid")]),
        "n_modules": table["module"].nunique() if planar else np.nan,
        "spacing_ratio": spacing_ratio(table),
        "median_spatial_information": _median(table["spatial_information"]),
        "median_stability": _median(table["stability"]),
    }
    if session.direction is not None:
        summary["median_directionality"] = _median(table["directionality"][_is(table, "place")])
    return summary


def spacing_ratio(table: pd.DataFrame) -> float:
    """Of the coarsest grid module to the finest. A few stray cells are no module."""
    modules = table.groupby("module")["grid_spacing"]
    spacings = modules.median()[modules.size() >= MIN_MODULE]
    return float(spacings.max() / spacings.min())


def _rows(findings: Findings, layer: str) -> pd.DataFrame:
    assert findings.units is not None
    return findings.units[findings.units["layer"] == layer].reset_index(drop=True)


def _is(table: pd.DataFrame, kind: str) -> pd.Series:
    return table["type"].str.contains(kind)


def _median(values: pd.Series) -> float:
    return float(values.median()) if values.notna().any() else np.nan


def _labels(units: pd.DataFrame, score: str = "grid_score") -> list[str]:
    pairs = zip(units["unit"], units[score], strict=True)
    return [str(unit)[-12:] + ("" if np.isnan(s) else f": {s:.2f}") for unit, s in pairs]


def grid_examples(units: pd.DataFrame, maps: np.ndarray) -> figures.Examples:
    ranked = units.sort_values("grid_score", ascending=False)
    cells = ranked[_is(ranked, "grid")]
    if cells.empty:
        chosen = ranked.head(N_EXAMPLES)
    else:
        chosen = cells.iloc[figures.evenly(len(cells), N_EXAMPLES)]
    own = maps[chosen.index]
    return figures.Examples(own, autocorrelograms(own), _labels(chosen))
