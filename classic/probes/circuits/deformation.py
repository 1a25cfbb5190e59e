"""What becomes of place fields when the box is stretched, or a barrier is put in it?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
import torch
from pydantic import Field

from analysis.cell_types import has_type
from analysis.cells import cell_table
from analysis.plots.figures import evenly
from analysis.plots.floor_figures import Floor, floors
from analysis.session import Session
from analysis.spatial import fields
from analysis.spatial.rate_maps import Floats
from cogmaps.errors import UserError, suggest
from cogmaps.evaluation.arena_protocols import SESSION
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.evaluation.protocols import (
    Record,
)
from cogmaps.modeling import ArenaModel
from envs.arenas.arena import Arena
from envs.arenas.foraging import Foraging
from envs.arenas.world import OpenField

BARRIER = 0.3  # its half length, as a share of the box's height
ACTIVE = 0.1  # of its first peak: a cell that falls below this has gone silent


def spreads(session: Session) -> Floats:
    """(xy, unit): the s.d. of where each unit fires, were all bins visited alike."""
    rates, places = np.nan_to_num(session.rates()).clip(0), session.space.positions
    shares = rates / np.maximum(rates.sum(axis=1, keepdims=True), 1e-30)
    return np.asarray(np.sqrt((shares @ places**2 - (shares @ places) ** 2).clip(1e-12)).T)


@dataclass
class Boxes(Record):
    sessions: dict[str, Session]  # of the layer, by condition
    arenas: dict[str, Arena]  # the same, without the control


class Deformation(Probe[Boxes]):
    """The box is stretched along x about its centre, and the barrier stands along y there. In the
    control the animal walks the changed floor, and the model senses the old walls."""

    world_kinds = ("arena",)
    world_class = OpenField
    model_class = ArenaModel
    has_untrained_control = False
    metrics = (
        Metric(
            "{layer}/single_field_share",
            "share of units",
            "Place cells with one field in the usual box.",
        ),
        Metric(
            "{layer}/still_active",
            "share of cells",
            "Single-field place cells that keep over a tenth of their peak rate in the stretched "
            "box.",
        ),
        Metric(
            "{layer}/split_share",
            "share of cells",
            "Single-field place cells that are active in the stretched box, with more than one "
            "field.",
        ),
        Metric(
            "{layer}/stretch_along",
            "ratio",
            "A single field's width along the stretch over its usual width, as a median over "
            "cells.",
            headline=True,
        ),
        Metric(
            "{layer}/stretch_across",
            "ratio",
            "A single field's width across the stretch over its usual width, as a median over "
            "cells.",
        ),
        Metric(
            "{layer}/doubled_share",
            "share of cells",
            "Single-field place cells that are active with more than one field once a barrier is "
            "put in the box.",
            controls=("unsensed",),
            headline=True,
        ),
    )
    controls = (
        Control(
            "unsensed",
            "The animal walks round the barrier, but the model senses only the old walls.",
        ),
    )

    def __init__(
        self, layer: str = "p", stretch: Annotated[float, Field(gt=1, le=4)] = 1.5
    ) -> None:
        self.layer, self.stretch, self.protocol = layer, stretch, self._deform

    def check(self, world: OpenField) -> None:
        if world.arena.name != "rectangle" or len(world.arena.segments) != 4:
            raise UserError("the probe deformation needs a rectangle with four walls and no others")

    def _deform(
        self, model: ArenaModel, world: OpenField, rng: np.random.Generator, device: torch.device
    ) -> Boxes:
        assert isinstance(world.source, Foraging)
        (width, height), motion = (
            world.arena.size,
            world.source.motion.model_copy(update={"start": None}),
        )
        shared: dict[str, Any] = {
            "motion": motion,
            "trial_length": world.trial_length,
            "bin_size": world.bin_size,
        }
        barrier = [(0, -BARRIER * height), (0, BARRIER * height)]
        changed = {
            "usual": world,
            "stretched": OpenField(size=(self.stretch * width, height), **shared),
            "barrier": OpenField(size=(width, height), walls=[barrier], **shared),
        }
        sessions = {}
        for name, box in changed.items():
            model.enter(box.arena)
            layers = SESSION(model, box, rng, device).sessions[0]
            if self.layer not in layers:
                raise UserError(
                    f"the model has no layer {self.layer}. {suggest(self.layer, layers)}"
                )
            sessions[name] = layers[self.layer]
        model.enter(world.arena)
        sessions["unsensed"] = SESSION(model, changed["barrier"], rng, device).sessions[0][
            self.layer
        ]
        return Boxes(sessions, {name: box.arena for name, box in changed.items()})

    def measure(self, record: Boxes) -> Findings:
        sessions = record.sessions
        maps = {name: session.maps() for name, session in sessions.items()}
        peaks = {name: np.nanmax(own, axis=(1, 2)) for name, own in maps.items()}
        active = {name: own > ACTIVE * peaks["usual"] for name, own in peaks.items()}
        counts = {name: fields.count_fields(fields.find_fields(own)) for name, own in maps.items()}
        is_place = has_type(cell_table(sessions["usual"], 0), "place").to_numpy()
        single = is_place & (counts["usual"] == 1)
        ratios = pd.DataFrame((spreads(sessions["stretched"]) / spreads(sessions["usual"])).T)
        along, across = ratios[single & active["stretched"] & (counts["stretched"] == 1)].median()

        def share(passes: np.ndarray) -> float:
            return float(pd.Series(passes[single]).mean())

        scores = {
            "single_field_share": single.mean(),
            "still_active": share(active["stretched"]),
            "split_share": share(active["stretched"] & (counts["stretched"] > 1)),
            "stretch_along": along,
            "stretch_across": across,
            "doubled_share": share(active["barrier"] & (counts["barrier"] > 1)),
        }
        shown = np.flatnonzero(single)[evenly(single.sum())]
        rows = [
            [
                Floor(arena.low, arena.high, arena.segments, f"{name}: {k}", maps[name][k])
                for k in shown
            ]
            for name, arena in record.arenas.items()
        ]
        return Findings(
            {f"{self.layer}/{name}": value for name, value in scores.items()},
            {f"unsensed/{self.layer}/doubled_share": share(counts["unsensed"] > 1)},
            details={"rows": rows},
        )

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        if own.details["rows"][0]:
            yield Panel(
                "deformation",
                "Fields in a changed box",
                "Evenly spaced among the cells that have one field in the usual box. Each map is "
                "on its own scale, and blank if the cell is silent.",
                floors(own.details["rows"]),
                shows=(*own.metrics, *own.baselines),
            )
