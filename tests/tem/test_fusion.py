import math

import pytest
import torch

from tem.fusion import Gaussian, fuse


def fused(mean_a, sd_a, mean_b, sd_b):
    a, b = (
        Gaussian(torch.tensor(float(mean)), 2 * torch.tensor(float(sd)).log())
        for mean, sd in ((mean_a, sd_a), (mean_b, sd_b))
    )
    mean, log_variance = fuse(a, b)
    return mean.item(), (log_variance / 2).exp().item()


def test_fusion_has_its_closed_form():
    assert fused(0, 1, 2, 1) == pytest.approx((1, 0.7071), abs=1e-4)
    assert fused(0, 1, 5, 2) == pytest.approx((1, math.sqrt(0.8)))


def test_an_estimate_with_no_information_changes_nothing():
    assert fused(3, 2, 100, math.inf) == pytest.approx((3, 2))
