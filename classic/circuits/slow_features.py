"""Place cells from the slowest features of a view (Franzius et al. 2007).

Every input depends on heading. But heading changes faster than position, so the combinations that
change least are those of position alone. Competition then makes them local.
"""

from typing import ClassVar

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn

from classic.circuits.sensing import Landmarks, Sensing
from cogmaps.modeling import FittedModel, Metrics, SettingError, Silence, silenced
from cogmaps.modeling.rules import above_rest, competitive, hebb, winners
from envs.arenas.world import ArenaSpec
from envs.batch import ArenaBatch

FAINTEST = 1e-5  # of the largest variance: weaker directions are left out before whitening
N_SAMPLES = 2_000  # for each update of the competition


def slowest(signals: Tensor, n: int) -> tuple[Tensor, Tensor]:
    """The mean of (walk, time, input) `signals`, and the (input, n) projection to uncorrelated
    outputs of unit variance whose squared change from step to step is least."""
    flat, changes = signals.flatten(0, 1).double(), signals.diff(dim=1).flatten(0, 1).double()
    variances, axes = torch.linalg.eigh(flat.T.cov(correction=0))
    kept = variances > FAINTEST * variances[-1]
    if kept.sum() < n:
        raise SettingError(f"the walks show only {kept.sum()} features. Lower model.n_features")
    whitening = axes[:, kept] * variances[kept].rsqrt()
    turns = torch.linalg.eigh(whitening.T @ (changes.T @ changes) @ whitening).eigenvectors
    return flat.mean(dim=0), whitening @ turns[:, :n]


class SlowFeatures(Sensing, FittedModel):
    """The first update solves for the slow features, and each one trains the competition. The input
    is that of landmarks, where the paper has images and a hierarchy of quadratic layers."""

    layer_meanings: ClassVar = {
        "slow": "slow stands for the entorhinal input to the hippocampus: the features of the "
        "view that change most slowly.",
        "p": "p stands for hippocampal place cells, which compete to respond to the slow features.",
    }
    mean: Tensor
    projection: Tensor
    weights: Tensor

    def __init__(
        self,
        spec: ArenaSpec,
        n_landmarks: PositiveInt,
        n_distances: PositiveInt,
        n_bearings: PositiveInt,
        n_features: PositiveInt,
        n_units: PositiveInt,
        n_active: PositiveInt,
        rate: PositiveFloat,
    ) -> None:
        super().__init__(spec)
        if n_active >= n_units:
            raise SettingError("n_active must be under n_units")
        self.landmarks = Landmarks(spec, n_landmarks, n_distances, n_bearings)
        self.n_active, self.rate, n_inputs = n_active, rate, self.landmarks.sizes[1]
        self.register_buffer("mean", torch.zeros(n_inputs))
        self.register_buffer("projection", torch.randn(n_inputs, n_features))
        self.register_buffer("weights", competitive(torch.randn(n_units, n_features), 0))

    def respond(self, positions: Tensor, headings: Tensor, silence: Silence) -> dict[str, Tensor]:
        slow = (self.landmarks(positions, headings)[1] - self.mean) @ self.projection
        drive = nn.functional.normalize(silenced(slow, silence, "slow"), dim=-1) @ self.weights.T
        return {"p": above_rest(drive, self.n_active), "slow": slow}

    def refit(self, batch: ArenaBatch, step: int) -> Metrics:
        """The loss is 1 less the winner's mean cosine with the slow features."""
        positions, headings = batch.truth.positions, batch.inputs.headings
        if step == 0:
            views = self.landmarks(positions, headings)[1]
            mean, projection = slowest(views, self.projection.shape[1])
            self.mean.copy_(mean)
            self.projection.copy_(projection)
        some = torch.randint(headings.numel(), (N_SAMPLES,), device=headings.device)
        slow = self.respond(positions.flatten(0, 1)[some], headings.flatten()[some], {})["slow"]
        pre = nn.functional.normalize(slow, dim=-1)
        drive = pre @ self.weights.T
        change = hebb(pre, winners(drive)) * len(self.weights) / N_SAMPLES
        self.weights.copy_(competitive(self.weights, self.rate * change))
        return {"loss": 1 - drive.amax(dim=-1).mean()}
