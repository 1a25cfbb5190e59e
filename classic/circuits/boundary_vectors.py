"""Place cells as thresholded sums of boundary vector cells (Hartley et al. 2000).

A boundary vector cell adds up, over every direction θ, a Gaussian of the distance to the wall that
way times a Gaussian of θ. Its tuning to distance widens with the distance d that it prefers.
"""

import math
from typing import Annotated, ClassVar

import torch
from einops import rearrange
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor

from classic.circuits.sensing import Sensing
from classic.circuits.wiring import wrapped
from cogmaps.modeling import FittedModel, Metrics, SettingError, Silence, silenced
from envs.arenas.arena import Arena
from envs.arenas.world import ArenaSpec
from envs.batch import ArenaBatch

N_RAYS, N_DIRECTIONS = 120, 16
WIDTH, WIDENING, ANGULAR_WIDTH = 0.122, 1.83, 0.2  # σ(d) = (1 + d / 1.83) 0.122 m, as in the paper


def wall_distances(positions: Tensor, angles: Tensor, walls: list[list[list[float]]]) -> Tensor:
    """(..., ray) to the nearest of the (wall, end, xy) `walls`; inf where there is none."""
    (x, y), dx, dy = positions[..., None].unbind(-2), angles.cos(), angles.sin()
    nearest = torch.full_like(x * dx, math.inf)
    for (ax, ay), (bx, by) in walls:
        across = dx * (by - ay) - dy * (bx - ax)
        reach = ((ax - x) * (by - ay) - (ay - y) * (bx - ax)) / across
        along = ((ax - x) * dy - (ay - y) * dx) / across  # 0 at one end, and 1 at the other
        hits = (reach >= 0) & ((along - 0.5).abs() <= 0.5 + 1e-5)
        nearest = torch.where(hits, nearest.minimum(reach), nearest)
    return nearest


class BoundaryVectors(Sensing, FittedModel):
    """Each place cell sums `n_inputs` at random. Training sets its threshold to a share of its peak
    in this arena, where the paper has one for all. The threshold then stays as the walls move."""

    layer_meanings: ClassVar = {
        "p": "p stands for hippocampal place cells, each a thresholded sum of boundary vector "
        "cells.",
        "bvc": "bvc stands for boundary vector cells, since found in the subiculum: each fires "
        "when a wall lies at its preferred distance and direction.",
    }
    weights: Tensor  # (place cell, boundary vector cell)
    thresholds: Tensor

    def __init__(
        self,
        spec: ArenaSpec,
        n_units: PositiveInt,
        n_inputs: PositiveInt,
        distances: Annotated[list[PositiveFloat], Field(min_length=1)],
        threshold: Annotated[float, Field(ge=0, lt=1)],
    ) -> None:
        super().__init__(spec)
        self.distances, self.threshold = distances, threshold
        self.enter(spec.arena)
        ranks = torch.rand(n_units, len(distances) * N_DIRECTIONS).argsort(dim=1)
        self.register_buffer("weights", (ranks < n_inputs).float())
        self.register_buffer("thresholds", torch.zeros(n_units))

    def enter(self, arena: Arena, context: int = 0) -> None:
        if arena.period:
            raise SettingError("a periodic arena has no boundaries. Choose one with walls")
        self.walls = arena.segments.tolist()

    def respond(self, positions: Tensor, headings: Tensor, silence: Silence) -> dict[str, Tensor]:
        rays, ways = (torch.arange(n).to(positions) * math.tau / n for n in (N_RAYS, N_DIRECTIONS))
        facing = (-0.5 * (wrapped(rays[:, None] - ways) / ANGULAR_WIDTH).square()).softmax(dim=0)
        reach = wall_distances(positions, rays, self.walls)
        tuned = []
        for distance in self.distances:
            width = WIDTH * (1 + distance / WIDENING)
            near = (-0.5 * ((reach - distance) / width).square()).clamp(-30).exp()
            tuned.append(near @ facing / width)
        cells = silenced(rearrange(tuned, "far ... way -> ... (far way)"), silence, "bvc")
        return {"p": (cells @ self.weights.T - self.thresholds).relu(), "bvc": cells}

    def refit(self, batch: ArenaBatch, step: int) -> Metrics:
        """The loss is the share of place cells that fire at a time."""
        self.thresholds.zero_()
        sums = self(batch.inputs, self.initial_state(len(batch.inputs.resets))).layers["p"]
        self.thresholds.copy_(self.threshold * sums.amax(dim=(0, 1)))
        return {"loss": (sums > self.thresholds).float().mean()}
