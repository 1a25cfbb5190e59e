"""Phase precession, and how far maps drift after a cue."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from pydantic import PositiveInt

from analysis.plots.figures import evenly
from analysis.plots.line_figures import Lines, lines
from analysis.plots.path_figures import map_rows
from analysis.spatial.correlation import map_correlation
from analysis.spatial.rate_maps import arena_space, rate_maps
from analysis.spatial.theta import centred, precession, progress_in_field
from classic.circuits.interference import Interference
from cogmaps.evaluation.arena_protocols import SMOOTHING, whole_output
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.evaluation.protocols import LayerRecording
from envs.arenas.world import ArenaWorld

N_PARTS = 4  # of a trial
N_UNITS = 16  # of each layer, evenly spaced, whose precession is measured


class Theta(Probe[LayerRecording[ArenaWorld]]):
    world_kinds = ("arena",)
    model_class = Interference
    metrics = (
        Metric(
            "{layer}/precession",
            "correlation",
            "The correlation between progress through a field and the theta phase of firing, as a "
            "median over cells. Phase precession makes it negative.",
            controls=("shuffled",),
            headline=True,
        ),
        Metric(
            "{layer}/map_kept",
            "correlation",
            "The correlation between a cell's maps in the first and the last quarter of a trial, "
            "as a median over cells.",
        ),
    )
    controls = (Control("shuffled", "The theta phases shuffled in time."),)

    def __init__(self, n_walks: PositiveInt = 100) -> None:
        self.n_walks, self.protocol = n_walks, self._record

    def _record(
        self, model: Interference, world: ArenaWorld, rng: np.random.Generator, device: torch.device
    ) -> LayerRecording[ArenaWorld]:
        walks = world.sample(self.n_walks, max(world.trial_length, N_PARTS), rng)
        output = whole_output(model, walks, device)
        known = {"positions": walks.truth.positions, "headings": walks.inputs.headings}
        behaviour = {k: x.numpy() for k, x in (known | output.extras).items()}
        layers = {k: x.numpy() for k, x in output.layers.items()}
        return LayerRecording(behaviour=behaviour, layers=layers, world=world)

    def measure(self, recording: LayerRecording[ArenaWorld]) -> Findings:
        world, (n_walks, length) = recording.world, recording.behaviour["theta"].shape
        positions, headings, theta = (
            recording.behaviour[k].reshape(n_walks * length, -1).squeeze().astype(float)
            for k in ("positions", "headings", "theta")
        )
        space = arena_space(
            positions, world.bin_size, SMOOTHING, (world.arena.low, world.arena.high)
        )
        part = np.tile(np.arange(length) * N_PARTS // length, n_walks)
        shuffled = np.random.default_rng(recording.seed).permutation(theta)
        findings = Findings({}, details={"phases": {}, "drift": {}, "maps": {}})
        for layer, activity in recording.layers.items():
            rates = activity.reshape(len(theta), -1)
            first, *later = (
                rate_maps(rates[own], np.ones(own.sum()), replace(space, index=space.index[own]))
                for own in part == np.arange(N_PARTS)[:, None]
            )
            kept = pd.Series([pd.Series(map_correlation(first, maps)).median() for maps in later])
            scores, curves = [], []
            for unit in evenly(len(first), N_UNITS):
                own, progress = (
                    rates[:, unit],
                    progress_in_field(first[unit], space, positions, headings),
                )
                scores.append([precession(progress, x, own) for x in (theta, shuffled)])
                sums = pd.DataFrame({"phase": own * np.degrees(centred(theta, own)), "rate": own})
                curves.append(
                    sums.groupby(np.round(progress / world.bin_size) * world.bin_size).sum()
                )
            own_score, null = pd.DataFrame(scores).median()
            findings.metrics |= {
                f"{layer}/precession": own_score,
                f"{layer}/map_kept": kept.iloc[-1],
            }
            findings.baselines[f"shuffled/{layer}/precession"] = null
            total = pd.concat(curves).groupby(level=0).sum().query("rate > 0.02 * rate.max()")
            findings.details["phases"][layer] = total["phase"] / total["rate"]
            findings.details["drift"][layer] = kept.set_axis(kept.index + 2)
            findings.details["maps"][layer] = later[-1][evenly(len(first))]
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        phases, drift = (pd.DataFrame(own.details[k]).sort_index() for k in ("phases", "drift"))
        panels = {
            "precession": Lines(phases.rename_axis("distance past the peak"), "phase (degrees)"),
            "drift": Lines(drift.rename_axis("quarter of the trial"), "r with the first quarter"),
        }
        yield Panel(
            "theta",
            "Phase precession and drift",
            "Left: the mean theta phase of firing, from each cell's own mean, as a field is "
            "crossed. Right: the median correlation of each cell's map with its map just after "
            "the cue.",
            lines(panels),
            shows=(*own.metrics, *own.baselines),
        )
        yield Panel(
            "late_maps",
            "Maps late in a trial",
            "The same cells in each layer, over the last quarter of each trial.",
            map_rows(own.details["maps"]),
        )
