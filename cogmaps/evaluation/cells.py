"""Rate maps of every unit, their scores and shuffles, and each unit's type."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from analysis import figures
from analysis.cell_types import MODEL_GRID_SCORE, SPATIAL_TYPES, SPIKE_GRID_SCORE, TYPES
from analysis.cells import cell_table
from analysis.correlation import autocorrelograms
from analysis.grids import GridMethod
from analysis.nulls import MIN_SHUFFLES
from analysis.rate_maps import to_rates, totals
from analysis.session import Session
from analysis.tuning import HeadDirection
from cogmaps.evaluation.arena_protocols import Exploration
from cogmaps.evaluation.probe import Findings, Panel, SessionProbe
from cogmaps.evaluation.protocols import Length, Recording

Shuffles = Annotated[int, Field(ge=MIN_SHUFFLES)]
N_EXAMPLES = 8
MIN_MODULE = 10  # units
MAX_DRAWN = 600  # units in a gallery


class Cells(SessionProbe):
    world_kinds = ("graph", "arena", "sequences")

    def __init__(
        self,
        grid_method: GridMethod = "fixed_rings",
        n_shuffles: Shuffles | None = None,
        visits_per_node: PositiveInt = 30,
        min_length: Length = 2_000,
        max_length: Length = 20_000,
    ) -> None:
        self.protocol = Exploration(visits_per_node, min_length, max_length)
        self.grid_method, self.n_shuffles = grid_method, n_shuffles

    def measure(self, recording: Recording) -> Findings:
        findings, tables = Findings({}), []
        for layer, session in recording.sessions[0].items():
            n_shuffles = self.n_shuffles or _usual_shuffles(session)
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
            findings.details["spiking"] = session.spiking
            findings.metrics |= {
                "coverage": session.coverage,
                "n_shuffles": n_shuffles,
            }
            findings.metrics |= {f"{layer}/{k}": v for k, v in _summary(table, session).items()}
        findings.units = pd.concat(tables, ignore_index=True) if tables else None
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        if own.units is None:
            return
        conditions = {"trained": own, "untrained": untrained} if untrained else {"recorded": own}
        for layer, maps in own.maps.items():
            tables = {name: _rows(findings, layer) for name, findings in conditions.items()}
            units = _rows(own, layer)
            kinds = [kind for kind in TYPES if np.isfinite(own.metrics[f"{layer}/{kind}_fraction"])]
            shares = {
                name: [findings.metrics[f"{layer}/{kind}_fraction"] for kind in kinds]
                for name, findings in conditions.items()
            }
            if units["grid_score"].notna().any():
                yield self._grid_panel(layer, conditions, tables)
            yield Panel(
                f"types_{layer}",
                f"Cell types in {layer}",
                f"The share of {len(units)} units that pass each test. A unit may pass several. "
                f"Each p-value comes from {own.metrics['n_shuffles']} circular shifts, and is not "
                "corrected for the number of units.",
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
        spiking = next(iter(conditions.values())).details["spiking"]
        least = SPIKE_GRID_SCORE if spiking else MODEL_GRID_SCORE
        counts = (f"{_is(t, 'grid').sum()} of {len(t)} {name}" for name, t in tables.items())
        return Panel(
            f"grids_{layer}",
            f"Grid cells in {layer}",
            f"Grid cells: {' and '.join(counts)} units. A grid cell has a min-max score "
            f"({self.grid_method.replace('_', ' ')}) above {least}"
            f"{' and above its shuffles' if spiking else ''}, three or more fields, and maps that "
            "agree between the two halves of the session. The score alone is no evidence: a single "
            "field can pass it. Examples are evenly spaced in rank among the grid cells, or are "
            "the best scores where there is none.",
            figures.grid_evidence(
                {
                    name: grid_examples(tables[name], f.maps[layer])
                    for name, f in conditions.items()
                },
                {name: table["grid_score"] for name, table in tables.items()},
                least,
            ),
            shows=(f"{layer}/grid_fraction",),
        )


def _usual_shuffles(session: Session) -> int:
    if session.spiking:
        return 200
    if session.space.edges is None:
        return MIN_SHUFFLES
    return int(np.clip(100_000 // session.space.picture.size, MIN_SHUFFLES, 50))


def _summary(table: pd.DataFrame, session: Session) -> dict[str, float]:
    planar = session.space.planar
    tested = dict.fromkeys(SPATIAL_TYPES, planar) | {
        "border": planar and not session.space.period,
        "place": True,
        "head_direction": session.heading is not None,
        "speed": session.speed is not None,
        "object_vector": session.objects is not None,
    }
    return {f"{k}_fraction": _is(table, k).mean() if tested[k] else np.nan for k in TYPES} | {
        "active_fraction": (table["peak_rate"] != 0).mean(),
        "median_grid_spacing": _median(table["grid_spacing"][_is(table, "grid")]),
        "spacing_ratio": spacing_ratio(table),
        "median_spatial_information": _median(table["spatial_information"]),
        "median_stability": _median(table["stability"]),
    }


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
