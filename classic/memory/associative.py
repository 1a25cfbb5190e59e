"""Three networks that complete a pattern from a part. Familiarity is minus the energy."""

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from cogmaps.modeling import State, can_branch_on
from cogmaps.modeling.memories import Memories, Memory, signs
from cogmaps.modeling.rules import hebb
from envs.tasks.patterns import PatternSpec


class Willshaw(Memory):
    """A synapse is on once its two cells have fired together, and a cell fires if it hears every
    active cell of the cue (Willshaw et al. 1969).  E = -x W x / 2."""

    def __init__(self, n_active: int) -> None:
        super().__init__()
        self.n_active = n_active

    def store(self, codes: Tensor) -> State:
        return {"weights": hebb(codes.relu(), codes.relu()).clamp(max=1)}

    def recall(self, held: State, cues: Tensor) -> Tensor:
        x = cues.relu()
        return signs(x @ held["weights"] - x.sum(dim=-1, keepdim=True).clamp(min=1) + 0.5)

    def familiarity(self, held: State, codes: Tensor) -> Tensor:
        return (codes.relu() @ held["weights"] * codes.relu()).sum(dim=-1) / 2


class Hopfield(Memory):
    """W = Σ x xᵀ with no self-connections,  s ← sign(W s),  E = -s W s / 2  (Hopfield 1982).

    All cells change at once (Little 1974), which has the same capacity.
    """

    def __init__(self, n_rounds: int) -> None:
        super().__init__()
        self.n_rounds = n_rounds

    def store(self, codes: Tensor) -> State:
        weights = hebb(codes, codes)
        weights.diagonal(dim1=-2, dim2=-1).zero_()
        return {"weights": weights}

    def recall(self, held: State, cues: Tensor) -> Tensor:
        s = cues
        for _ in range(self.n_rounds):
            before, s = s, signs(s @ held["weights"] + s / 2)  # a tie leaves a cell as it was
            if can_branch_on(s) and torch.equal(s, before):
                break
        return s

    def familiarity(self, held: State, codes: Tensor) -> Tensor:
        return (codes @ held["weights"] * codes).sum(dim=-1) / 2


class ModernHopfield(Memory):
    """s ← Xᵀ softmax(β X s),  E = -log Σ exp(β X s) / β + s² / 2  (Ramsauer et al. 2021).

    It is attention, as in TEM-t, and one round is enough.
    """

    def __init__(self, beta: float) -> None:
        super().__init__()
        self.beta = beta

    def store(self, codes: Tensor) -> State:
        return {"codes": codes}

    def recall(self, held: State, cues: Tensor) -> Tensor:
        return signs((self.beta * cues @ held["codes"].mT).softmax(dim=-1) @ held["codes"])

    def familiarity(self, held: State, codes: Tensor) -> Tensor:
        match = (self.beta * codes @ held["codes"].mT).logsumexp(dim=-1) / self.beta
        return match - codes.square().sum(dim=-1) / 2


class Associative(Memories):
    def __init__(
        self, spec: PatternSpec, n_active: PositiveInt, n_rounds: PositiveInt, beta: PositiveFloat
    ) -> None:
        super().__init__(
            {
                "hopfield": Hopfield(n_rounds),
                "willshaw": Willshaw(n_active),
                "modern": ModernHopfield(beta),
            }
        )
