import itertools
import math

import numpy as np
import pytest
import torch
from torch import nn

from cogmaps.modeling import products
from envs.arenas.world import OpenField
from rnn_pathint.distance import DistanceRNN
from rnn_pathint.lstm import LSTM
from rnn_pathint.noisy import NoisyRNN
from rnn_pathint.pattern_formation import PatternFormation
from rnn_pathint.rnn import RNN
from rnn_pathint.settings import Cells, Penalties

WORLD = OpenField(size=(2, 1))
OWN = {
    RNN: {},
    LSTM: {"n_hidden": 5, "dropout": 0.5},
    NoisyRNN: {"tau": 3, "noise": 0.0},
    DistanceRNN: {"alpha": 0.54, "sigma": 1.2},
}
NO_PENALTIES = {"recurrent": 0, "input": 0, "readout": 0, "rate": 0}


def network(kind, world=WORLD, n_heading=0, penalties=NO_PENALTIES, **changes):
    torch.manual_seed(0)
    settings = {"n_units": 7, "activation": "relu", "senses": "velocity", "gain": 5.0}
    settings |= {"targets": "centre_surround", **OWN[kind], **changes}
    cells = Cells(
        n_place=11, width=0.3, surround=2, n_heading=n_heading, concentration=2, unit_cue=False
    )
    model = kind(world.spec, cells=cells, penalties=Penalties(**penalties), **settings)
    with torch.no_grad():
        for weight in model.parameters():  # some start at zero, or as the identity
            weight += 0.2 * torch.randn_like(weight)
    return model.eval()


def walks(n=3, length=6, seed=0, world=WORLD):
    return world.sample(n, length, np.random.default_rng(seed))


def run(model, batch, silence=None):
    return model(batch.inputs, model.initial_state(len(batch.inputs.resets)), silence)


def test_the_rnn_is_torch_s_own_started_from_the_place_code():
    model, batch = network(RNN), walks()
    twin = nn.RNN(2, 7, nonlinearity="relu", bias=False, batch_first=True)
    twin.weight_ih_l0, twin.weight_hh_l0 = model.input.weight, model.recurrent.weight
    start = model.readout.place(batch.inputs.cues[:, 0, :2]) @ model.encoder.weight.T
    g = twin(5 * batch.inputs.moves, start[None])[0]
    output = run(model, batch)
    torch.testing.assert_close(output.layers["g"], g)
    logits, code = g @ model.readout.weight.T, model.readout.place(batch.truth.positions)
    expected = nn.functional.cross_entropy(logits.flatten(0, 1), code.flatten(0, 1))
    torch.testing.assert_close(model.loss(output, batch, 0)["loss"], expected)


def test_the_noisy_rnn_takes_euler_steps_with_noise_of_the_set_size():
    model, batch = network(NoisyRNN, activation="tanh", senses="speed_and_angle"), walks()
    moves, headings, _, cues, _ = batch.inputs
    x = model.encoder(model.readout.place(cues[:, 0, :2]))
    for t, g in enumerate(run(model, batch).layers["g"].unbind(1)):
        sensed = torch.stack([5 * moves[:, t].norm(dim=1), headings[:, t]], dim=1)
        x = x + (-x + model.recurrent(x.tanh()) + model.input(sensed)) / 3
        torch.testing.assert_close(g, x.tanh())
    batch = walks(2000, 1)
    quiet, model.noise = run(model, batch).state["x"], 0.6
    assert (run(model, batch).state["x"] - quiet).std().item() == pytest.approx(0.6 / 3, rel=0.03)


def test_the_lstm_follows_its_gates_and_drops_out_in_training_alone():
    model = network(LSTM, n_heading=4, activation="linear", senses="speed_and_turn")
    batch, cell = walks(), nn.LSTMCell(3, 5)
    cell.load_state_dict({k.removesuffix("_l0"): x for k, x in model.cell.state_dict().items()})
    moves, headings, turns, cues, _ = batch.inputs
    code = torch.cat(
        [model.readout.place(cues[:, 0, :2]), model.readout.heading(cues[:, 0, 2])], dim=1
    )
    state, output, loss = model.encoder(code).chunk(2, dim=1), run(model, batch), 0
    for t in range(6):
        sensed = [5 * moves[:, t].norm(dim=1), turns[:, t].sin(), turns[:, t].cos()]
        state = cell(torch.stack(sensed, dim=1), state)
        place, heading = model.readout(model.bottleneck(state[0])).split([11, 4], dim=1)
        loss += (
            nn.functional.cross_entropy(place, model.readout.place(batch.truth.positions[:, t])) / 6
        )
        loss += nn.functional.cross_entropy(heading, model.readout.heading(headings[:, t])) / 6
    torch.testing.assert_close(model.loss(output, batch, 0)["loss"], loss)
    assert not torch.allclose(run(model.train(), batch).predictions, output.predictions)


@pytest.mark.parametrize("periodic", [False, True])
def test_the_distance_loss_is_its_sum_over_every_pair(periodic):
    world = OpenField(size=(0.5, 0.3), periodic=periodic)
    model, batch = network(DistanceRNN, world, targets=None), walks(world=world)
    start = batch.inputs.cues[:, 0, :2]
    z, states = model.encoder(5 * start), []
    for t in range(7):
        states.append(z.relu() / z.relu().norm(dim=1, keepdim=True))
        z = states[-1] @ model.recurrent.T + model.input(5 * batch.inputs.moves[:, t % 6])
    g = torch.stack(states, dim=1).flatten(0, 1)
    places = torch.cat([start[:, None], batch.truth.positions], dim=1).flatten(0, 1).numpy()
    pairs = []
    for i, j in itertools.permutations(range(21), 2):
        d = 5 * world.arena.distances(places[i], places[j])
        pairs.append(math.exp(-(d**2) / (2 * 1.2**2)) * ((g[i] - g[j]).norm() - d) ** 2)
    expected = 0.54 * sum(pairs) / 21**2 - 0.46 * g.mean()
    found, wanted = (
        (loss, torch.autograd.grad(loss, list(model.parameters())))
        for loss in (model.loss(run(model, batch), batch, 0)["loss"], expected)
    )
    torch.testing.assert_close(found, wanted, rtol=1e-3, atol=1e-4)


def test_a_periodic_code_is_followed_from_the_start_and_not_taken_for_its_repeats():
    model, batch = network(DistanceRNN, targets=None), walks(20, 100)

    def code(xy):
        return torch.cat([(12 * xy).cos(), (12 * xy).sin()], dim=-1) / 2**0.5

    model.begin = lambda cue: {"g": code(cue[:, :2])}
    positions = batch.truth.positions
    located = model.locate(code(positions), batch.inputs.cues[:, 0, :2])
    torch.testing.assert_close(located, model.best_located(positions), rtol=0, atol=0.035)
    assert (located - positions).norm(dim=-1).max() < 0.025


def test_penalties_are_means_over_units():
    model = network(RNN, penalties={"recurrent": 2, "input": 3, "readout": 5, "rate": 7})
    batch = walks()
    output = run(model, batch)
    terms = model.loss(output, batch, 0)
    expected = {
        "recurrent_penalty": 2 * model.recurrent.weight.square().sum() / 7,
        "input_penalty": 3 * model.input.weight.square().sum() / 7,
        "readout_penalty": 5 * model.readout.weight.square().sum() / 11,
        "rate_penalty": 7 * output.layers["g"].square().mean(),
    }
    torch.testing.assert_close({name: terms[name] for name in expected}, expected)
    torch.testing.assert_close(terms["loss"], terms["place"] + sum(expected.values()))


@pytest.mark.parametrize("kind", OWN)
def test_the_fast_products_give_the_plain_outputs_and_gradients(kind, monkeypatch):
    def results(min_work):
        monkeypatch.setattr(products, "MIN_WORK", min_work)
        model, batch = network(kind, activation="tanh"), walks(5, 7)
        batch.inputs.resets[1] = False
        state = {k: torch.randn_like(x).requires_grad_() for k, x in model.initial_state(5).items()}
        output = model(batch.inputs, state)
        loss = model.loss(output, batch, 0)["loss"] + sum(x.sum() for x in output.state.values())
        gradients = torch.autograd.grad(loss, [*model.parameters(), *state.values()])
        return output.predictions, output.state, gradients

    plain, calls, times = results(2**62), [], products._onednn
    monkeypatch.setattr(products, "_onednn", lambda *pair: calls.append(1) or times(*pair))
    torch.testing.assert_close(results(0), plain, rtol=1e-4, atol=1e-5)
    assert calls or not torch.backends.mkldnn.is_available()


@pytest.mark.parametrize("kind", OWN)
@pytest.mark.parametrize("targets", ["centre_surround", "gaussian", "coordinates"])
@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_chunks_batches_and_later_moves_change_nothing(kind, targets, activation):
    model, batch = network(kind, n_heading=3, targets=targets, activation=activation), walks()
    whole = run(model, batch).predictions
    early = run(model, batch.window(slice(1, 2), slice(0, 2)))
    late = model(batch.window(slice(1, 2), slice(2, 6)).inputs, early.state)
    torch.testing.assert_close(torch.cat([early.predictions, late.predictions], 1), whole[1:2])
    used = run(model, walks(seed=1)).state
    torch.testing.assert_close(model(batch.inputs, used).predictions, whole)
    assert model.locate(whole, torch.zeros(3, 2)).shape == (3, 6, 2)


@pytest.mark.parametrize(("kind", "layer"), [*((kind, "g") for kind in OWN), (LSTM, "h")])
def test_a_silenced_unit_is_zero_and_reaches_nothing(kind, layer):
    model, batch = network(kind, activation="tanh"), walks()
    intact = run(model, batch)
    silence = {layer: torch.arange(intact.layers[layer].shape[-1]) == 2}
    lesioned = run(model, batch, silence)
    assert not lesioned.layers[layer][..., 2].any()
    with torch.no_grad():  # the same as cutting every weight out of it
        outgoing = [model.penalised()[0]] if "h" not in intact.layers or layer == "h" else []
        for weight in [*outgoing, (model.readout if layer == "g" else model.bottleneck).weight]:
            weight[:, 2] = 0
    torch.testing.assert_close(lesioned.predictions, run(model, batch).predictions)
    assert not torch.allclose(lesioned.predictions, intact.predictions)


def patterns(**changes):
    torch.manual_seed(0)
    settings = {"n_units": 3, "targets": "centre_surround", "width": 0.3, "surround": 2.0}
    return PatternFormation(WORLD.spec, **settings | {"sheet": 1.0, "rate": 0.3} | changes)


def test_a_round_of_pattern_formation_multiplies_by_the_explicit_covariance():
    model, batch = patterns(), walks()
    n = model.maps.shape[-1]
    places = 2 * np.indices((n, n)).reshape(2, -1).T / n
    squared = (((places[:, None] - places + 1) % 2 - 1) ** 2).sum(axis=-1)
    centre, surround = (torch.tensor(-squared / (k * 0.3**2)).softmax(dim=1) for k in (2, 4))
    covariance = (centre - surround).cov()
    covariance /= torch.linalg.eigvalsh(covariance).max()
    before = model.maps.flatten(2).double()
    after = before + 0.3 * (before @ covariance - before)
    after[0] = after[0].relu()
    model.update(run(model, batch), batch, 0)
    after /= after.square().mean(dim=2, keepdim=True).sqrt()
    torch.testing.assert_close(model.maps.flatten(2), after.float(), rtol=1e-3, atol=1e-4)


def test_the_strongest_wave_is_the_theory_s_and_maps_are_read_at_the_animal_s_place():
    model, batch = patterns(width=0.12, sheet=4.0), walks()
    wave = 2 * math.pi * model.spectrum[0].argmax() / 8
    assert wave == pytest.approx(math.sqrt(2 * math.log(2)) / 0.12, abs=math.pi / 8)
    ticks = 2 * math.pi * torch.arange(model.maps.shape[-1]) / model.maps.shape[-1]
    model.maps[:] = ticks.sin() + 2 * ticks[:, None].cos()
    x, y = (2 * math.pi * batch.truth.positions / 8).unbind(-1)
    read = run(model, batch).layers["g"][..., 0]
    torch.testing.assert_close(read, x.sin() + 2 * y.cos(), rtol=0, atol=1e-3)
