"""A ring of head-direction cells (Zhang 1996):  τ du/dt = -u + (W - τω W') * r + 1,  r = [u]₊.

The even weights W hold a bump. Adding their derivative in proportion to the turning speed ω moves
it at just that speed, with no change of shape.
"""

import math
from typing import Annotated, ClassVar

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat
from torch import Tensor

from classic.circuits.wiring import Wiring, substeps, wrapped
from cogmaps.modeling import (
    ArenaModel,
    FittedModel,
    Metrics,
    Output,
    SettingError,
    Silence,
    State,
    known_layers,
    silenced,
)
from envs.arenas.world import ArenaSpec
from envs.batch import ArenaBatch, ArenaInputs

SETTLING = 10  # times τ with the cue and then without it, before a walk's first move
FEWEST_SUBSTEPS = 8  # or the half turn of a bounce would inflate the bump


class RingAttractor(ArenaModel, FittedModel):
    """W is `excitation` cos(Δθ) - `inhibition`, over the number of cells.

    Its predictions are (batch, time, xy) population vectors of heading, at most 1 long. A cue may
    come at any step, and one that is all zeros is none.
    """

    layer_meanings: ClassVar = {
        "hd": "hd stands for head-direction cells, as found in the postsubiculum and the anterior "
        "thalamus.",
    }
    preferred: Tensor

    def __init__(
        self,
        spec: ArenaSpec,
        n_units: Annotated[int, Field(ge=8, le=10_000)],
        excitation: PositiveFloat,
        inhibition: PositiveFloat,
        cue: NonNegativeFloat,
        noise: NonNegativeFloat,
        tau: PositiveFloat,
        dt: PositiveFloat,
    ) -> None:
        super().__init__()
        self.register_buffer("preferred", 2 * math.pi * torch.arange(n_units) / n_units)
        self.wiring = Wiring((excitation * self.preferred.cos() - inhibition) / n_units)
        self.slope = Wiring(-excitation * self.preferred.sin() / n_units)  # W'
        limit = min(self.wiring.longest_step(tau), spec.dt / FEWEST_SUBSTEPS)
        self.n_substeps, self.step, self.tau = substeps(dt, limit, spec.dt), spec.dt, tau
        self.cue, self.noise = cue, noise

    def initial_state(self, batch_size: int) -> State:
        return {"u": self.preferred.new_zeros(batch_size, len(self.preferred))}

    def _relax(self, u: Tensor, turn: Tensor, drive: Tensor, n: int, silence: Silence) -> Tensor:
        share, speed = self.step / self.n_substeps / self.tau, turn[:, None] / self.step
        spectrum = self.wiring.spectrum() - self.tau * speed * self.slope.spectrum()
        drive = drive + self.noise * math.sqrt(self.tau / self.step) * torch.randn_like(u)
        for _ in range(n):
            u = u.lerp(self.wiring(silenced(u.relu(), silence, "hd"), spectrum) + drive, share)
        return u

    def _drive(self, cues: Tensor, turn: Tensor | float) -> Tensor:
        seen = (self.preferred - (cues[:, 2] + turn)[:, None]).cos()
        return 1 + self.cue * seen * (cues != 0).any(dim=1, keepdim=True)

    def forward(self, inputs: ArenaInputs, state: State, silence: Silence | None = None) -> Output:
        silence, u, starts = known_layers(silence, "hd"), state["u"], inputs.resets[:, None]
        n = round(SETTLING * self.tau / self.step * self.n_substeps)
        still, first = torch.zeros_like(inputs.turns[:, 0]), self._drive(inputs.cues[:, 0], 0)
        fresh = self._relax(0.1 * torch.randn_like(u), still, first, n, silence)
        u = torch.where(starts, self._relax(fresh, still, torch.ones_like(u), n, silence), u)
        cues, rates = inputs.cues.clone(), []
        cues[:, 0] *= ~starts
        for turn, cue in zip(inputs.turns.unbind(1), cues.unbind(1), strict=True):
            u = self._relax(u, turn, self._drive(cue, turn), self.n_substeps, silence)
            rates.append(silenced(u.relu(), silence, "hd"))
        hd = torch.stack(rates, dim=1)
        votes = hd @ torch.stack([self.preferred.cos(), self.preferred.sin()], dim=1)
        return Output(votes / hd.sum(dim=-1, keepdim=True).clamp(min=1e-20), {"hd": hd}, {"u": u})

    def locate(self, predictions: Tensor, before: Tensor) -> Tensor:
        return torch.full_like(predictions, math.nan)  # it has no idea of place

    def refit(self, batch: ArenaBatch, step: int) -> Metrics:
        """Wires it. The loss is the mean error of heading, in radians."""
        self.wiring.connect()
        self.slope.connect()
        output = self(batch.inputs, self.initial_state(len(batch.inputs.resets)))
        if not output.layers["hd"].max() < 1e6:
            raise SettingError("the bump grows without end. Raise model.inhibition")
        x, y = output.predictions.unbind(-1)
        return {"loss": wrapped(y.atan2(x) - batch.inputs.headings).abs().mean()}
