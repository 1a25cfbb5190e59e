"""Local learning rules (Box 16.1 of Bush and Burgess).

Rates are (..., sample, unit) and weights (..., post, pre). Each rule gives the change of the
weights, summed over the samples, before any learning rate.
"""

import torch
from torch import Tensor, nn


def hebb(pre: Tensor, post: Tensor) -> Tensor:
    """Δw = y x."""
    return post.mT @ pre


def covariance(pre: Tensor, post: Tensor) -> Tensor:
    """Δw = (y - ⟨y⟩)(x - ⟨x⟩), with means over the samples."""
    return hebb(pre - pre.mean(dim=-2, keepdim=True), post - post.mean(dim=-2, keepdim=True))


def oja(pre: Tensor, post: Tensor, weights: Tensor) -> Tensor:
    """Δw = y (x - y w). A linear unit ends at the first principal component, with unit length."""
    return hebb(pre, post) - post.square().sum(dim=-2)[..., None] * weights


def bcm(pre: Tensor, post: Tensor) -> Tensor:
    """Δw = y (y - θ) x, with the sliding threshold θ = ⟨y²⟩ over the samples."""
    return hebb(pre, post * (post - post.square().mean(dim=-2, keepdim=True)))


def winners(drive: Tensor, k: int = 1) -> Tensor:
    """Lateral inhibition: 1 for the `k` most excited units, and 0 for the others."""
    return torch.zeros_like(drive).scatter(-1, drive.topk(k).indices, 1.0)


def above_rest(drive: Tensor, k: int) -> Tensor:
    """Graded inhibition: how far each of the `k` most excited units is above all the others."""
    return (drive - drive.topk(k + 1).values[..., -1:]).relu()


def competitive(weights: Tensor, change: Tensor | float) -> Tensor:
    """The new weights. Each unit's keep unit length, so those that did not grow shrink. With
    `hebb` on the `winners` as the change, this is competitive learning."""
    return nn.functional.normalize(weights + change, dim=-1)
