import pytest
import torch

from tem.path_integration import integrate, integrate_plain, rectify


@pytest.mark.parametrize(
    ("batch", "time", "modules", "size", "n_actions"),
    [(1, 1, 1, 2, 1), (3, 17, 2, 7, 5), (5, 4, 3, 9, 40)],
)
def test_the_fast_path_equals_the_plain_one_with_every_gradient(
    batch, time, modules, size, n_actions
):
    rng = torch.Generator().manual_seed(0)

    def normal(*shape):
        return torch.randn(shape, generator=rng, dtype=torch.float64)

    g = rectify(normal(batch, modules, size).abs()).requires_grad_()
    transitions = (torch.eye(size) + 0.4 * normal(n_actions, modules, size, size)).requires_grad_()
    actions = torch.randint(n_actions, (batch, time), generator=rng)
    cotangent = normal(batch, time, modules, size)
    results = []
    for function in (integrate, integrate_plain):
        path = function(g, transitions, actions)
        results.append((path, *torch.autograd.grad(path, (g, transitions), cotangent.clone())))
    torch.testing.assert_close(*results)


def test_the_backward_pass_leaves_its_input_alone():
    g = rectify(torch.ones(1, 1, 3)).requires_grad_()
    cotangent = torch.arange(6.0).view(1, 2, 1, 3)
    integrate(g, torch.eye(3)[None, None], torch.zeros(1, 2, dtype=torch.long)).backward(cotangent)
    assert cotangent.flatten().tolist() == [0, 1, 2, 3, 4, 5]


def test_a_shift_matrix_carries_a_bump_round_a_ring_for_10000_steps():
    shifts = torch.stack([torch.eye(5).roll(k, dims=1) for k in (1, -1)])[:, None]
    actions = torch.randint(2, (1, 10_000), generator=torch.Generator().manual_seed(0))
    path = integrate(torch.eye(5)[:1, None], 3 * shifts, actions)
    assert torch.equal(path[0, :, 0], torch.eye(5)[(1 - 2 * actions[0]).cumsum(0) % 5])


def test_a_module_that_falls_silent_stays_finite():
    transitions = (-torch.eye(3))[None, None].requires_grad_()
    path = integrate(torch.ones(2, 1, 3), transitions, torch.zeros(2, 9, dtype=torch.long))
    path.sum().backward()
    assert not path.any()
    assert transitions.grad.isfinite().all()
