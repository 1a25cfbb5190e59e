"""Grid cells from interfering oscillators (Burgess 2008), alone and driving an attractor (after
Bush and Burgess 2014).

Each cell has three oscillators. One runs faster than theta in proportion to the velocity along its
own axis, so its lead δ is the distance gone that way, and the cell fires where all three agree.
"""

import math
from typing import Annotated, ClassVar

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat
from torch import Tensor

from classic.circuits.wiring import Wiring, check_stable, offsets
from cogmaps.modeling import (
    ArenaModel,
    FittedModel,
    Metrics,
    Output,
    Silence,
    State,
    known_layers,
    silenced,
)
from envs.arenas.world import ArenaSpec
from envs.batch import ArenaBatch, ArenaInputs

LAYERS = ("g", "noisy", "attractor")
SAMPLES_A_CYCLE = 4  # the fewest that show a phase
ROUNDS = 3  # in which the attractor settles, at each step


class Interference(ArenaModel, FittedModel):
    """`g` has no noise. In `noisy`, each oscillator's phase diffuses. In `attractor` they diffuse
    in just the same way, but the cells also excite those of like phase, and the bump that this
    makes pulls every oscillator toward the lead that it implies, at a rate `feedback`.

    The bump thus averages the cells' errors. That helps because each has oscillators of its own,
    where the paper's cells share theirs. `extras["theta"]` is the (batch, time) phase of the
    rhythm, in radians.
    """

    layer_meanings: ClassVar = {
        "g": "g stands for grid cells of medial entorhinal cortex, driven by theta oscillators "
        "with no noise.",
        "noisy": "noisy stands for the same grid cells when the phase of each oscillator drifts.",
        "attractor": "attractor stands for the same grid cells with drifting oscillators, and "
        "with recurrent connections that correct the drift.",
    }
    axes: Tensor  # (axis, xy) in radians a metre
    phases: Tensor  # (cell, axis) at which each cell fires

    def __init__(
        self,
        spec: ArenaSpec,
        side: Annotated[int, Field(ge=4, le=64)],
        spacing: PositiveFloat,
        theta: PositiveFloat,
        noise: NonNegativeFloat,
        recurrence: NonNegativeFloat,
        feedback: NonNegativeFloat,
    ) -> None:
        super().__init__()
        check_stable(spec.dt, 1 / max(SAMPLES_A_CYCLE * theta, feedback), "the world's dt")
        self.tick, self.noise = 2 * math.pi * theta * spec.dt, noise * math.sqrt(spec.dt)
        self.recurrence, self.pull = recurrence, feedback * spec.dt
        self.wave = 4 * math.pi / (math.sqrt(3) * spacing)
        two = 2 * math.pi * offsets(side, side) / side
        phases = torch.cat([two, -two.sum(dim=-1, keepdim=True)], dim=-1)
        self.wiring = Wiring(phases.cos().sum(dim=-1) / 3)
        self.register_buffer("phases", phases.flatten(0, 1), persistent=False)
        self.register_buffer("axes", self._axes(2 * math.pi * torch.rand(3)))

    def _axes(self, angles: Tensor) -> Tensor:
        return self.wave * torch.stack([angles.cos(), angles.sin()], dim=1)

    def initial_state(self, batch_size: int) -> State:
        zeros, n = self.axes.new_zeros, len(self.phases)
        errors = {name: zeros(batch_size, n, 3) for name in ("drift", "error")}
        return errors | {"position": zeros(batch_size, 2), "theta": zeros(batch_size)}

    def _bump(self, leads: Tensor, silence: Silence) -> Tensor:
        """(walk, cell) rates that sum to 1. Their input is the envelope of the interference."""
        rates = envelope = (leads / 2).cos().abs().prod(dim=-1)
        for k in range(1 + ROUNDS):
            sheet = rates.view(-1, *self.wiring.kernel.shape)
            heard = self.wiring(sheet, self.wiring.spectrum()).flatten(1) if k else 0
            rates = silenced(
                (envelope + self.recurrence * heard).relu().square(), silence, "attractor"
            )
            rates = rates / rates.sum(dim=1, keepdim=True).clamp(min=1e-20)
        return rates

    def forward(self, inputs: ArenaInputs, state: State, silence: Silence | None = None) -> Output:
        silence, length = known_layers(silence, *LAYERS), inputs.headings.shape[1]
        goes_on, cue = ~inputs.resets, inputs.cues[:, 0, :2]
        positions = torch.where(goes_on[:, None], state["position"], cue)[
            :, None
        ] + inputs.moves.cumsum(1)
        theta = torch.where(goes_on, state["theta"], 2 * math.pi * torch.rand_like(state["theta"]))
        theta = (
            theta[:, None] + self.tick * torch.arange(1, length + 1, device=cue.device)
        ) % math.tau
        leads = (positions @ self.axes.T)[:, :, None] - self.phases  # (walk, time, cell, axis)
        kicks = self.noise * torch.randn_like(leads)
        drift = (state["drift"] * goes_on[:, None, None])[:, None] + kicks.cumsum(dim=1)
        # Of each opposed pair of oscillators, only the one that faces the way of travel is heard.
        facing = torch.where(inputs.moves @ self.axes.T < 0, -1, 1)[:, :, None]

        def interfere(leads: Tensor) -> Tensor:
            base = theta[..., None, None]
            return ((base.cos() + (base + facing * leads).cos()) / 2).relu().prod(dim=-1)

        error, bumps = state["error"] * goes_on[:, None, None], []
        for lead, kick in zip(leads.unbind(1), kicks.unbind(1), strict=True):
            error = error + kick
            bumps.append(self._bump(lead + error, silence))
            agreed = (bumps[-1] @ self.phases.sin()).atan2(bumps[-1] @ self.phases.cos())
            error = error + self.pull * (agreed[:, None] - self.phases - lead - error).sin()
        rates = interfere(leads), interfere(leads + drift), torch.stack(bumps, dim=1)
        layers = {name: silenced(x, silence, name) for name, x in zip(LAYERS, rates, strict=True)}
        ends = {"position": positions, "theta": theta, "drift": drift}
        state = {name: x[:, -1] for name, x in ends.items()} | {"error": error}
        return Output(positions, layers, state, {"theta": theta})

    def locate(self, predictions: Tensor, before: Tensor) -> Tensor:
        return torch.full_like(predictions, math.nan)  # it reads out no position of its own

    def refit(self, batch: ArenaBatch, step: int) -> Metrics:
        """Wires it, and sets the axes 120° apart. The loss is 1 - cos of the error of phase that is
        left in the attractor's oscillators."""
        self.wiring.connect()
        self.axes.copy_(self._axes(torch.arange(3) * math.tau / 3))
        state = self(batch.inputs, self.initial_state(len(batch.inputs.resets))).state
        return {
            "loss": 1 - state["error"].cos().mean(),
            "noisy_loss": 1 - state["drift"].cos().mean(),
        }
