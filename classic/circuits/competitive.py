"""Place cells from landmarks by competitive learning (Sharp 1991)."""

from typing import ClassVar

import torch
from einops import rearrange
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from classic.circuits.sensing import Landmarks, Sensing
from cogmaps.modeling import Metrics, Output, SelfUpdatingModel, Silence, silenced
from cogmaps.modeling.rules import competitive, hebb, winners
from envs.arenas.world import ArenaSpec
from envs.batch import ArenaBatch

CONSCIENCE = 0.1  # how fast a threshold follows its cell's excess of wins, over the rate


class Clusters(nn.Module):
    """In each cluster only the most excited cell fires, and its weights move toward the input.

    Not in the paper: a cell that wins too often raises its threshold (DeSieno 1988). Most would
    otherwise never win.
    """

    weights: Tensor
    thresholds: Tensor

    def __init__(self, n_inputs: int, n_clusters: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.register_buffer("weights", competitive(torch.rand(n_clusters * size, n_inputs), 0))
        self.register_buffer("thresholds", torch.zeros(n_clusters * size))

    def forward(self, x: Tensor) -> Tensor:
        drive = nn.functional.normalize(x, dim=-1) @ self.weights.T - self.thresholds
        drive = rearrange(drive, "... (cluster cell) -> ... cluster cell", cell=self.size)
        return winners(drive).flatten(-2)

    def learn(self, x: Tensor, rate: float) -> Tensor:
        """Returns 1 less the winners' mean cosine with the input."""
        pre = nn.functional.normalize(x.flatten(0, -2), dim=-1)
        post = self(pre)
        change = hebb(pre, post) * self.size / len(pre)
        self.thresholds += CONSCIENCE * rate * (self.size * post.mean(dim=0) - 1)
        match = (change * self.weights).sum(dim=-1).mean()
        self.weights.copy_(competitive(self.weights, rate * change))
        return 1 - match


class CompetitivePlaceCells(Sensing, SelfUpdatingModel):
    """Landmarks feed an entorhinal layer, and that the place cells. `bearing_weight` is the
    strength of the inputs that depend on heading, against 1 for those of distance alone."""

    layer_meanings: ClassVar = {
        "p": "p stands for hippocampal place cells, which compete to respond to patterns of "
        "entorhinal input.",
        "entorhinal": "entorhinal stands for entorhinal cortex: cells that compete to respond to "
        "the distances and bearings of landmarks.",
    }

    def __init__(
        self,
        spec: ArenaSpec,
        n_landmarks: PositiveInt,
        n_distances: PositiveInt,
        n_bearings: PositiveInt,
        bearing_weight: NonNegativeFloat,
        n_entorhinal_clusters: PositiveInt,
        n_clusters: PositiveInt,
        n_units: PositiveInt,
        rate: PositiveFloat,
    ) -> None:
        super().__init__(spec)
        self.bearing_weight, self.rate = bearing_weight, rate
        self.landmarks = Landmarks(spec, n_landmarks, n_distances, n_bearings)
        self.entorhinal = Clusters(sum(self.landmarks.sizes), n_entorhinal_clusters, n_units)
        self.hippocampal = Clusters(n_entorhinal_clusters * n_units, n_clusters, n_units)

    def _view(self, positions: Tensor, headings: Tensor) -> Tensor:
        distances, both = self.landmarks(positions, headings)
        return torch.cat([distances, self.bearing_weight * both], dim=-1)

    def respond(self, positions: Tensor, headings: Tensor, silence: Silence) -> dict[str, Tensor]:
        cortex = silenced(self.entorhinal(self._view(positions, headings)), silence, "entorhinal")
        return {"p": self.hippocampal(cortex), "entorhinal": cortex}

    def update(self, output: Output, batch: ArenaBatch, step: int) -> Metrics:
        return {
            "loss": self.hippocampal.learn(output.layers["entorhinal"], self.rate),
            "entorhinal_loss": self.entorhinal.learn(
                self._view(output.predictions, batch.inputs.headings), self.rate
            ),
        }
