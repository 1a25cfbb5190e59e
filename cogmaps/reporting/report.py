"""The report: one HTML file that needs no network."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.image import imsave

from analysis.plots.figures import mosaic, thumbnails
from cogmaps.config.settings import ExperimentSettings
from cogmaps.evaluation.probe import Panel
from cogmaps.reporting.claims import Metrics, Verdict
from cogmaps.reporting.pages import render

CONTROLS = (
    *("untrained", "shuffled", "node_agent", "edge_agent", "standing_still", "best_readout"),
    *("random", "one_clone", "old_emissions", "actions_alone", "retracing"),
    *("last_symbol", "commonest", "rotated", "clock", "split_half", "ideal", "place_agent"),
    *("both_ways", "no_walls", "habit", "exact_habit", "stale", "real_waves"),
    *("observations", "no_cue", "unsensed", "unstored", "open_trained"),
)
THUMBNAIL = 44  # pixels on the longer side, in the cell table


@dataclass
class Preface:
    """What was run or recorded."""

    title: str
    facts: dict[str, str]
    code: Mapping[str, Any]  # versions and git_commit
    config_text: str
    subject: str  # the heading of its own metrics
    notes: Sequence[str]  # what a reader must know before any number
    experiment: ExperimentSettings | None = None  # an animal makes no claims


def render_report(
    preface: Preface,
    metrics: Metrics,
    verdicts: Sequence[Verdict],
    panels: Sequence[Panel],
    pictures: Mapping[str, bytes],
    cells: pd.DataFrame,
    maps: Mapping[str, np.ndarray],
) -> str:
    evidence = {
        verdict.metric: panel
        for verdict in verdicts
        for panel in panels
        if verdict.metric.removeprefix("untrained/") in panel.shows
    }
    # Cell types that cannot be tested in this world would only fill the page.
    shown = [
        m for m, v in metrics.items() if m != "step" and (v is not None or "_fraction" not in m)
    ]
    rows, cells = cells.groupby("layer").cumcount().tolist(), cells.dropna(axis=1, how="all")
    return render(
        "report.html.j2",
        title=preface.title,
        preface=preface,
        verdicts=verdicts,
        evidence=evidence,
        claim_panels=[panel for panel in panels if panel in evidence.values()],
        other_panels=[panel for panel in panels if panel not in evidence.values()],
        pictures=pictures,
        metrics=metrics,
        own_metrics=[m for m in shown if m.split("/")[0] not in CONTROLS and not m.endswith("_p")],
        controls=[c for c in CONTROLS if any(m.startswith(f"{c}/") for m in metrics)],
        columns=list(cells.columns),
        rows=zip(rows, cells.to_dict("records"), strict=True),
        sprites={layer: _sprite(i, stack) for i, (layer, stack) in enumerate(maps.items())},
    )


def _sprite(index: int, maps: np.ndarray) -> dict[str, Any]:
    """A layer's maps as one image, of which each row of the table shows its own tile."""
    maps = thumbnails(maps, 2 * THUMBNAIL)
    n_columns = math.ceil(math.sqrt(len(maps)))
    buffer = io.BytesIO()
    imsave(buffer, mosaic(maps, n_columns), vmin=0, vmax=1, format="png")
    height, width = (math.ceil(side * THUMBNAIL / max(maps.shape[1:])) for side in maps.shape[1:])
    return {
        "index": index,
        "png": buffer.getvalue(),
        "columns": n_columns,
        "rows": math.ceil(len(maps) / n_columns),
        "width": width,
        "height": height,
    }
