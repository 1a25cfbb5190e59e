"""Does a place cell care which way the animal faces: in the open, and after learning on a track?"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch

from analysis.plots.figures import evenly, grouped_bars
from analysis.plots.line_figures import Lines, lines
from analysis.spatial.rate_maps import Floats
from cogmaps.evaluation.arena_protocols import whole_output
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.evaluation.protocols import Conditions
from cogmaps.modeling import SelfUpdatingModel, Step, WalkModel
from envs.arenas.paths import Shuttling
from envs.arenas.world import ArenaWorld

N_WALKS, LENGTH = 500, 10
N_BINS = 40  # along the track


class BothWays(NamedTuple):
    x: Floats  # (sample,)
    headings: Floats
    layers: dict[str, Floats]  # (as it walked | turned round, sample, unit)


class Direction(Probe[Conditions[BothWays]]):
    """A twin with the same first weights is trained for `trainer.max_steps`, on a track through the
    middle of the arena. Each is then shown the same places facing both ways."""

    world_kinds = ("arena",)
    model_class = SelfUpdatingModel
    has_untrained_control = False  # it has its own
    metrics = (
        Metric(
            "{layer}/open_directionality",
            "index, 0 to 1",
            "How much activity changes when the animal turns round on the spot in the open: 0 if "
            "it does not, and 1 if no cell fires both ways.",
            controls=("untrained",),
            headline=True,
        ),
        Metric(
            "{layer}/track_directionality",
            "index, 0 to 1",
            "How much activity changes on turning round on a linear track, for a copy of the "
            "model that was trained there: 0 if it does not, and 1 if no cell fires both ways.",
            controls=("untrained", "open_trained"),
            headline=True,
        ),
    )
    controls = (
        Control("open_trained", "The model that was trained in the open, tested on the track."),
    )

    def __init__(self) -> None:
        self.protocol = self._face_both_ways

    def check(self, world: ArenaWorld) -> None:
        Shuttling(world.arena, world.source)  # it refuses a floor with no room for the track

    def _face_both_ways(
        self, model: WalkModel, world: ArenaWorld, rng: np.random.Generator, device: torch.device
    ) -> Conditions[BothWays]:
        track = ArenaWorld(world.arena, Shuttling(world.arena, world.source), world.trial_length)
        twin, schedule = (
            self.untrained_model(world).to(device),
            self.training_schedule(world),
        )

        def record(network: WalkModel, where: ArenaWorld) -> BothWays:
            walks = where.sample(N_WALKS, LENGTH, rng)
            turned = replace(
                walks, inputs=walks.inputs._replace(headings=walks.inputs.headings + np.pi)
            )
            ahead, back = (whole_output(network, own, device).layers for own in (walks, turned))
            layers = {k: torch.stack([ahead[k], back[k]]).flatten(1, 2).numpy() for k in ahead}
            x, headings = walks.truth.positions[..., 0], walks.inputs.headings
            return BothWays(x.numpy().ravel(), headings.numpy().ravel(), layers)

        found = {"untrained/open": record(twin, world), "open": record(model, world)}
        found["untrained/track"] = record(twin, track)
        found["open_trained/track"] = record(model, track)
        for step in range(self.config.trainer.max_steps):
            walks = track.sample(schedule.batch_size, schedule.chunk_length, rng).to(device)
            twin.learning_step(walks, Step(step))
        return Conditions(found | {"track": record(twin, track)})

    def measure(self, record: Conditions[BothWays]) -> Findings:
        findings = Findings({}, details={"track": record.results["track"]})
        for name, own in record.results.items():
            control, _, where = name.rpartition("/")
            for layer, (ahead, back) in own.layers.items():
                score = abs(ahead - back).sum() / ((abs(ahead) + abs(back)).sum() or np.nan)
                metric = f"{layer}/{where}_directionality"
                if control:
                    findings.baselines[f"{control}/{metric}"] = float(score)
                else:
                    findings.metrics[metric] = float(score)
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        track, scores = own.details["track"], own.metrics | own.baselines
        names = {
            "untrained": "untrained/{}/open",
            "learned in the open": "{}/open",
            "the same, on the track": "open_trained/{}/track",
            "learned on the track": "{}/track",
        }
        bars = {
            title: [scores[f"{name.format(layer)}_directionality"] for layer in track.layers]
            for title, name in names.items()
        }
        yield Panel(
            "directionality",
            "Directionality",
            "How much activity changes when the animal turns round on the spot: 0 if none does, "
            "and 1 if no cell fires both ways.",
            grouped_bars(bars, list(track.layers), "directionality"),
            shows=tuple(scores),
        )
        layer, (rates, _) = next(iter(track.layers.items()))
        x, headings = track.x, track.headings
        bins = pd.cut(x, N_BINS).map(lambda edges: edges.mid).astype(float)
        means = (
            pd.DataFrame(rates)
            .groupby([bins, np.where(np.cos(headings) > 0, "east", "west")])
            .mean()
        )
        active = np.flatnonzero(rates.any(axis=0))
        panels = {
            f"{layer} {unit}": Lines(means[unit].unstack().rename_axis("x"), "rate")
            for unit in active[evenly(len(active), 6)]
        }
        if panels:
            caption = "Evenly spaced among the twin's cells that fire there."
            yield Panel("track", "Fields on the track", caption, lines(panels))
