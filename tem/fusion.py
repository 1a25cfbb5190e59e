"""Combining two estimates of one quantity by their precisions."""

from typing import NamedTuple

import torch
from torch import Tensor


class Gaussian(NamedTuple):
    mean: Tensor
    log_variance: Tensor  # +inf: no information


def fuse(a: Gaussian, b: Gaussian) -> Gaussian:
    """The product of two Gaussians: precisions add, and weight the means."""
    share_of_b = torch.sigmoid(a.log_variance - b.log_variance)
    mean = torch.lerp(a.mean, b.mean.type_as(a.mean), share_of_b.type_as(a.mean))
    return Gaussian(mean, -torch.logaddexp(-a.log_variance, -b.log_variance))
