"""Back at a spot in open space, does the model foresee what the floor shows there?"""

from collections.abc import Iterator

import numpy as np
import torch
from pydantic import PositiveInt

from analysis.accuracy import accuracy
from analysis.plots import figures
from cogmaps.errors import UserError
from cogmaps.evaluation.arena_protocols import ArenaRecording
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.evaluation.protocols import UNCORRECTED, Length, WorldRecording, run_walks
from cogmaps.modeling import WalkModel
from envs.arenas.world import ArenaWorld

NEAR = 0.25  # tiles
METRIC = "return_accuracy"


class FloorAccuracy(Probe[ArenaRecording]):
    """A return is a step within a quarter of a tile of the earlier path, leaving out its last tile
    of length, on which the symbol changes. So repeating the last symbol scores nothing."""

    world_kinds = ("arena",)
    metrics = (
        Metric(
            "return_accuracy",
            "share correct",
            "Correct predictions of the floor's symbol within a quarter of a tile of the earlier "
            "path, at steps where the symbol changes.",
            controls=("ideal_agent", "uncorrected"),
            headline=True,
        ),
        Metric("return_events", "steps", "The number of steps on which return_accuracy is scored."),
    )
    controls = (
        Control(
            "ideal_agent",
            "An agent that knows its true position, and recalls what it saw nearest to it.",
        ),
        Control(
            "uncorrected", "The same model with the senses kept from correcting its position code."
        ),
    )

    def __init__(self, n_walks: PositiveInt = 25, length: Length = 500) -> None:
        self.protocol, self.n_walks, self.length = self._walk, n_walks, length

    def check(self, world: ArenaWorld) -> None:
        if not world.shows_floor:
            raise UserError(
                "the probe floor needs a model that sees the floor, as tem_t_arena does"
            )

    def _walk(
        self, model: WalkModel, world: ArenaWorld, rng: np.random.Generator, device: torch.device
    ) -> ArenaRecording:
        walks = world.sample(self.n_walks, min(self.length, world.source.longest), rng)
        behaviour, _ = run_walks(model, walks, device, keep_layers=False)
        if model.is_corrected:
            blind, _ = run_walks(model, walks, device, False, UNCORRECTED)
            behaviour["uncorrected"] = blind["predictions"]
        return WorldRecording(behaviour=behaviour, world=world)

    def measure(self, recording: ArenaRecording) -> Findings:
        known = recording.behaviour
        seen = known["observations"]
        found = (_nearest_earlier(path, recording.world) for path in known["positions"])
        nearest, gaps = map(np.array, zip(*found, strict=True))
        returns = (gaps < NEAR * recording.world.tile_size) & (seen != np.roll(seen, 1, axis=1))
        controls = {"ideal_agent": np.take_along_axis(seen, nearest, axis=1)}
        controls |= {"uncorrected": known["uncorrected"]} if "uncorrected" in known else {}
        return Findings(
            {
                METRIC: accuracy(known["predictions"] == seen, returns),
                "return_events": int(returns.sum()),
            },
            {f"{name}/{METRIC}": accuracy(x == seen, returns) for name, x in controls.items()},
        )

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        assert untrained is not None
        scores = {"trained": [own.metrics[METRIC]], "untrained": [untrained.metrics[METRIC]]}
        scores |= {k.partition("/")[0].replace("_", " "): [x] for k, x in own.baselines.items()}
        yield Panel(
            "floor",
            "Predicting the floor",
            "Accuracy on returns: steps within a quarter of a tile of the earlier path, on which "
            "the symbol changes. The ideal agent knows its true position, and recalls what it saw "
            "nearest to it. It errs where a tile's edge lies between the two.",
            figures.grouped_bars(scores, [f"{own.metrics['return_events']:,} returns"], "accuracy"),
            shows=(METRIC,),
        )


def _nearest_earlier(path: np.ndarray, world: ArenaWorld) -> tuple[np.ndarray, np.ndarray]:
    """For each step of a (time, xy) path, the nearest step that lies a tile or more back along
    it, and its distance."""
    nearest, gaps = np.zeros(len(path), dtype=int), np.full(len(path), np.inf)
    walked = np.cumsum([0, *world.arena.distances(path[1:], path[:-1])])
    for t, n_earlier in enumerate(np.searchsorted(walked, walked - world.tile_size, "right")):
        if n_earlier:
            distances = world.arena.distances(path[t], path[:n_earlier])
            nearest[t], gaps[t] = distances.argmin(), distances.min()
    return nearest, gaps
