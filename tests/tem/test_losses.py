"""What TEM's losses read, and their values against independent answers."""

import math

import numpy as np
import pytest
import torch

from cogmaps.config.building import build_pair
from cogmaps.config.configuring import new_config
from cogmaps.config.overrides import compose_config, to_dict
from cogmaps.runtime import Stream, torch_stream
from envs.batch import Batch
from envs.lattices import Square
from tem.transformer import TEMt

FROM_INPUTS = ["tem_t_hex", "tem_t_square", "tem_t_hex_signed", "tem_t_hex_joint"]
FROM_INPUTS += ["tem_t_family_tree", "tem_t_line", "tem_t_arena", "tem_hex"]
FROM_TRUTH = ["tem_t_hex_equal_step", "tem_t_hex_plain"]


@pytest.mark.parametrize("name", FROM_INPUTS + FROM_TRUTH)
def test_scrambling_the_truth_changes_no_gradient_unless_the_loss_is_said_to_read_it(name):
    config = new_config(to_dict(compose_config([f"experiment={name}"])), [], None)
    (world, model), last = build_pair(config), config.trainer.max_steps
    batch, rng = world.sample(3, 20, np.random.default_rng(0)), np.random.default_rng(1)
    scrambled = (torch.from_numpy(rng.permuted(x.numpy(), axis=1)) for x in batch.truth)
    model.schedule(last)

    def gradients(batch):
        with torch_stream(0, Stream.UPDATE):
            loss = model.loss(model(batch.inputs, model.initial_state(3)), batch, last)["loss"]
        return torch.cat([x.flatten() for x in torch.autograd.grad(loss, list(model.parameters()))])

    usual = gradients(batch)
    assert usual.any()
    is_same = torch.equal(usual, gradients(Batch(batch.inputs, type(batch.truth)(*scrambled))))
    assert is_same == (name in FROM_INPUTS)


@pytest.mark.parametrize("objective", ["modules", "joint"])
@pytest.mark.parametrize("sees_vectors", [False, True])
def test_the_attention_loss_is_that_of_a_loop_over_steps(objective, sees_vectors):
    vectors = 5 + np.random.default_rng(0).normal(size=(4, 3))
    np.save("vectors.npy", vectors)
    world = Square([3], n_symbols=4, vectors="vectors.npy" if sees_vectors else None)
    squares = ((vectors[:, None] - vectors) ** 2).sum(axis=-1)
    likeness = np.exp(-2 * squares / squares.mean()) if sees_vectors else np.eye(4)
    likeness /= likeness.sum(axis=1, keepdims=True)
    settings = {"n_modules": 3, "module_size": 5, "timescales": (2, 9), "beta": 4, "novelty": 0.4}
    with torch_stream(0, Stream.WEIGHTS):
        model = TEMt(
            world.spec, **settings, objective=objective, vector_precision=2, landmarks=True
        )
    batch = world.sample(2, 12, np.random.default_rng(0))
    output = model.double().eval()(batch.inputs, model.initial_state(2))
    estimate, x = output.extras["estimate"].detach().numpy(), batch.inputs.observations.numpy()
    g = output.layers["g"].detach().numpy().reshape(estimate.shape)

    heads = (
        [([0], 4, 2), ([1], 4, 9), ([2], 4, 2)] if objective == "modules" else [([0, 1, 2], 12, 9)]
    )
    surprises = []
    for (b, t), (modules, beta, timescale) in [(i, h) for i in np.ndindex(2, 12) for h in heads]:
        right, total = 0.4 / 4, 0.4
        for s in range(t):
            cosine = np.mean([estimate[b, t, m] @ g[b, s, m] for m in modules])
            weight = math.exp(beta * (cosine - 1) - (t - s) / timescale)
            right, total = right + weight * likeness[x[b, s], x[b, t]], total + weight
        surprises.append(-math.log(right / total))
    wanted = np.mean(surprises) - 0.2 * g.sum(axis=-1).mean() / 5**0.5
    assert model.loss(output, batch, 0)["loss"].item() == pytest.approx(wanted, rel=1e-6)
