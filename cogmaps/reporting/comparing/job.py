"""From folders to comparison.html and comparison.csv."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from cogmaps.errors import UserError
from cogmaps.reporting.claims import headlines
from cogmaps.reporting.comparing import panels
from cogmaps.reporting.comparing.groups import Group, form_groups
from cogmaps.reporting.comparing.runs import read_run
from cogmaps.reporting.comparing.similarity import similarities
from cogmaps.reporting.pages import csv, png, render
from cogmaps.store.ownership import COMPARISON, OutputFolder
from cogmaps.store.run_folder import RunFolder

MAX_DRAWN = 14  # groups in a figure


def compare(
    folders: Sequence[RunFolder], recordings: Sequence[Path], out: Path, trust: Sequence[str]
) -> tuple[list[Group], list[str]]:
    """The groups, and a line for each run that was left out."""
    output = OutputFolder(out, COMPARISON)
    output.check()
    groups, unused = form_groups([read_run(folder) for folder in folders])
    left_out = [f"{run.folder.path} ({reason})" for run, reason in unused]
    if not groups and not recordings:
        raise UserError(f"no run here is finished and evaluated: {'; '.join(left_out[:3])}")
    names = [path.resolve().name for path in recordings]
    animals = {
        name if names.count(name) == 1 else str(path): panels.read_table(path / "cells.csv")
        for name, path in zip(names, recordings, strict=True)
    }
    drawn = groups[:MAX_DRAWN]
    alike, notes = similarities(drawn, trust)
    figures = [
        *panels.experience(drawn),
        *panels.cell_types(drawn),
        *panels.similarity(alike, notes),
        *panels.grids(drawn, animals),
    ]
    metrics = list(dict.fromkeys(name for group in groups for name in group.metrics.columns))
    defined = [
        m for m in metrics if any(pd.notna(g.metrics.get(m, pd.Series())).any() for g in groups)
    ]
    page = render(
        "comparison.html.j2",
        title="Comparison",
        groups=groups,
        columns=list(dict.fromkeys(key for group in groups for key in group.differences)),
        headlines=headlines(defined, (name for g in groups for name in g.runs[0].claimed)),
        metrics=defined,
        left_out=left_out,
        recordings=recordings,
        n_drawn=len(drawn),
        notes=[] if any(panel.name == "similarity" for panel in figures) else notes,
        panels=figures,
        pictures={panel.name: png(panel.figure) for panel in figures},
    )
    output.write(
        {
            "comparison.csv": csv(_table(groups, metrics)),
            "similarity.csv": csv(alike.reset_index(names="layer")),
            "comparison.html": page,
        }
    )
    return groups, left_out


def _table(groups: Sequence[Group], metrics: list[str]) -> pd.DataFrame:
    about = pd.DataFrame(
        {
            "group": [group.name for group in groups],
            "n_seeds": [len(group.runs) for group in groups],
            "updates": [group.runs[0].record["step"] for group in groups],
            "not_comparable": ["; ".join(group.unlike.values()) for group in groups],
            "runs": ["; ".join(str(run.folder.path) for run in g.runs) for g in groups],
        }
    )
    values = pd.DataFrame(
        [group.intervals.reindex(metrics).to_numpy().ravel() for group in groups],
        columns=[name + end for name in metrics for end in ("", "_low", "_high")],
    )
    differences = pd.DataFrame([group.differences for group in groups], dtype=object)
    return pd.concat([about[["group"]], differences, about.iloc[:, 1:], values], axis=1)
