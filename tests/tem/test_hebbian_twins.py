"""The compiled and the low-rank TEM against the plain one."""

import numpy as np
import pytest
import torch

from cogmaps.runtime import cpu_threads
from envs.batch import Batch
from envs.lattices import Square
from tem.hebbian.model import TEM

AWKWARD = {
    "n_modules": 3,
    "g_sizes": (7, 5, 6),
    "address_sizes": (5, 2, 3),
    "decoder_width": 9,
    "recall_rounds": 4,
    "retention": 0.9,
    "span": 7,
}
VARIANTS = {
    "whole": {},
    "one memory": {"n_memories": 1},
    "no path": {"memory_to_position": False},
    "one module": {"n_modules": 1},
    "more modules than rounds": {"recall_rounds": 2},
    "several spans": {"span": 3},
    "clipped memory": {"hebbian_rate": 6.0},
    "early": {"trust_midpoint": 0, "trust_scale": 2000, "sparsity_ramp": 10**6},
}


def everything(implementation, settings, seed, dtype=torch.float64, n_symbols=11, steps=7):
    """Outputs, carried state and all gradients, from random weights and a random state."""
    world = Square([3], n_symbols=n_symbols)
    walks, _ = world.walks(3, 5 + steps, np.random.default_rng(seed))
    batch = walks.window(slice(None), slice(5, None))
    batch = Batch(batch.inputs._replace(resets=torch.tensor([False, True, False])), batch.truth)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        model = TEM(world.spec, **settings, implementation=implementation).to(dtype)
        model.schedule(20000)
        with torch.no_grad():
            for weight in model.parameters():
                weight += (0.2 if settings else 0.01) * torch.randn_like(weight)
        state = {name: torch.rand_like(x) - 0.3 for name, x in model.initial_state(3).items()}
        for name in model.memories:
            state[name] *= 3 / state[name].shape[-1]
        state["memory"] *= model.layout.hierarchy
        carried = [state[name].requires_grad_() for name in ("g", "filter")]
        output = model(batch.inputs, state)
        # A random pull on every output reaches what the loss alone might not.
        outputs = {"predictions": output.predictions, **output.extras}
        loss = model.loss(output, batch, 20000)["loss"]
        pulls = [(x * torch.randn(x.shape, dtype=dtype)).mean() for x in outputs.values()]
    names, weights = zip(*model.named_parameters(), strict=True)
    gradients = torch.autograd.grad(loss + sum(pulls), [*weights, *carried])
    return {
        "outputs": outputs | {"loss": loss},
        "state": output.state,
        "gradients": dict(zip([*names, "g", "filter"], gradients, strict=True)),
    }


@pytest.mark.parametrize("implementation", ["fast", "low_rank"])
@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("seed", range(3))
def test_outputs_state_and_every_gradient_agree(implementation, variant, seed):
    settings = AWKWARD | VARIANTS[variant]
    plain = everything("plain", settings, seed)
    torch.testing.assert_close(
        everything(implementation, settings, seed), plain, rtol=1e-7, atol=1e-9
    )
    assert all(gradient.any() for gradient in plain["gradients"].values())
    if variant == "clipped memory":
        assert (plain["state"]["memory"].abs() == 1).any()


def test_they_agree_at_the_published_size_in_single_precision():
    fast, plain = (everything(i, {}, 0, torch.float32, 45, 20) for i in ("fast", "plain"))
    for group in plain:
        for name, wanted in plain[group].items():
            assert (fast[group][name] - wanted).norm() <= 2e-3 * wanted.norm(), (group, name)


def test_threads_change_no_result():
    results = []
    for count in (1, 2):
        with cpu_threads(count):
            results.append(everything("fast", AWKWARD, 0))
    torch.testing.assert_close(*results, rtol=1e-12, atol=1e-14)
