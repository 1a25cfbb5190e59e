"""Correcting the path-integrated position by where the current symbol was seen before."""

import torch
from torch import Tensor, nn

from tem.attention import attend


class LandmarkCorrection(nn.Module):
    """g = ĝ + gate(g_r, ĝ) ⊙ (g_r - ĝ), where g_r is the position that the symbol recalls."""

    def __init__(self, size: int, beta: float) -> None:
        super().__init__()
        self.beta = beta
        last = nn.Linear(size, size)
        nn.init.constant_(last.bias, -2.0)  # trust path integration until taught otherwise
        self.gate = nn.Sequential(nn.Linear(2 * size + 1, size), nn.ELU(), last, nn.Sigmoid())

    def forward(self, estimate: Tensor, keys: Tensor, same_symbol: Tensor) -> Tensor:
        """`estimate` is (batch, unit); `same_symbol` masks the (batch, slot, unit) `keys`."""
        with torch.no_grad():
            # The paper multiplies a symbol score by a position score. With one-hot symbols we
            # use the first as a mask, so that position only chooses among look-alikes.
            weights = attend(self.beta * (keys @ estimate[:, :, None])[..., 0], same_symbol)
            recalled = (weights[:, None] @ keys)[:, 0]
        gate = self.gate_for(estimate, recalled) * same_symbol.any(dim=-1, keepdim=True)
        return torch.lerp(estimate, recalled, gate)

    def gate_for(self, estimate: Tensor, recalled: Tensor) -> Tensor:
        agreement = (recalled * estimate).sum(dim=-1, keepdim=True)
        scale = estimate.shape[-1] ** 0.5 / 2  # brings entries of a unit vector to order one
        gate: Tensor = self.gate(torch.cat([scale * estimate, scale * recalled, 3 * agreement], -1))
        return gate
