"""The table and the figure that a sweep ends with."""

import pandas as pd
from rich.console import Console
from rich.table import Table

from analysis.plots.comparison_figures import against_settings, scatter
from cogmaps.reporting.claims import show
from cogmaps.reporting.comparing.runs import leading_metrics, read_run, what_differs
from cogmaps.reporting.pages import csv, png
from cogmaps.store.ownership import SUMMARY, OutputFolder
from cogmaps.store.run_folder import find_runs
from cogmaps.sweeps.job import Sweep

MAX_PANELS = 6


def summarise(sweep: Sweep) -> bool:
    """Cover every run in the folder, and say whether all of this command's own finished."""
    runs = [read_run(folder, sweep.beyond_recipe) for folder in find_runs(sweep.folder)]
    settings = what_differs(runs)
    metrics = pd.DataFrame([run.metrics for run in runs], index=settings.index, dtype=float)
    metrics["final_loss"] = pd.Series([run.final_loss() for run in runs], dtype=float)
    about = pd.DataFrame(
        {
            "run": [run.folder.path.relative_to(sweep.folder).as_posix() for run in runs],
            "status": [run.status for run in runs],
            "seed": pd.Series([run.settings.get("seed") for run in runs], dtype=object),
        }
    )
    errors = pd.Series([run.error for run in runs], name="error", dtype=object)
    table = pd.concat([about, settings, errors, metrics], axis=1)
    known = metrics.dropna(axis=1, how="all")
    usual = leading_metrics(runs, known.columns)
    shown = [m for m in dict.fromkeys([*sweep.wanted, *usual]) if m in known][:3] or ["final_loss"]
    if sweep.objective and sweep.objective.metric in table:
        ascending = sweep.objective.direction == "minimize"
        table = table.sort_values(sweep.objective.metric, ascending=ascending, kind="stable")

    by_kind = sorted(settings.columns, key=lambda key: key not in sweep.swept)[:MAX_PANELS]
    if sweep.scatter:
        figure = scatter(
            table[[key for key in by_kind if key not in sweep.scatter]],
            table.reindex(columns=sweep.scatter),
        )
    else:
        figure = against_settings(table[by_kind or ["seed"]], table[shown])
    OutputFolder(sweep.folder, SUMMARY).write(
        {"summary.csv": csv(table), "summary.png": png(figure)}
    )

    printed = Table("run", "status", "seed", *by_kind, *shown, box=None)
    for _, row in table.iterrows():
        words = (_word(row[key]) for key in ("run", "status", "seed", *by_kind))
        printed.add_row(*words, *("" if pd.isna(row[m]) else show(row[m]) for m in shown))
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 1000
    console.print(printed)
    print(f"summary: {sweep.folder / 'summary.csv'} and summary.png")
    return all(note["ended"] and not note["error"] for _, note in sweep.own_jobs())


def _word(value: object) -> str:
    return f"{value:.4g}".replace("nan", "") if isinstance(value, float) else str(value)
