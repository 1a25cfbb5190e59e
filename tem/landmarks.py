"""Correcting the path-integrated position by where the current symbol was seen before."""

import math

import torch
from torch import Tensor, nn

from tem.attention import CLOSED, attend
from tem.fusion import Gaussian, fuse

NEARBY = 0.7  # cosine of two keys; a memory further off is more likely a look-alike


class FixedCorrection(nn.Module):
    """g = ĝ + gain g_r, where g_r is the position that the symbol recalls.

    Attention also has an empty slot, which wins where no memory of this symbol is nearby.
    """

    def __init__(self, gain: float, beta: float) -> None:
        super().__init__()
        self.gain, self.beta = gain, beta

    def forward(self, estimate: Tensor, keys: Tensor, same_symbol: Tensor) -> Tensor:
        """`estimate` is (batch, unit); `same_symbol` masks the (batch, slot, unit) `keys`."""
        logits = self.beta * (estimate.detach()[:, None] @ keys.mT - NEARBY)
        logits = nn.functional.pad(logits.masked_fill(~same_symbol[:, None], CLOSED), (0, 1))
        return estimate + self.gain * (logits.softmax(dim=-1)[..., :-1] @ keys)[:, 0].detach()


class GatedCorrection(nn.Module):
    """g = ĝ + gate(g_r, ĝ) ⊙ (g_r - ĝ), where g_r is the position that the symbol recalls.

    A sigmoid gate is Gaussian fusion, with the network giving g_r's variance relative to ĝ's.
    """

    def __init__(self, size: int, beta: float) -> None:
        super().__init__()
        self.beta = beta
        last = nn.Linear(size, size)
        nn.init.constant_(last.bias, 2.0)  # trust path integration until taught otherwise
        self.network = nn.Sequential(nn.Linear(2 * size + 1, size), nn.ELU(), last)

    def forward(self, estimate: Tensor, keys: Tensor, same_symbol: Tensor) -> Tensor:
        """`estimate` is (batch, unit); `same_symbol` masks the (batch, slot, unit) `keys`."""
        with torch.no_grad():
            # The paper multiplies a symbol score by a position score. With one-hot symbols we
            # use the first as a mask, so that position only chooses among look-alikes.
            weights = attend(self.beta * (estimate[:, None] @ keys.mT), same_symbol[:, None])
            recalled = (weights @ keys)[:, 0]
        familiar = same_symbol.any(dim=-1, keepdim=True)
        doubt = torch.where(familiar, self.log_variance(estimate, recalled), math.inf)
        return fuse(Gaussian(estimate, estimate.new_zeros(())), Gaussian(recalled, doubt)).mean

    def log_variance(self, estimate: Tensor, recalled: Tensor) -> Tensor:
        # The factors bring each input to order one.
        codes = torch.cat([estimate, recalled], dim=-1) * (estimate.shape[-1] ** 0.5 / 2)
        agreement = 3 * (recalled * estimate).sum(dim=-1, keepdim=True)
        doubt: Tensor = self.network(torch.cat([codes, agreement], dim=-1))
        return doubt
