"""The temporal context model of free recall (Howard and Kahana 2002).

Each item moves the context:  t ← ρ t + β tᴵᴺ,  with ρ such that |t| = 1. It is then bound to that
context tᵢ, and is recalled with a probability ∝ exp(2 tᵢ·t / τ). A recalled item brings back its
first input, which only later items shared, and γ times tᵢ, which those on both sides did.
"""

from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat
from torch import Tensor, nn

from cogmaps.modeling import Metrics, State, Step
from cogmaps.modeling.memories import ListModel
from envs.tasks.patterns import PatternBatch, PatternSpec


def drift(context: Tensor, given: Tensor, beta: float) -> Tensor:
    """Both are (subject, feature), and `given` is scaled to unit length."""
    given = nn.functional.normalize(given, dim=-1)
    overlap = (context * given).sum(dim=-1, keepdim=True)
    rho = (1 + beta**2 * (overlap.square() - 1)).sqrt() - beta * overlap
    return rho * context + beta * given


class TemporalContext(ListModel):
    """An item's first input is its pattern. A fixed `share` of the list is recalled, straight after
    it. The controls have a recalled item bring back only tᵢ, or have a context that never moves."""

    def __init__(
        self,
        spec: PatternSpec,
        beta: Annotated[float, Field(gt=0, le=1)],
        gamma: NonNegativeFloat,
        tau: PositiveFloat,
        share: Annotated[float, Field(gt=0, le=1)],
    ) -> None:
        super().__init__()
        self.tau, self.share = tau, share
        # β, and the weights of the first input and of tᵢ.
        self.conditions = {
            "tcm": (beta, 1.0, gamma),
            "study_context": (beta, 0.0, 1.0),
            "no_drift": (0.0, 1.0, gamma),
        }

    def _recall(self, patterns: Tensor, beta: float, old: float, new: float) -> Tensor:
        inputs = nn.functional.normalize(patterns, dim=-1)
        context, met = nn.functional.normalize(torch.randn_like(inputs[:, 0]), dim=-1), []
        for given in inputs.unbind(1):
            context = drift(context, given, beta)
            met.append(context)
        bound = torch.stack(met, dim=1)
        back, barred, said = old * inputs + new * bound, torch.zeros_like(bound[..., 0]), []
        for _ in range(max(2, round(self.share * len(met)))):
            strengths = 2 * (bound @ context[..., None])[..., 0] / self.tau
            said.append((strengths + barred).softmax(dim=1).multinomial(1))
            barred.scatter_(1, said[-1], -torch.inf)
            context = drift(context, back.take_along_dim(said[-1][..., None], dim=1)[:, 0], beta)
        return torch.cat(said, dim=1)

    def recall_freely(self, patterns: Tensor) -> dict[str, Tensor]:
        """By condition, the (subject, output) items that come to mind, with none twice."""
        return {name: self._recall(patterns, *own) for name, own in self.conditions.items()}

    def learning_step(self, batch: PatternBatch, step: Step) -> tuple[Metrics, State]:
        """The loss is the mean lag between recalls, as a share of the list."""
        patterns = batch.inputs.patterns
        lags = self._recall(patterns, *self.conditions["tcm"]).diff().abs()
        return {"loss": lags.float().mean() / patterns.shape[1]}, {}
