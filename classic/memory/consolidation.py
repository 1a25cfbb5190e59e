"""Complementary learning systems (McClelland, McNaughton and O'Reilly 1995).

The hippocampus holds a pattern at once, and loses it at random. Each night it replays all that it
holds to a cortex, which learns slowly, by gradient descent, to complete a pattern from a half.
"""

import math
from typing import Annotated

import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from cogmaps.modeling import State
from cogmaps.modeling.memories import Memories, Memory, check_room, half_hidden, signs
from envs.tasks.patterns import PatternSpec


def cortex(held: State, cues: Tensor) -> Tensor:
    """The log-odds that each unit is on."""
    return (cues @ held["inward"]).tanh() @ held["outward"]


class TwoSystems(Memory):
    """Without `replay`, a pattern is shown as often as replay shows the average one, but all on its
    own day. Without `hippocampus`, it is taken out just before the test."""

    inward: Tensor

    def __init__(
        self,
        inward: Tensor,
        per_day: int,
        survival: float,
        n_replays: int,
        rate: float,
        replay: bool = True,
        hippocampus: bool = True,
    ) -> None:
        super().__init__()
        self.register_buffer("inward", inward)
        self.per_day, self.survival, self.rate = per_day, survival, rate
        self.n_replays, self.replay, self.hippocampus = n_replays, replay, hippocampus

    def _descend(self, held: State, codes: Tensor, shown: Tensor) -> None:
        """One step on the cross-entropy of the hidden halves of the patterns that are `shown`."""
        cues = half_hidden(codes)
        hidden = (cues @ held["inward"]).tanh()
        error = codes.relu() - (hidden @ held["outward"]).sigmoid()
        error *= shown[..., None] * (cues == 0)
        blame = error @ held["outward"].mT * (1 - hidden.square())
        held["outward"].baddbmm_(hidden.mT, error, alpha=self.rate)
        held["inward"].baddbmm_(cues.mT, blame, alpha=self.rate)

    def store(self, codes: Tensor) -> State:
        (n, length, _), n_days = codes.shape, math.ceil(codes.shape[1] / self.per_day)
        check_room(n * self.inward.numel())
        inward, traces = self.inward.repeat(n, 1, 1), codes.new_ones(n, length)
        held = {"inward": inward, "outward": inward.new_zeros(inward.mT.shape)}
        usual_life = sum(self.survival**age * (1 - age / n_days) for age in range(n_days))
        nights = 1 if self.replay else usual_life
        for day in range(n_days):
            first, end = day * self.per_day, (day + 1) * self.per_day
            traces[:, :first] *= torch.rand_like(traces[:, :first]) < self.survival
            met = slice(0 if self.replay else first, end)
            for _ in range(round(nights * self.n_replays)):
                self._descend(held, codes[:, met], traces[:, met])
        return held | {"codes": codes * traces[..., None] * self.hippocampus}

    def recall(self, held: State, cues: Tensor) -> Tensor:
        """From the hippocampus if it holds a pattern that fits the whole cue."""
        fit, best = (cues @ held["codes"].mT).max(dim=-1, keepdim=True)
        own = held["codes"].take_along_dim(best, dim=1)
        return torch.where(fit == cues.abs().sum(-1, keepdim=True), own, signs(cortex(held, cues)))

    def familiarity(self, held: State, codes: Tensor) -> Tensor:
        """The cortex's log-likelihood of a pattern, given that pattern."""
        return nn.functional.logsigmoid(codes * cortex(held, codes)).sum(dim=-1)


class Consolidation(Memories):
    def __init__(
        self,
        spec: PatternSpec,
        n_hidden: Annotated[int, Field(ge=1, le=5_000)],
        per_day: PositiveInt,
        half_life: PositiveFloat,
        n_replays: PositiveInt,
        rate: PositiveFloat,
    ) -> None:
        inward = torch.randn(spec.size, n_hidden) / math.sqrt(spec.size)
        shared = inward, per_day, 0.5 ** (1 / half_life), n_replays, rate
        super().__init__(
            {
                "intact": TwoSystems(*shared),
                "lesioned": TwoSystems(*shared, hippocampus=False),
                "no_replay": TwoSystems(*shared, replay=False, hippocampus=False),
            }
        )
