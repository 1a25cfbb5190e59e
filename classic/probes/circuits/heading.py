"""Does a bump form by itself, follow the head, and jump to a cue?"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from pydantic import PositiveInt

from analysis.plots.line_figures import Lines, lines
from analysis.spatial.rate_maps import Floats
from classic.circuits.ring import RingAttractor
from cogmaps.evaluation.arena_protocols import whole_output
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.evaluation.protocols import (
    Record,
)
from envs.arenas.world import ArenaWorld

CUE = slice(10, 20)  # the steps at which it is shown, to an animal that keeps still
STILL = 40  # steps
N_DRAWN = 3


def _errors(vectors: np.ndarray, angles: Floats) -> Floats:
    """(time,) the mean, in degrees."""
    return np.asarray(abs(np.angle(vectors * np.exp(-1j * angles), deg=True)).mean(axis=0))


@dataclass
class HeadingRecord(Record):
    vectors: dict[str, np.ndarray]  # for each test, (walk, time) population vectors, as complex
    headings: Floats  # (walk, time) while turning
    first: Floats  # (walk, 1) the heading at which that began
    shown: Floats  # (walk, 1) the direction of the cue
    bumps: dict[str, Floats]  # each layer's (walk, unit) activity after keeping still


class Heading(Probe[HeadingRecord]):
    world_kinds = ("arena",)
    model_class = RingAttractor
    metrics = (
        Metric(
            "bump_strength",
            "index, 0 to 1",
            "The mean length of the population vector once activity has settled from noise. It is "
            "0 for flat activity.",
        ),
        Metric(
            "bump_bias",
            "index, 0 to 1",
            "How much the bumps that form from noise favour one direction: 0 if they are spread "
            "evenly, and 1 if all agree.",
        ),
        Metric(
            "heading_error",
            "degrees",
            "The mean error of the decoded heading at the end of a trial, after a single cue at "
            "the start.",
            controls=("standing_still",),
            headline=True,
        ),
        Metric(
            "reset_error",
            "degrees",
            "The mean angle between the bump and a cue that was shown briefly to a still animal.",
            controls=("no_cue",),
        ),
    )
    controls = (
        Control("standing_still", "A guess that keeps the starting heading."),
        Control("no_cue", "The same trials with the cue never shown."),
    )

    def __init__(self, n_walks: PositiveInt = 200) -> None:
        self.n_walks, self.protocol = n_walks, self._three_tests

    def _three_tests(
        self,
        model: RingAttractor,
        world: ArenaWorld,
        rng: np.random.Generator,
        device: torch.device,
    ) -> HeadingRecord:
        turning, still = (world.sample(self.n_walks, n, rng) for n in (world.trial_length, STILL))
        for column in still.inputs[:-1]:
            column.zero_()
        cued = still.like([x.clone() for x in still.columns], still.inputs.resets)
        shown = rng.uniform(-np.pi, np.pi, (self.n_walks, 1))
        cued.inputs.cues[:, CUE, 2] = torch.from_numpy(shown)
        outputs = [whole_output(model, walks, device) for walks in (turning, still, cued)]
        vectors = [output.predictions.numpy() @ np.array([1, 1j]) for output in outputs]
        return HeadingRecord(
            dict(zip(("turning", "still", "cued"), vectors, strict=True)),
            headings=turning.inputs.headings.numpy(),
            first=turning.inputs.cues[:, :1, 2].numpy(),
            shown=shown,
            bumps={k: x[:N_DRAWN, -1].numpy() for k, x in outputs[1].layers.items()},
        )

    def measure(self, record: HeadingRecord) -> Findings:
        known = record.vectors
        tracking = pd.DataFrame(
            {
                "model": _errors(known["turning"], record.headings),
                "standing_still": _errors(np.exp(1j * record.first), record.headings),
            }
        )
        reset = pd.DataFrame({k: _errors(known[k], record.shown) for k in ("cued", "still")})
        ends = known["still"][:, -1]
        return Findings(
            {
                "bump_strength": abs(ends).mean(),
                "bump_bias": abs(np.exp(1j * np.angle(ends)).mean()),
                "heading_error": tracking["model"].iloc[-1],
                "reset_error": reset["cued"].iloc[-1],
            },
            {
                "standing_still/heading_error": tracking["standing_still"].iloc[-1],
                "no_cue/reset_error": reset["still"].iloc[-1],
            },
            details={"tracking": tracking, "reset": reset, "bumps": record.bumps},
        )

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        assert untrained is not None
        bumps, flat = (next(iter(found.details["bumps"].values())) for found in (own, untrained))
        rates = pd.DataFrame(
            {f"network {k + 1}": x for k, x in enumerate(bumps)} | {"untrained": flat[0]}
        )
        tracking = own.details["tracking"].assign(untrained=untrained.details["tracking"]["model"])
        reset = own.details["reset"].rename(columns={"still": "no cue"})
        panels = {
            "from noise": Lines(rates.rename_axis("cell"), "rate"),
            "turning": Lines(tracking.rename_axis("step"), "error (degrees)"),
            "a cue": Lines(reset.rename_axis("step"), "degrees from the cue"),
        }
        yield Panel(
            "heading",
            "A ring attractor",
            "Left: activity that began as noise, with no cue. Middle: the error after one cue at "
            f"the start. Right: a cue in a random direction, at steps {CUE.start} to "
            f"{CUE.stop - 1}.",
            lines(panels),
            shows=(*own.metrics, *own.baselines),
        )
