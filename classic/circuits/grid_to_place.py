"""Place cells as sums of grid modules (Solstad et al. 2006; Rolls et al. 2006). Where each module
turns and shifts by its own amount, the sums peak in new places (Fyhn et al. 2007)."""

import math
from typing import Annotated, ClassVar, Literal

import torch
from einops import einsum, rearrange
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from classic.circuits.sensing import Sensing
from cogmaps.modeling import Metrics, Output, SelfUpdatingModel, SettingError, Silence, silenced
from cogmaps.modeling.rules import above_rest, bcm, competitive, covariance, hebb, winners
from envs.arenas.arena import Arena
from envs.arenas.world import ArenaSpec
from envs.batch import ArenaBatch

RULES = {"competitive": hebb, "hebb": hebb, "covariance": covariance, "bcm": bcm}


class GridToPlace(Sensing, SelfUpdatingModel):
    """A grid cell is three cosines. The `n_active` place cells with the largest sums fire, and
    learn by `rule`, or with "competitive" only the first of them. In the second context the modules
    have realigned, and the weights are the same. `one_module` is the control: the same cells,
    hearing only the finest."""

    layer_meanings: ClassVar = {
        "g": "g stands for grid cells of medial entorhinal cortex, which are built in and not "
        "learned.",
        "p": "p stands for hippocampal place cells, which sum grid cells of several spacings.",
        "one_module": "one_module stands for no brain region: it is the control for p, with input "
        "from the finest grid module alone.",
    }
    n_contexts = 2
    waves: Tensor  # (context, module, wave, xy)
    phases: Tensor  # (module, cell, wave)
    shifts: Tensor  # (context, module, xy)
    weights: Tensor

    def __init__(
        self,
        spec: ArenaSpec,
        spacings: Annotated[list[PositiveFloat], Field(min_length=1)],
        module_size: PositiveInt,
        n_units: PositiveInt,
        n_active: PositiveInt,
        rule: Literal["competitive", "hebb", "covariance", "bcm"],
        rate: PositiveFloat,
    ) -> None:
        super().__init__(spec)
        if n_active >= n_units:
            raise SettingError("n_active must be under n_units")
        self.n_active, self.rule, self.rate, self.context = n_active, rule, rate, 0
        scales, n = torch.tensor(sorted(spacings))[:, None, None], len(spacings)
        angles = math.tau * (torch.rand(2, n, 1) + torch.arange(3) / 3)
        waves = torch.stack([angles.cos(), angles.sin()], dim=-1) * 4 * math.pi / (3**0.5 * scales)
        two = math.tau * torch.rand(n, module_size, 2)
        self.register_buffer("waves", waves)
        self.register_buffer("phases", torch.cat([two, -two.sum(dim=-1, keepdim=True)], dim=-1))
        self.register_buffer("shifts", torch.randn(2, n, 2) * scales[:, 0])
        self.register_buffer("weights", competitive(torch.randn(n_units, n * module_size), 0))

    def enter(self, arena: Arena, context: int = 0) -> None:
        super().enter(arena)
        self.context = context

    def _input(self, g: Tensor) -> Tensor:
        """Feed-forward inhibition takes away a grid cell's mean rate."""
        return nn.functional.normalize(g - 1 / 3, dim=-1)

    def respond(self, positions: Tensor, headings: Tensor, silence: Silence) -> dict[str, Tensor]:
        moved = positions[..., None, :] + self.shifts[self.context]
        along = einsum(
            moved, self.waves[self.context], "... module xy, module wave xy -> ... module wave"
        )
        g = ((along[..., None, :] - self.phases).cos().sum(dim=-1) + 1.5) / 4.5
        g = silenced(rearrange(g, "... module cell -> ... (module cell)"), silence)
        pre, first = self._input(g), slice(self.phases.shape[1])
        sums = {"p": pre @ self.weights.T, "one_module": pre[..., first] @ self.weights[:, first].T}
        return {name: above_rest(x, self.n_active) for name, x in sums.items()} | {"g": g}

    def update(self, output: Output, batch: ArenaBatch, step: int) -> Metrics:
        """The loss is 1 less the most excited cell's mean cosine with its input."""
        pre, post = self._input(output.layers["g"]).flatten(0, 1), output.layers["p"].flatten(0, 1)
        post = winners(post) if self.rule == "competitive" else post / post.sum(dim=-1).mean()
        change = RULES[self.rule](pre, post) * len(self.weights) / len(pre)
        self.weights.copy_(competitive(self.weights, self.rate * change))
        return {"loss": 1 - (pre @ self.weights.T).amax(dim=-1).mean()}
