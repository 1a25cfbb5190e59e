"""A Hebbian TEM whose grid cells come from predicting the next symbol, and nothing else.
docs/tem_cells.md lists where it departs from the published machine."""

from typing import Annotated

import torch
from einops import einsum, rearrange
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn

from cogmaps.modeling import (
    CORRECTION,
    GradientModel,
    Metrics,
    Output,
    SettingError,
    Silence,
    State,
    is_at_hand,
    known_layers,
)
from envs.batch import Batch, Inputs, Spec
from tem.losses import accuracy, spread
from tem.path_integration import PathIntegrator, rectify
from tem.transitions import full_precision

Rate = Annotated[float, Field(gt=0, le=1)]
MAX_SYNAPSES = 20_000_000  # of one walk's memory


def delta_errors(estimates: Tensor, codes: Tensor, targets: Tensor, rate: float) -> Tensor:
    """What an empty memory fails to predict at each step, as it learns along a walk.

    It predicts x̂[k] = ĝᵀ M[k] ĝ, and then learns M[k] += η (x[k] - x̂[k]) g gᵀ. So the errors obey
    e_t = x_t - η Σ_{s<t} (ĝ_t · g_s)² e_s, which is one triangular system. ĝ and g are
    (..., time, unit), and `targets` are (..., time, symbol).
    """
    overlaps = rate * (estimates @ codes.mT).square()
    errors: Tensor = torch.linalg.solve_triangular(
        overlaps, targets, upper=False, unitriangular=True
    )
    return errors


class DeltaTEM(GradientModel):
    """Actions move g, and place cells p = g ⊗ x bind it to the symbol. Hebbian synapses from g to
    p learn by the delta rule, and predict the symbol. Others, from the symbol to g, correct g.

    In training, each module of g has to predict the symbol through synapses of its own.
    """

    spread_weights: Tensor  # (module,)

    def __init__(
        self,
        spec: Spec,
        module_size: Annotated[int, Field(ge=2)],
        spread_weights: Annotated[tuple[NonNegativeFloat, ...], Field(min_length=1)],
        module_rate: Rate,
        hebbian_rate: Rate,
        beta: PositiveFloat,
        sensory_gain: NonNegativeFloat,
        sensory_rate: Rate,
        sensory_start: NonNegativeInt,
        noise: NonNegativeFloat,
        p_symbols: PositiveInt,
    ) -> None:
        super().__init__()
        if spec.n_symbols * (len(spread_weights) * module_size) ** 2 > MAX_SYNAPSES:
            raise SettingError(
                f"memory would be over the limit of {MAX_SYNAPSES:,} synapses, which is the "
                "symbols times the square of g's units. Use fewer of either"
            )
        self.spec, self.hebbian_rate, self.beta, self.noise = spec, hebbian_rate, beta, noise
        self.sensory_gain, self.sensory_rate = sensory_gain, sensory_rate
        self.sensory_start, self.is_corrected = sensory_start, sensory_gain > 0
        self.module_rate, self.p_symbols = module_rate, min(p_symbols, spec.n_symbols)
        self.register_buffer("spread_weights", torch.tensor(spread_weights), persistent=False)
        self.integrator = PathIntegrator(len(spec.actions), len(spread_weights), module_size)
        self.schedule(0)

    def schedule(self, step: int) -> None:
        """As in the paper, training trusts the senses only once g is worth remembering."""
        self.trusts_senses = step >= self.sensory_start

    def initial_state(self, batch_size: int) -> State:
        """The last chunk's writes are kept apart, since many walks end before they are read."""
        start, n_symbols = self.integrator.start, self.spec.n_symbols
        return {
            "g": start.new_zeros(batch_size, *start.shape),
            "sensory_memory": start.new_zeros(batch_size, n_symbols, *start.shape),
            "memory": start.new_zeros(1).expand(batch_size, n_symbols, *[start.numel()] * 2),
            "last_codes": start.new_zeros(batch_size, 0, start.numel()),
            "last_errors": start.new_zeros(batch_size, 0, n_symbols),
        }

    def forward(self, inputs: Inputs, state: State, silence: Silence | None = None) -> Output:
        if silence and "p" in silence:
            raise ValueError("layer p shows only some of the place cells, so it cannot be silenced")
        silence = known_layers(silence, "g", *[CORRECTION] * self.is_corrected)
        seen = self._one_hot(inputs.observations)
        with full_precision(seen):
            estimate, g, sensory_memory = self._locate(inputs, state, silence)
            queries, codes = (x.flatten(2) / g.shape[2] ** 0.5 for x in (estimate, g))
            memory, recalled = self._recall(queries, state, inputs.resets)
            errors = delta_errors(queries, codes, seen - recalled, self.hebbian_rate)
            p = einsum(seen[..., : self.p_symbols], g.flatten(2), "b t k, b t i -> b t k i")
        return Output(
            predictions=(self.beta * (seen - errors)).log_softmax(dim=-1),
            layers={"g": g.flatten(2), "p": p.flatten(2)},
            state={"g": g[:, -1], "sensory_memory": sensory_memory, "memory": memory}
            | {"last_codes": codes, "last_errors": errors},
            extras={"estimate": estimate},
        )

    def _locate(
        self, inputs: Inputs, state: State, silence: Silence
    ) -> tuple[Tensor, Tensor, Tensor]:
        """ĝ and g, as (batch, time, module, unit), and the sensory memory after them."""
        g, moves = self.integrator.begin(state["g"], inputs)
        transitions, drive, alive = self.integrator.conditions(g, moves, self.noise, silence)
        memory = state["sensory_memory"] * ~inputs.resets[:, None, None, None]
        is_on = self.is_corrected and (self.trusts_senses or not self.training)
        if not is_on or CORRECTION in silence:
            path = self.integrator(g, transitions, moves, drive)
            return path, path, memory

        walks, estimates, codes = torch.arange(len(g), device=g.device), [], []
        steps = zip(inputs.observations.T, moves.split(1, 1), drive.split(1, 1), strict=True)
        for symbol, move, added in steps:
            estimates.append(self.integrator(g, transitions, move, added)[:, 0])
            recalled = memory[walks, symbol]  # the recent mean of g where this symbol was seen
            codes.append(
                g := rectify(estimates[-1] + self.sensory_gain * rectify(recalled) * alive)
            )
            memory[walks, symbol] = recalled.lerp(g.detach(), self.sensory_rate)
        return torch.stack(estimates, dim=1), torch.stack(codes, dim=1), memory

    def _recall(self, queries: Tensor, state: State, resets: Tensor) -> tuple[Tensor, Tensor]:
        """M as it stands before this chunk, and the (batch, time, symbol) that it predicts."""
        if is_at_hand(resets) and resets.all():
            return queries.new_zeros(1).expand_as(state["memory"]), queries.new_zeros(())
        writes = einsum(state["last_errors"], state["last_codes"], "b t k, b t i -> b t k i")
        added = einsum(writes, state["last_codes"], "b t k i, b t j -> b k i j")
        memory = (state["memory"] + self.hebbian_rate * added) * ~resets[:, None, None, None]
        places = einsum(memory, queries, "b k i j, b t j -> b t k i")
        return memory, einsum(places, queries, "b t k i, b t i -> b t k")

    def _one_hot(self, symbols: Tensor) -> Tensor:
        return nn.functional.one_hot(symbols, self.spec.n_symbols).to(self.spread_weights.dtype)

    def loss(self, output: Output, batch: Batch, step: int) -> Metrics:
        """Each module learns the chunk from an empty memory, and is scored at every step."""
        estimate, seen = output.extras["estimate"], self._one_hot(batch.inputs.observations)
        g = output.layers["g"].view_as(estimate)
        with full_precision(g):
            queries, codes = (rearrange(x, "b t m u -> m b t u") for x in (estimate, g))
            errors = delta_errors(queries, codes, seen[None], self.module_rate)
            surprise = -((self.beta * (seen - errors)).log_softmax(dim=-1) * seen).sum(-1).mean()
        spreads = spread(g)
        terms = {"prediction_loss": surprise, "spread": spreads.mean()}
        total = surprise - (self.spread_weights * spreads).mean()
        return {"loss": total} | accuracy(output.predictions, batch) | terms
