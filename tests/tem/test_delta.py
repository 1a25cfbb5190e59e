import numpy as np
import pytest
import torch
from contract import assert_a_reset_clears_one_walk

from cogmaps.modeling import CORRECTION
from cogmaps.runtime import Stream, torch_stream
from envs.lattices import Square
from tem.hebbian.delta import DeltaTEM
from tem.path_integration import rectify

WORLD = Square([3], n_symbols=5)


def machine(**changes):
    settings = {"module_size": 7, "spread_weights": (0.2, 1.0), "beta": 3.0, "noise": 0.0}
    settings |= {"module_rate": 0.6, "hebbian_rate": 0.9}
    settings |= {"sensory_gain": 0.3, "sensory_rate": 0.2, "sensory_start": 0}
    with torch_stream(0, Stream.WEIGHTS):
        return DeltaTEM(WORLD.spec, **settings | changes).double()


def walks(seed=0):
    return WORLD.sample(3, 20, np.random.default_rng(seed))


def run(model, inputs, silence=None):
    return model(inputs, model.initial_state(3), silence)


def plain(model, symbols, actions, alive):
    """One walk, a step at a time, with every synapse written out."""

    def centre(g):
        return rectify(g - g.mean(dim=1, keepdim=True), signed=True).flatten() / 2**0.5

    g, n_senses = rectify(model.integrator.start.abs()), model.codes.shape[1]
    memory, own = g.new_zeros(n_senses, 14, 14), g.new_zeros(2, n_senses, 7, 7)
    where, steps = [torch.zeros_like(g)] * 5, []
    for t, (symbol, action) in enumerate(zip(symbols.tolist(), actions.tolist(), strict=True)):
        estimate = rectify(g + (t > 0) * (g[:, None] @ model.integrator.weights[action])[:, 0])
        g, x = rectify(estimate + 0.3 * rectify(where[symbol])), model.codes[symbol]
        where[symbol] = 0.8 * where[symbol] + 0.2 * g.detach()
        guess = (memory @ centre(estimate) * alive) @ centre(estimate)
        memory = memory + 0.9 * (x - guess)[:, None, None] * torch.outer(centre(g), centre(g))
        guesses = torch.einsum("mkij,mi,mj->mk", own, estimate, estimate)
        own = own + 0.6 * torch.einsum("mk,mi,mj->mkij", x - guesses, g, g)
        surprises = -(3 * guesses @ model.codes.T).log_softmax(dim=-1)[:, symbol]
        loss = (surprises - model.spread_weights * g.sum(dim=1) / 7**0.5).mean()
        p = (torch.outer(x, centre(g)).relu() * alive).flatten()
        steps.append(((3 * model.codes @ guess).log_softmax(dim=0), g.flatten(), p, loss))
    return *map(torch.stack, zip(*steps, strict=True)), memory


@pytest.mark.parametrize("silent", [False, True])
def test_the_model_equals_its_plain_twin_with_memory_loss_and_every_gradient(silent):
    model, batch, mask = machine(), walks(), (torch.arange(56) % 3 == 0) & silent
    output = run(model, batch.inputs, {"p": mask} if silent else None)
    twins = (plain(model, *walk, ~mask.view(4, 14)) for walk in zip(*batch.inputs[:2], strict=True))
    *wanted, losses, memory = map(torch.stack, zip(*twins, strict=True))
    found = [output.predictions, *output.layers.values(), model.loss(output, batch, 0)["loss"]]
    torch.testing.assert_close([*found, output.state["memory"]], [*wanted, losses.mean(), memory])
    gradients = [
        torch.autograd.grad(sum(x.sin().sum() for x in values), list(model.parameters()))
        for values in (found, [*wanted, losses.mean()])
    ]
    torch.testing.assert_close(*gradients)


def test_cutting_a_walk_into_chunks_changes_nothing_and_spares_the_old_state():
    model, batch = machine(), walks()
    head, tail = (batch.window(slice(None), t).inputs for t in (slice(0, 7), slice(7, 20)))
    state = run(model, head).state
    for _ in range(2):
        later = model(tail, state).predictions
        torch.testing.assert_close(later, run(model, batch.inputs).predictions[:, 7:])


def test_a_reset_clears_one_walk_and_leaves_the_others():
    assert_a_reset_clears_one_walk(machine(), walks(1).inputs, walks().inputs)


@pytest.mark.parametrize("t", [0, 9, 18])
def test_a_prediction_never_sees_its_own_symbol(t):
    model, inputs = machine(), walks().inputs
    changed = inputs.observations.clone()
    changed[:, t] = (changed[:, t] + 1) % 5
    before, after = (
        run(model, x).predictions for x in (inputs, inputs._replace(observations=changed))
    )
    torch.testing.assert_close(after[:, : t + 1], before[:, : t + 1], rtol=0, atol=1e-12)
    assert not torch.allclose(after[:, t + 1], before[:, t + 1])


def test_the_senses_reach_g_unless_cut_or_early_in_training():
    model, inputs = machine(sensory_start=5), walks().inputs
    blind = run(machine(sensory_gain=0.0), inputs).layers["g"]
    assert torch.equal(run(model, inputs).layers["g"], blind)
    assert not torch.allclose(run(model.eval(), inputs).layers["g"], blind)
    assert torch.equal(run(model, inputs, {CORRECTION: torch.ones(1)}).layers["g"], blind)
    model.train().schedule(5)
    assert not torch.allclose(run(model, inputs).layers["g"], blind)
