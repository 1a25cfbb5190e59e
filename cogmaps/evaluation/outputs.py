"""Writing what the probes found: tables, maps, figures and the report."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from cogmaps.config.settings import Bound
from cogmaps.evaluation.probe import Findings, Panel
from cogmaps.files import json_text
from cogmaps.reporting.claims import Verdict, judge
from cogmaps.reporting.pages import csv, png
from cogmaps.reporting.report import Preface, render_report
from cogmaps.store.ownership import EVALUATION, OutputFolder


@dataclass
class Evaluation:
    metrics: dict[str, float | None]
    verdicts: list[Verdict]
    cells: pd.DataFrame
    figures: list[Path]
    report: Path
    notes: Sequence[str] = ()


def write_outputs(
    out: Path,
    values: Mapping[str, float],
    found: Sequence[Findings],
    panels: Sequence[Panel],
    preface: Preface,
    expect: Mapping[str, Bound],
    also: Mapping[str, str] | None = None,
) -> Evaluation:
    """`also` holds further files of this evaluation, by name."""
    metrics = {name: _plain(value) for name, value in values.items()}
    verdicts = judge(expect, [metrics])
    maps = {layer: stack for findings in found for layer, stack in findings.maps.items()}
    # The probe that gave the maps leads, so that rows are in their order.
    leading = sorted(found, key=lambda findings: not findings.maps)
    cells = reduce(
        lambda a, b: a.merge(b, on=["layer", "unit"], how="left"),
        [findings.units for findings in leading if findings.units is not None]
        or [pd.DataFrame(columns=["layer", "unit", "type"])],
    )
    pictures = {panel.name: png(panel.figure) for panel in panels}
    figures = {f"figures/{name}.png": picture for name, picture in pictures.items()}
    tables = {"cells": cells} | {k: t for findings in found for k, t in findings.tables.items()}
    archive = io.BytesIO()
    np.savez_compressed(archive, **maps)  # type: ignore[arg-type]
    OutputFolder(out, EVALUATION).write(
        {
            **{name: content for findings in found for name, content in findings.files.items()},
            **figures,
            **{f"{name}.csv": csv(table) for name, table in tables.items()},
            "maps.npz": archive.getvalue(),
            "metrics.json": json_text(metrics),
            **(also or {}),
            "report.html": render_report(preface, metrics, verdicts, panels, pictures, cells, maps),
        }
    )
    paths = [out / name for name in figures]
    return Evaluation(metrics, verdicts, cells, paths, out / "report.html", preface.notes)


def _plain(value: float) -> float | None:
    if isinstance(value, int | np.integer):
        return int(value)
    return float(value) if math.isfinite(value) else None
