import itertools

import numpy as np
import pytest
import torch

from cogmaps.modeling import rules


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def test_each_rule_is_its_formula_summed_over_samples():
    x, y, w = torch.randn(2, 7, 4), torch.randn(2, 7, 3), torch.randn(2, 3, 4)
    found = [rules.hebb(x, y), rules.covariance(x, y), rules.oja(x, y, w), rules.bcm(x, y)]
    for b, i, j in itertools.product(range(2), range(3), range(4)):
        pre, post = x[b, :, j].numpy(), y[b, :, i].numpy()
        expected = [
            pre @ post,
            6 * np.cov(pre, post)[0, 1],
            post @ (pre - post * w[b, i, j].item()),
            pre @ (post * (post - np.mean(post**2))),
        ]
        assert [change[b, i, j].item() for change in found] == pytest.approx(expected, abs=1e-4)


def test_oja_s_rule_ends_at_the_first_principal_component():
    x, w = torch.randn(2000, 5) @ torch.randn(5, 5) / 3, torch.randn(1, 5) / 3
    for _ in range(600):
        w += 0.1 * rules.oja(x, x @ w.T, w) / len(x)
    first = torch.linalg.svd(x, full_matrices=False).Vh[0]
    assert abs(w @ first).item() == pytest.approx(1, abs=1e-3)


def test_bcm_answers_one_of_n_patterns_at_the_rate_n():
    x, w = torch.eye(4), torch.tensor([[0.5, 0.6, 0.4, 0.3]])
    for _ in range(2000):
        w += 0.02 * rules.bcm(x, x @ w.T)
    assert w[0].tolist() == pytest.approx([0, 4, 0, 0], abs=0.02)


def test_competition_finds_the_centres_of_clusters():
    centres = torch.eye(3)
    x = centres.repeat(100, 1) + 0.1 * torch.randn(300, 3)
    w = rules.competitive(centres + 0.6 * torch.rand(3, 3), 0)
    for _ in range(30):
        w = rules.competitive(w, rules.hebb(x, rules.winners(x @ w.T)) / len(x))
    torch.testing.assert_close(w, centres, atol=0.04, rtol=0)


def test_inhibition_leaves_the_most_excited():
    drive = torch.tensor([[1.0, 5.0, -2.0, 3.0]])
    assert rules.winners(drive, 2).tolist() == [[0, 1, 0, 1]]
    assert rules.above_rest(drive, 2).tolist() == [[0, 4, 0, 2]]
