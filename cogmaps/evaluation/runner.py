"""Running every probe on a model and on its untrained twin, and writing what they find."""

import io
import math
import zlib
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.figures import training_curves
from cogmaps import catalogue
from cogmaps.building import build, build_model
from cogmaps.claims import Verdict, judge
from cogmaps.curves import read_curves
from cogmaps.errors import UserError, suggest
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.evaluation.report import render_report
from cogmaps.files import write_atomically, write_json
from cogmaps.loading import Run
from cogmaps.modeling import Model
from cogmaps.runtime import Stream, cpu_threads, generator, pick_device, torch_stream
from cogmaps.settings import RunConfig
from cogmaps.tracking import Tracker


@dataclass
class Evaluation:
    metrics: dict[str, float | None]
    verdicts: list[Verdict]
    report: Path


def build_probes(config: RunConfig) -> dict[str, Probe]:
    return {
        name: build(f"probe.{name}", node, Probe)  # type: ignore[type-abstract]
        for name, node in config.probe.items()
    }


def check_bounds(run: Run) -> None:
    """Refuse a bound on a misspelt metric before training. Only the probes know their metrics,
    so a name that no shipped experiment uses costs one pass of the untrained model."""
    shipped = {m for e in catalogue.options("experiment").values() for m in e.content["expect"]}
    if unusual := sorted(run.config.expect.keys() - shipped):
        known: set[str] = set()
        for name, probe in build_probes(run.config).items():
            findings = _measure(name, probe, run.model, run)
            known |= _named(findings, findings).keys()
        for metric in unusual:
            if metric not in known:
                raise UserError(
                    f"expect names the unknown metric {metric}. {suggest(metric, known)}"
                )


def _named(own: Findings, control: Findings) -> dict[str, float]:
    untrained = {f"untrained/{metric}": value for metric, value in control.metrics.items()}
    return own.metrics | own.baselines | untrained


def evaluate(run: Run, out: Path, tracker: Tracker) -> Evaluation:
    untrained = build_model(run.config, run.world)  # the same seed: the weights before training
    values: dict[str, float] = {"step": run.step}
    found: list[Findings] = []
    panels: list[Panel] = []
    for name, probe in build_probes(run.config).items():
        own, control = (_measure(name, probe, model, run) for model in (run.model, untrained))
        values |= _named(own, control)
        found.append(own)
        panels += probe.draw(own, control)
    curves = read_curves(run.folder.curves_file).set_index("step").loc[: run.step]
    if not curves.empty:
        caption = "Each point is one training batch."
        panels.append(Panel("training", "Training", caption, training_curves(curves)))

    metrics = {name: _plain(value) for name, value in values.items()}
    verdicts = judge(run.config.expect, [metrics])
    maps = {layer: stack for findings in found for layer, stack in findings.maps.items()}
    unit_tables = [findings.units for findings in found if findings.units is not None]
    cells = reduce(
        lambda a, b: a.merge(b, on=["layer", "unit"], how="left"),
        unit_tables or [pd.DataFrame(columns=["layer", "unit", "type"])],
    )
    pictures = {panel.name: _png(panel) for panel in panels}

    for name, png in pictures.items():
        write_atomically(out / "figures" / f"{name}.png", png)
    for name, table in [("cells", cells), *(item for f in found for item in f.tables.items())]:
        write_atomically(out / f"{name}.csv", table.map(_as_text).to_csv(index=False))
    archive = io.BytesIO()
    np.savez_compressed(archive, **maps)  # type: ignore[arg-type]
    write_atomically(out / "maps.npz", archive.getbuffer())
    write_json(out / "metrics.json", metrics)
    report = out / "report.html"
    write_atomically(report, render_report(run, metrics, verdicts, panels, pictures, cells, maps))
    tracker.log_evaluation(metrics, cells, [out / "figures" / f"{name}.png" for name in pictures])
    return Evaluation(metrics, verdicts, report)


def _measure(name: str, probe: Probe, model: Model, run: Run) -> Findings:
    """A probe's walks depend on the seed and its name, not on the model or the other probes."""
    seed, key = run.config.seed, zlib.crc32(name.encode())
    device = pick_device(run.config.trainer.accelerator)
    with (
        cpu_threads(run.config.trainer.threads),
        torch_stream(seed, Stream.EVALUATION, key, 0, device=device),
    ):
        rng = generator(seed, Stream.EVALUATION, key, 1)
        return probe.measure(probe.protocol(model.to(device).eval(), run.world, rng, device))


def _plain(value: float) -> float | None:
    if isinstance(value, int | np.integer):
        return int(value)
    return float(value) if math.isfinite(value) else None


def _as_text(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running a user's name as a formula."""
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if is_formula else value


def _png(panel: Panel) -> bytes:
    buffer = io.BytesIO()
    panel.figure.savefig(buffer, format="png", dpi=140)
    return buffer.getvalue()
