"""Grid cells as non-negative principal components of place cells (Dordek et al. 2016)."""

import math
from typing import Annotated, ClassVar

import torch
from einops import rearrange
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor

from classic.circuits.sensing import Sensing
from cogmaps.modeling import Metrics, Output, SelfUpdatingModel, SettingError, Silence
from cogmaps.modeling.rules import competitive, oja
from envs.arenas.targets import squared_distances
from envs.arenas.world import ArenaSpec
from envs.batch import ArenaBatch

LAYERS = ("g", "unconstrained")  # from the same first weights, with and without non-negativity
SURROUND = 2.0  # its variance, over the centre's
MAX_INPUTS = 20_000


class PlaceToGrid(Sensing, SelfUpdatingModel):
    """Each output is linear, and learns alone by Oja's rule. A place field is a difference of
    Gaussians with a mean of zero, and the fields lie a `width` apart. They are scaled so that the
    largest variance is about 1, which makes a `rate` below 1 stable on large batches."""

    layer_meanings: ClassVar = {
        "g": "g stands for grid cells of medial entorhinal cortex, which learn non-negative "
        "weights from place cells.",
        "unconstrained": "unconstrained stands for no brain region: it is the control for g, with "
        "weights that may be negative.",
    }
    centres: Tensor
    weights: Tensor  # (layer, unit, place cell)

    def __init__(
        self,
        spec: ArenaSpec,
        n_units: PositiveInt,
        width: PositiveFloat,
        rate: Annotated[float, Field(gt=0, lt=1)],
    ) -> None:
        super().__init__(spec)
        arena, self.width, self.rate = spec.arena, width, rate
        self.tiling = arena.period  # the fields stay as they were in another arena
        sides = [math.ceil(size / width) for size in arena.size]
        if math.prod(sides) > MAX_INPUTS:
            raise SettingError(f"there would be over {MAX_INPUTS:,} place cells. Raise model.width")
        shares = torch.cartesian_prod(*((torch.arange(n) + 0.5) / n for n in sides))
        centres = torch.tensor(arena.low) + shares * torch.tensor(arena.size)
        self.register_buffer("centres", centres.float())
        # The field's spectrum is 2πσ² (e^-q - e^-2q), which peaks at a quarter of 2πσ².
        self.scale = 4 * float(arena.size.prod()) / (math.tau * width**2 * math.sqrt(len(centres)))
        first = competitive(torch.rand(n_units, len(centres)), 0)
        self.register_buffer("weights", first.repeat(len(LAYERS), 1, 1))

    def _places(self, positions: Tensor) -> Tensor:
        spread = squared_distances(positions, self.centres, self.tiling) / (-2 * self.width**2)
        spread = spread.clamp_(min=-60)
        return self.scale * (spread.exp() - (spread / SURROUND).exp_() / SURROUND)

    def respond(self, positions: Tensor, headings: Tensor, silence: Silence) -> dict[str, Tensor]:
        rates = self._places(positions) @ self.weights.flatten(0, 1).T
        return dict(zip(LAYERS, rates.chunk(len(LAYERS), dim=-1), strict=True))

    def update(self, output: Output, batch: ArenaBatch, step: int) -> Metrics:
        """The loss is the inverse of 1 plus the outputs' mean square."""
        pre = self._places(output.predictions).flatten(0, 1)
        post = rearrange(
            list(output.layers.values()), "layer walk time unit -> layer (walk time) unit"
        )
        self.weights += self.rate / len(pre) * oja(pre, post, self.weights)
        self.weights[0].relu_()
        kept, free = 1 / (1 + post.square().mean(dim=(1, 2)))
        return {"loss": kept, "unconstrained_loss": free}
