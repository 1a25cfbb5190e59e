"""The report: one HTML file that needs no network."""

import io
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import yaml
from matplotlib.image import imsave

from analysis.plots.figures import mosaic, thumbnails
from cogmaps.config.overrides import flatten
from cogmaps.config.settings import ExperimentSettings
from cogmaps.evaluation.metrics import Meanings, controls_by_metric
from cogmaps.evaluation.probe import Panel
from cogmaps.reporting.claims import Metrics, Verdict
from cogmaps.reporting.pages import render

SUBJECTS = ("model", "world", "recording")  # the sections of the config that are shown first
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
    meanings: Meanings = field(default_factory=dict)  # of each metric and control
    layers: Mapping[str, str] = field(default_factory=dict)  # what each stands for in the brain


@dataclass
class _Table:
    """The numbers of one probe."""

    controls: dict[str, str] = field(default_factory=dict)  # a line on each
    rows: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # by definition and unit
    has_p: bool = False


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
    settings = _settings(preface.config_text)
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
        own={name for name, meaning in preface.meanings.items() if not meaning.control},
        tables=_tables(metrics, preface.meanings),
        controls=controls_by_metric(preface.meanings),
        subjects={name: settings[name] for name in SUBJECTS if name in settings},
        other_settings={name: x for name, x in settings.items() if name not in SUBJECTS},
        columns=list(cells.columns),
        rows=zip(rows, cells.to_dict("records"), strict=True),
        sprites={layer: _sprite(i, stack) for i, (layer, stack) in enumerate(maps.items())},
    )


def _tables(metrics: Metrics, meanings: Meanings) -> dict[str, _Table]:
    """By probe. A row holds a metric, its p-value and its controls."""
    tables: dict[str, _Table] = {}
    for name, meaning in meanings.items():
        is_p = meaning.metric.endswith("_p") and meaning.metric.removesuffix("_p") in metrics
        # Cell types that cannot be tested in this world would only fill the page.
        if is_p or (metrics[name] is None and name.endswith("_fraction")):
            continue
        table = tables.setdefault(meaning.probe, _Table())
        table.has_p |= f"{name}_p" in metrics
        rows = table.rows.setdefault((meaning.definition, meaning.unit), [])
        if meaning.metric not in rows:
            rows.append(meaning.metric)
        if meaning.control:
            table.controls[meaning.control] = meaning.control_definition
    return tables


def _settings(config_text: str) -> dict[str, dict[str, str]]:
    """By section, each setting that has a value, as it would be typed on the command line."""
    sections: dict[str, dict[str, str]] = {}
    for key, value in flatten(yaml.safe_load(config_text) or {}).items():
        if value not in (None, {}) and not key.startswith(("expect.", "experiment.")):
            section = sections.setdefault(key.partition(".")[0] if "." in key else "general", {})
            section[key] = (
                value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            )
    return sections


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
