import math

import numpy as np
import pytest
import torch
from contract import assert_a_reset_clears_one_walk
from torch import nn

from cogmaps.modeling import products
from envs.batch import Batch
from envs.lattices import Square
from envs.tasks.cyclic import Loop, NBack, Recall, Torus
from envs.tasks.prefrontal import Sequence
from envs.tasks.task import UNKNOWN
from slot_wm.hand_built import HandBuilt
from slot_wm.networks import EpisodicMemory, WorkingMemory

LOOP = Loop(3, 4)
TRANSITIONS = ["regular", "additive", "group", "bio"]


def network(kind, transition="regular", world=LOOP, **changes):
    torch.manual_seed(0)
    settings = {"activation": "relu", "orthogonal": False, "layer_norm": True}
    settings |= {"rate_penalty": 0.0, "consistency_penalty": 0.0} | changes
    model = kind(world.spec, 5, transition, **settings)
    with torch.no_grad():
        for weight in model.parameters():
            weight += 0.15 * torch.randn_like(weight)
    return model


def trials(world=LOOP, n=3, length=9, seed=0):
    return world.sample(n, length, np.random.default_rng(seed))


def run(model, batch, silence=None):
    return model(batch.inputs, model.initial_state(len(batch.inputs.resets)), silence)


def by_the_equations(model, symbols, actions):
    """One trial, a step at a time: log-probabilities and h."""
    core, n, keys, values, rows = model.core, model.n_units, [], [], []

    def phi(x):
        x = x.relu()
        return torch.where(x > 10, 10 + 0.05 * (x - 10), x)

    h = phi(core.start)
    for t, (o, v) in enumerate(zip(symbols, actions, strict=True)):
        u = core.symbols[o]
        if core.transition == "group":
            p = h + core.matrices[v] @ h
        elif core.transition == "bio":
            p = h + core.recurrent(phi(torch.eye(n).repeat(16, 1) @ h + core.drive[v]))
        elif core.transition == "additive":
            p = h + core.recurrent(h) + core.drive[v]
        else:
            p, u = h + core.recurrent(h), u + sum(core.drive[actions[t + 1 : t + 2]])
        gate = core.gate(torch.cat([p, u])).sigmoid()
        h, read = phi(gate * p + (1 - gate) * u), nn.functional.layer_norm(phi(p), (n,))
        if isinstance(model, EpisodicMemory):
            recalled, beta = torch.zeros(n), 1 + math.log(max(t, 2) - 1)
            if t:
                weights = (beta * torch.stack(keys) @ model.key(read) / 8).softmax(dim=0)
                recalled = weights @ torch.stack(values)
            keys.append(model.key(h))
            values.append(model.value(h) - recalled)
            read = nn.functional.layer_norm(recalled, (n,))
        rows.append(torch.cat([model.readout(read).log_softmax(dim=0), h]))
    return torch.stack(rows)


@pytest.mark.parametrize("kind", [WorkingMemory, EpisodicMemory])
@pytest.mark.parametrize("transition", TRANSITIONS)
@pytest.mark.parametrize("min_work", [0, 50, 2**62], ids=["fast", "pooled", "plain"])
def test_outputs_and_gradients_are_those_of_the_equations(kind, transition, min_work, monkeypatch):
    monkeypatch.setattr(products, "MIN_WORK", 10 * min_work)
    model, batch = network(kind, transition), trials()
    with torch.no_grad():
        model.core.symbols[0, 0] = 40  # beyond the bend in φ
    output = run(model, batch)
    found = torch.cat([output.predictions, output.layers["h"]], dim=-1)
    wanted = torch.stack([by_the_equations(model, *x) for x in zip(*batch.inputs[:2], strict=True)])
    weights = torch.randn_like(found)
    gradients = (
        torch.autograd.grad((x * weights).sum(), [*model.parameters()]) for x in (found, wanted)
    )
    torch.testing.assert_close(found, wanted, rtol=1e-4, atol=1e-4)
    torch.testing.assert_close(*gradients, rtol=2e-3, atol=2e-3)


@pytest.mark.parametrize("kind", [WorkingMemory, EpisodicMemory])
@pytest.mark.parametrize("transition", TRANSITIONS)
def test_predictions_never_see_their_symbol_and_cross_chunks(kind, transition):
    model, batch = network(kind, transition), trials()
    whole = run(model, batch).predictions
    early = run(model, batch.window(slice(None), slice(0, 4)))
    late = model(batch.window(slice(None), slice(4, 9)).inputs, model.bounded(early.state, 4))
    torch.testing.assert_close(torch.cat([early.predictions, late.predictions], dim=1), whole)
    batch.inputs.observations[:, 5] = (batch.inputs.observations[:, 5] + 1) % 4
    changed = run(model, batch).predictions
    torch.testing.assert_close(changed[:, :6], whole[:, :6])
    assert not torch.allclose(changed[:, 6:], whole[:, 6:])
    assert_a_reset_clears_one_walk(model, trials(seed=1).inputs, trials(seed=2).inputs)


def test_the_loss_is_over_scored_steps_in_a_task_and_over_revisits_on_a_graph():
    model, batch = network(WorkingMemory, rate_penalty=0.3, consistency_penalty=0.7), trials()
    output, scored = run(model, batch), batch.truth.targets != UNKNOWN
    h, p = output.layers["h"], output.layers["p"]
    error = nn.functional.nll_loss(output.predictions[scored], batch.truth.targets[scored])
    expected = error + 0.3 * h.square().sum() / 27 + 0.7 * (h - p)[scored].square().sum(-1).mean()
    torch.testing.assert_close(model.loss(output, batch, 0)["loss"], expected)
    world = Square([2], n_symbols=4)
    model, batch = network(WorkingMemory, world=world), trials(world)
    output, seen = run(model, batch), batch.truth.node_seen
    expected = nn.functional.nll_loss(output.predictions[seen], batch.inputs.observations[seen])
    torch.testing.assert_close(model.loss(output, batch, 0)["loss"], expected)


def test_on_a_circle_the_loss_is_squared_distance_and_the_answer_is_the_nearest_item():
    world = Sequence(3, 6)
    model, batch = network(WorkingMemory, world=world), trials(world, length=6)
    output = run(model, batch)
    points = torch.view_as_complex(output.extras["answers"].detach())
    wanted = torch.exp(2j * math.pi * batch.truth.targets[:, 3:] / 6)
    assert model.loss(output, batch, 0)["loss"].item() == pytest.approx(
        (points[:, 3:] - wanted).abs().square().mean()
    )
    assert torch.equal(
        output.predictions.argmax(-1), (points.angle() * 3 / math.pi).round().long() % 6
    )


@pytest.mark.parametrize("layer", ["h", "p"])
def test_a_silenced_unit_is_zero_and_changes_the_answers(layer):
    model, batch = network(WorkingMemory, activation="tanh"), trials()
    output = run(model, batch, {layer: torch.arange(5) == 1})
    assert not output.layers[layer][..., 1].any()
    assert not torch.allclose(output.predictions, run(model, batch).predictions)


@pytest.mark.parametrize("seed", range(20))
def test_the_two_hand_built_algorithms_agree_and_are_exact_on_random_problems(seed):
    rng = np.random.default_rng(seed)
    kind = (Loop, Torus, Recall, NBack)[seed % 4]
    task = kind(int(rng.integers(2, 6 if kind is Torus else 13)), int(rng.integers(2, 11)))
    batch: Batch = task.trials(4, rng)
    working, episodic = (
        run(HandBuilt(task.spec, memory), batch) for memory in ("working", "episodic")
    )
    assert torch.equal(working.predictions, episodic.predictions)
    scored, slots = batch.truth.targets != UNKNOWN, batch.truth.slots
    assert torch.equal(working.predictions.argmax(-1)[scored], batch.truth.targets[scored])
    held = nn.functional.one_hot(slots + 1, task.spec.n_symbols + 1)[..., 1:]
    assert torch.equal(working.layers["h"], held.flatten(2).float())
