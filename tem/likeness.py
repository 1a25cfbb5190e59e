"""How alike two observations are, whether they are bare symbols or feature vectors."""

import torch
from torch import Tensor, nn

from envs.io.vectors import Vectors
from tem.attention import pool


class Likeness(nn.Module):
    """A memory of x predicts y with probability L(x, y).

    For symbols that is 1 if they are the same. For vectors it is a Gaussian of their distance,
    exp(-precision |x - y|² / d²), normalised over y, where d² is the mean of |x - y|² over all
    pairs. So the features' unit and origin do not matter.
    """

    table: Tensor | None  # (x, y)

    def __init__(self, n_symbols: int, vectors: Vectors | None, precision: float) -> None:
        super().__init__()
        self.n_symbols, table = n_symbols, None
        if vectors is not None:
            centred = torch.from_numpy(vectors - vectors.mean(axis=0))
            squares = torch.cdist(centred, centred).square()
            table = (-precision * squares / squares.mean()).softmax(dim=-1).float()
        self.register_buffer("table", table, persistent=False)

    def forward(self, seen: Tensor, stored: Tensor) -> Tensor:
        """L(stored, seen) as (batch, time, slot), from (batch, time) and (batch, slot) symbols."""
        if self.table is None:
            return seen[:, :, None] == stored[:, None]
        return self.table[stored[:, None], seen[:, :, None]]

    def same(self, seen: Tensor, stored: Tensor) -> Tensor:
        """Whether they look the same: a memory predicts it half as well as itself, or better."""
        if self.table is None:
            return self.forward(seen, stored)
        return self.forward(seen, stored) > self.table[stored, stored][:, None] / 2

    def predict(self, attention: Tensor, stored: Tensor) -> Tensor:
        """(batch, time, symbol) weights, from (batch, time, slot) attention."""
        if self.table is None:
            return pool(attention, stored, self.n_symbols)
        return attention @ self.table[stored]
