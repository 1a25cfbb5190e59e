import numpy as np
import pytest
import torch
from contract import assert_a_reset_clears_one_walk

from cogmaps.runtime import Stream, torch_stream
from envs.graphs.policies import Objects
from tem.hebbian.modular import ModularTEM
from tem.path_integration import rectify

WORLD = Objects([6], n_objects=2, approach=0.6, visits=3, n_symbols=5)


def machine(implementation="fast", **changes):
    settings = {"n_modules": 2, "module_size": 5, "beta": 4.0, "recall_rounds": 2}
    settings |= {"persistence": 0.5, "hebbian_rate": 0.1, "retention": 0.95, "span": 4}
    settings |= {"ramp": 0, "sparsity": 0.1, "noise": 0.0}
    settings |= {"equal_step_weight": 1.0, "equal_step_lags": (1,), "policy_weight": 1.0}
    settings |= {"symbol_input": True, "outcome_weight": 2.0, "implementation": implementation}
    with torch_stream(0, Stream.WEIGHTS):
        model = ModularTEM(WORLD.spec, **settings | changes)
        for weight in model.parameters():
            weight.data += 0.1 * torch.randn_like(weight)
    return model


def walks(seed=0, length=11):
    return WORLD.sample(3, length, np.random.default_rng(seed))


@pytest.mark.parametrize("option", [True, False])
def test_the_three_implementations_agree_in_outputs_state_and_gradients(option):
    def results(implementation):
        model = machine(implementation, symbol_input=option, n_modules=3)
        batch = walks(length=22)
        head, tail = (batch.window(slice(None), steps) for steps in (slice(0, 9), slice(9, 22)))
        state = model(head.inputs, model.initial_state(3)).state
        output = model(tail.inputs, state)
        slopes = torch.autograd.grad(model.loss(output, tail, 0)["loss"], model.parameters())
        assert all(slope.any() for slope in slopes)
        return output.predictions, output.state, slopes

    for implementation in ("fast", "low_rank"):
        torch.testing.assert_close(results(implementation), results("plain"), atol=2e-4, rtol=1e-3)


def test_g_takes_the_object_s_input_in_its_last_module_alone_and_p_is_g_times_the_senses():
    model, batch = machine(), walks(length=30)
    layers = model(batch.inputs, model.initial_state(3)).layers
    g, (symbols, actions, _) = rectify(model.integrator.start.abs()), batch.inputs
    assert (symbols[0] == 0).any()
    for t in range(30):
        moved = g + (t > 0) * (g[:, None] @ model.integrator.weights[actions[0, t]])[:, 0]
        moved[-1] += (symbols[0, t] == 0) * 6 * model.symbol_input[0]
        g = rectify(moved)
        torch.testing.assert_close(layers["g"][0, t], g.flatten())
        expected = torch.outer(g.flatten(), model.codes[symbols[0, t]])
        torch.testing.assert_close(layers["p"][0, t], expected.flatten())


def test_no_prediction_sees_its_own_symbol_not_even_an_object():
    model, batch = machine(), walks()
    before = model(batch.inputs, model.initial_state(3)).predictions
    batch.inputs.observations[:, 6] = (batch.inputs.observations[:, 6] == 0).long()
    after = model(batch.inputs, model.initial_state(3)).predictions
    assert torch.equal(after[:, :7], before[:, :7])
    assert not torch.allclose(after[:, 7], before[:, 7])


def test_a_reset_clears_one_walk():
    assert_a_reset_clears_one_walk(machine(), walks(1).inputs, walks(2).inputs)


@pytest.mark.parametrize("layer", ["g", "p"])
def test_silenced_units_are_silent_and_change_the_predictions(layer):
    model, inputs = machine(), walks().inputs
    whole = model(inputs, model.initial_state(3))
    silent = torch.arange(whole.layers[layer].shape[-1]) % 3 == 0
    lesioned = model(inputs, model.initial_state(3), {layer: silent})
    assert not lesioned.layers[layer][..., silent].any()
    assert not torch.allclose(lesioned.predictions, whole.predictions)
