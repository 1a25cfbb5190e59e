import math

import pytest
import torch

from envs.batch import FloorInputs
from tem.path_integration import VelocityIntegrator, integrate, integrate_plain, rectify


def no_drive(g, moves):
    return g.new_zeros(*moves.shape[:2], *g.shape[1:])


@pytest.mark.parametrize("kind", ["actions", "signed", "mixtures"])
@pytest.mark.parametrize(
    ("batch", "time", "modules", "size", "n_actions"),
    [(1, 1, 1, 2, 1), (3, 17, 2, 7, 5), (5, 4, 3, 21, 40)],
)
def test_the_fast_path_equals_the_plain_one_with_every_gradient(
    batch, time, modules, size, n_actions, kind
):
    rng = torch.Generator().manual_seed(0)

    def normal(*shape):
        return torch.randn(shape, generator=rng, dtype=torch.float64)

    g = rectify(normal(batch, modules, size).abs()).requires_grad_()
    transitions = (torch.eye(size) + 0.4 * normal(n_actions, modules, size, size)).requires_grad_()
    moves = torch.randint(n_actions, (batch, time), generator=rng)
    if kind == "mixtures":
        moves = normal(batch, time, n_actions).relu()
    drive, cotangent = (0.1 * normal(batch, time, modules, size) for _ in range(2))
    learned, results = (g, transitions, drive.requires_grad_()), []
    for function in (integrate, integrate_plain):
        path = function(g, transitions, moves, drive, kind == "signed")
        results.append((path, *torch.autograd.grad(path, learned, cotangent.clone())))
    torch.testing.assert_close(*results)
    assert size == 2 or (path < 0).any() == (kind == "signed")


def test_the_backward_pass_leaves_its_input_alone():
    g, moves = rectify(torch.ones(1, 1, 3)).requires_grad_(), torch.zeros(1, 2, dtype=torch.long)
    cotangent = torch.arange(6.0).view(1, 2, 1, 3)
    integrate(g, torch.eye(3)[None, None], moves, no_drive(g, moves)).backward(cotangent)
    assert cotangent.flatten().tolist() == [0, 1, 2, 3, 4, 5]


def test_a_shift_matrix_carries_a_bump_round_a_ring_for_10000_steps():
    shifts = torch.stack([torch.eye(5).roll(k, dims=1) for k in (1, -1)])[:, None]
    actions = torch.randint(2, (1, 10_000), generator=torch.Generator().manual_seed(0))
    g = torch.eye(5)[:1, None]
    path = integrate(g, 3 * shifts, actions, no_drive(g, actions))
    assert torch.equal(path[0, :, 0], torch.eye(5)[(1 - 2 * actions[0]).cumsum(0) % 5])


def test_a_module_that_falls_silent_stays_finite():
    transitions = (-torch.eye(3))[None, None].requires_grad_()
    g, moves = torch.ones(2, 1, 3), torch.zeros(2, 9, dtype=torch.long)
    path = integrate(g, transitions, moves, no_drive(g, moves))
    path.sum().backward()
    assert not path.any()
    assert transitions.grad.isfinite().all()


def test_a_state_of_another_size_is_refused_before_the_kernel_reads_it():
    g, moves = torch.ones(2, 1, 4), torch.zeros(2, 9, dtype=torch.long)
    with pytest.raises(ValueError, match="sizes"):
        integrate(g, torch.eye(3)[None, None], moves, no_drive(g, moves))


def test_velocity_turns_a_phase_by_the_distance_covered_and_substeps_shrink_the_error():
    """With the Taylor series of a rotation by x + 2y as its weights, the answer is known."""
    turn, one = torch.tensor([[0.0, 1], [-1, 0]]), torch.eye(2)
    weights = torch.stack([turn, 2 * turn, -one, -4 * one, -2 * one])[:, None]
    moves = 0.1 * torch.rand(1, 20, 2, generator=torch.Generator().manual_seed(0))
    inputs = FloorInputs(moves, *[None] * 4, torch.tensor([True]))
    phase = (moves[0] / 0.5 @ torch.tensor([1.0, 2])).cumsum(0)

    def error(substeps):
        integrator = VelocityIntegrator(0.5, substeps, 1, 2, signed=True)
        integrator.load_state_dict({"weights": weights, "start": one[:1]})
        g, terms = integrator.begin(torch.zeros(1, 1, 2), inputs)
        x, y = integrator(g, integrator.transitions(), terms, no_drive(g, terms))[0, :, 0].T
        return ((y.atan2(x) - phase + math.pi) % math.tau - math.pi).abs().max().item()

    assert error(3) < 0.02
    assert error(1) / error(3) == pytest.approx(9, rel=0.1)
