"""The two algorithms that the networks learn, built by hand. Where moves commute, they agree.

P(v) is a move's permutation. Episodic: memories M stay put while attention moves, a ← P a, and the
answer is M a. Working: the readout stays on slot 0 while the memories move, z ← (P ⊗ I) z.
"""

from typing import ClassVar, Literal

import torch
from torch import Tensor, nn

from cogmaps.modeling import (
    Metrics,
    Output,
    SelfUpdatingModel,
    SettingError,
    Silence,
    State,
    known_layers,
)
from envs.batch import Inputs
from envs.tasks.task import UNKNOWN, TaskBatch, TaskSpec

CERTAINTY = 20.0  # the logit of a remembered symbol


class HandBuilt(SelfUpdatingModel):
    """Layer h is z, a unit for each slot and symbol, or a, a unit for each position."""

    layer_meanings: ClassVar = {
        "h": "h stands for prefrontal activity slots in the working-memory algorithm, and for an "
        "entorhinal code of position in the episodic one.",
    }
    world_kinds = ("task",)
    moves: Tensor  # (action, to, from)

    def __init__(self, spec: TaskSpec, memory: Literal["working", "episodic"]) -> None:
        super().__init__()
        if not spec.shifts:
            raise SettingError("it solves only the tasks recall, n_back, loop and torus_task")
        self.is_episodic, self.n_symbols = memory == "episodic", spec.n_symbols
        self.register_buffer("moves", nn.functional.one_hot(torch.tensor(spec.shifts)).mT.float())

    def initial_state(self, batch_size: int) -> State:
        n = self.moves.shape[1]
        attention = torch.eye(n, 1, device=self.moves.device).expand(batch_size, n, 1)
        return {
            "memories": self.moves.new_zeros(batch_size, n, self.n_symbols),
            "attention": attention,
        }

    def forward(self, inputs: Inputs, state: State, silence: Silence | None = None) -> Output:
        fresh, silence = self.initial_state(len(inputs.resets)), known_layers(silence, "h")
        memories, attention = (
            torch.where(inputs.resets[:, None, None], x, state[k]) for k, x in fresh.items()
        )
        seen = nn.functional.one_hot(inputs.observations, self.n_symbols)
        answers, path = [], []
        for symbol, move in zip(seen.unbind(1), self.moves[inputs.actions].unbind(1), strict=True):
            if self.is_episodic:
                attention = _silenced(move @ attention, silence)
            else:
                memories = _silenced(move @ memories, silence)
            answers.append((attention * memories).sum(dim=1))
            memories = memories + attention * (symbol[:, None] - memories)
            path.append(_silenced(attention if self.is_episodic else memories, silence).flatten(1))
        predictions = (CERTAINTY * torch.stack(answers, dim=1)).log_softmax(dim=-1)
        state = {"memories": memories, "attention": attention}
        return Output(predictions, {"h": torch.stack(path, dim=1)}, state)

    def update(self, output: Output, batch: TaskBatch, step: int) -> Metrics:
        """It has nothing to learn."""
        predictions, targets = output.predictions.mT, batch.truth.targets
        return {"loss": nn.functional.nll_loss(predictions, targets, ignore_index=UNKNOWN)}


def _silenced(x: Tensor, silence: Silence) -> Tensor:
    return x.masked_fill(silence["h"].view(x.shape[1:]), 0) if silence else x
