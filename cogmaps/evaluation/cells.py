"""Rate maps of every unit, their scores, and which units are grid cells."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from analysis import figures, grids
from analysis.correlation import autocorrelograms, map_correlation
from analysis.fields import count_fields_on_graph, spatial_information
from analysis.rate_maps import BINS_PER_STEP, mean_by_place, nearest_place, to_maps
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.evaluation.protocols import LongWalk, Recording

Length = Annotated[int, Field(ge=2)]
BINS_AT_ONCE = 200_000  # map bins scored together; it bounds memory
N_EXAMPLES = 8


class Cells(Probe):
    def __init__(
        self,
        visits_per_node: PositiveInt = 30,
        min_length: Length = 2_000,
        max_length: Length = 20_000,
    ) -> None:
        self.protocol = LongWalk(visits_per_node, min_length, max_length)

    def measure(self, recording: Recording) -> Findings:
        graph = recording.graphs[0]
        # Latent states at one position share a bin, as they would for an experimenter.
        positions, place_of = np.unique(graph.positions, axis=0, return_inverse=True)
        nodes = recording.behaviour["nodes"][0]
        path, edges = place_of.ravel()[nodes], place_of.ravel()[[graph.source, graph.target]]
        dwell = np.bincount(path, minlength=len(positions)).astype(float)
        picture = nearest_place(positions, graph.step)
        half = len(path) // 2

        findings, tables = Findings({"coverage": float((dwell > 0).mean())}), []
        for layer, (activity,) in recording.layers.items():
            rates, early, late = (
                mean_by_place(activity[part], path[part], len(positions))
                for part in (slice(None), slice(half), slice(half, None))
            )
            maps = to_maps(rates.astype(np.float32), picture)
            n_fields, stability = count_fields_on_graph(rates, edges), map_correlation(early, late)
            score, spacing = _lattices(maps) if graph.planar else np.full((2, len(maps)), np.nan)
            is_grid = grids.is_grid_cell(score, n_fields, stability)
            # The ripples around one or two fields have peaks too, but they are no lattice.
            spacing = np.where(n_fields >= grids.MIN_FIELDS, spacing, np.nan)
            peaks = np.nanargmax(mean_by_place(activity, nodes, graph.n_nodes), axis=1)
            table = pd.DataFrame(
                {
                    "layer": layer,
                    "unit": np.arange(len(maps)),
                    "type": np.where(is_grid, "grid", "none"),
                    "grid_score": score,
                    "grid_spacing": spacing * graph.step / BINS_PER_STEP,
                    "n_fields": n_fields.astype(int),
                    "spatial_information": spatial_information(rates, dwell),
                    "stability": stability,
                    "mean_rate": activity.mean(axis=0, dtype=float),
                    "peak_node": pd.Series([graph.names[i] for i in peaks]).where(n_fields > 0),
                }
            )
            tables.append(table)
            findings.maps[layer] = maps
            findings.metrics |= {
                f"{layer}/grid_fraction": is_grid.mean() if graph.planar else np.nan,
                f"{layer}/active_fraction": activity.any(axis=0).mean(),
                f"{layer}/median_grid_spacing": _median(table["grid_spacing"][is_grid]),
            } | {
                f"{layer}/median_{column}": _median(table[column])
                for column in ("spatial_information", "stability")
            }
        findings.units = pd.concat(tables, ignore_index=True) if tables else None
        return findings

    def draw(self, trained: Findings, untrained: Findings) -> Iterator[Panel]:
        if trained.units is None or untrained.units is None:
            return
        for layer, maps in trained.maps.items():
            units = trained.units[trained.units["layer"] == layer].set_index("unit")
            control = untrained.units[untrained.units["layer"] == layer].set_index("unit")
            if units["grid_score"].notna().any():
                yield Panel(
                    f"grids_{layer}",
                    f"Grid cells in {layer}",
                    f"{(units['type'] == 'grid').sum()} of {len(units)} units are grid cells, and "
                    f"{(control['type'] == 'grid').sum()} before training. A grid cell has a "
                    f"min-max score above {grids.MIN_SCORE}, {grids.MIN_FIELDS} or more fields, "
                    f"and r above {grids.MIN_STABILITY} between the two halves of the walk. "
                    "The score alone is no evidence: a single field can pass it. "
                    "Examples are evenly spaced in rank among the grid cells, or are the best "
                    "scores where there is none.",
                    figures.grid_evidence(
                        {
                            "trained": _examples(units, maps),
                            "untrained": _examples(control, untrained.maps[layer]),
                        },
                        {"trained": units["grid_score"], "untrained": control["grid_score"]},
                        grids.MIN_SCORE,
                    ),
                    shows=(f"{layer}/grid_fraction",),
                )
            yield Panel(
                f"maps_{layer}",
                f"Every unit of {layer}",
                "Mean activity at each node, each unit on its own scale; blank where the walk "
                "never went. Above each map: the unit and its grid score, in bold for a grid "
                f"cell. The walk reached {trained.metrics['coverage']:.0%} of the places.",
                figures.gallery(maps, _labels(units), (units["type"] == "grid").tolist()),
            )


def _lattices(maps: np.ndarray) -> np.ndarray:
    """(2, unit): each map's grid score, and its spacing in bins."""
    at_once = max(BINS_AT_ONCE // maps[0].size, 1)
    parts = (autocorrelograms(maps[i : i + at_once]) for i in range(0, len(maps), at_once))
    return np.hstack([(grids.grid_scores(r), grids.grid_spacings(r)) for r in parts])


def _median(values: pd.Series) -> float:
    return float(values.median()) if values.notna().any() else np.nan


def _labels(units: pd.DataFrame) -> list[str]:
    return [f"{i}" if np.isnan(s) else f"{i}: {s:.2f}" for i, s in units["grid_score"].items()]


def _examples(units: pd.DataFrame, maps: np.ndarray) -> figures.Examples:
    ranked = units.sort_values("grid_score", ascending=False)
    cells = ranked[ranked["type"] == "grid"]
    if cells.empty:
        chosen = ranked.head(N_EXAMPLES)
    else:
        ranks = np.linspace(0, len(cells) - 1, min(N_EXAMPLES, len(cells)))
        chosen = cells.iloc[ranks.round().astype(int)]
    own = maps[chosen.index]
    return figures.Examples(own, autocorrelograms(own), _labels(chosen))
