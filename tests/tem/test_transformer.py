import numpy as np
import pytest
import torch
from contract import assert_a_reset_clears_one_walk

from cogmaps.runtime import Stream, torch_stream
from envs.batch import Inputs
from envs.lattices import Line, Square, Torus
from tem.attention import novel
from tem.landmarks import FixedCorrection
from tem.losses import equal_step_penalty
from tem.path_integration import rectify
from tem.transformer import FLOOR, TEMt

WORLD = Square([3, 4], n_symbols=4)
EVERYONE = slice(None)


def make(world=WORLD, **settings):
    with torch_stream(0, Stream.WEIGHTS):
        usual = {"n_modules": 2, "module_size": 7, "p_units": 6, "first_module_weight": 3.0}
        return TEMt(world.spec, **usual | settings).double().eval()


def walks(n=3, length=30, world=WORLD, seed=0):
    return world.walks(n, length, np.random.default_rng(seed))[0]


def run(model, inputs, **options):
    return model(inputs, model.initial_state(len(inputs.resets)), **options)


CORRECTIONS = {
    "path integration": {},
    "learned gate": {"landmarks": True},
    "fixed gain": {"landmarks": True, "landmark_gain": 0.3},
}


@pytest.fixture(params=CORRECTIONS)
def model(request):
    return make(**CORRECTIONS[request.param])


def plain(model, symbols, actions):
    """One walk, a step at a time, with the memory as a list."""
    scale, memory, steps = torch.tensor([[0.75], [0.25]]).double().sqrt(), [], []
    g = rectify(model.integrator.start.abs())
    for t, (symbol, action) in enumerate(zip(symbols.tolist(), actions.tolist(), strict=True)):
        if t:
            g = rectify(g + (g[:, None] @ model.integrator.weights[action])[:, 0])
        query = (g * scale).flatten()
        weights, p = g.new_full([model.spec.n_symbols], FLOOR), g.new_zeros(model.p_units)
        if memory:
            attention = (30 * torch.stack([key @ query for key, _ in memory])).softmax(0)
            weights = weights.index_add(0, torch.tensor([seen for _, seen in memory]), attention)
            p[: len(memory)] = attention[: model.p_units]
        alike = [key.detach() for key, seen in memory if seen == symbol]
        if isinstance(model.correction, FixedCorrection) and alike:
            pulls = (4 * (torch.stack(alike) @ query.detach() - 0.7)).exp()
            g = rectify((query + 0.3 * pulls @ torch.stack(alike) / (1 + pulls.sum())).view_as(g))
        elif model.correction and alike:
            keys = torch.stack(alike)
            recalled = (model.correction.beta * keys @ query.detach()).softmax(0) @ keys
            gate = 1 / (1 + model.correction.log_variance(query, recalled).exp())
            g = rectify((query + gate * (recalled - query)).view_as(g))
        key = (g * scale).flatten()
        if not any(key @ other > model.match_threshold for other in alike):
            memory.append((key, symbol))
        steps.append(((weights / weights.sum()).log(), g.flatten(), p))
    return [torch.stack(column) for column in zip(*steps, strict=True)], memory


def test_the_model_equals_its_plain_twin_with_state_and_every_gradient(model):
    inputs = walks().inputs
    output = run(model, inputs)
    twins = [plain(model, *walk) for walk in zip(inputs.observations, inputs.actions, strict=True)]
    expected = [torch.stack(x) for x in zip(*(columns for columns, _ in twins), strict=True)]
    found = [output.predictions, output.layers["g"], output.layers["p"]]
    torch.testing.assert_close(found, expected)
    for i, (_, memory) in enumerate(twins):
        assert 4 < len(memory) < 30  # some writes were skipped, and some were not
        stored = output.state["keys"][i][output.state["stored"][i]]
        torch.testing.assert_close(stored, torch.stack([key for key, _ in memory]))
    gradients = [
        torch.autograd.grad(sum(x.sin().sum() for x in values), list(model.parameters()))
        for values in (found, expected)
    ]
    torch.testing.assert_close(*gradients)


def test_cutting_a_walk_into_chunks_changes_nothing(model):
    batch = walks()
    state, parts = model.initial_state(3), []
    for steps in (slice(0, 1), slice(1, 12), slice(12, 30)):
        parts.append(model(batch.window(EVERYONE, steps).inputs, state))
        state = parts[-1].state
    whole = run(model, batch.inputs)
    torch.testing.assert_close(torch.cat([p.predictions for p in parts], 1), whole.predictions)
    torch.testing.assert_close(torch.cat([p.layers["p"] for p in parts], 1), whole.layers["p"])


def test_a_reset_clears_one_walk_and_leaves_the_others(model):
    assert_a_reset_clears_one_walk(model, walks(seed=1).inputs, walks().inputs)


@pytest.mark.parametrize("t", [0, 1, 11, 28])
def test_a_prediction_never_sees_its_own_symbol_or_another_walk(model, t):
    inputs = walks().inputs
    changed = inputs.observations.clone()
    changed[0, t] = (changed[0, t] + 1) % 4
    before = run(model, inputs).predictions
    after = run(model, inputs._replace(observations=changed)).predictions
    assert torch.equal(after[0, : t + 1], before[0, : t + 1])
    assert torch.equal(after[1:], before[1:])
    if t < 2:
        assert not torch.equal(after[0], before[0])


def test_a_batch_of_one_equals_its_row(model):
    inputs = walks().inputs
    alone = run(model, Inputs(*(x[1:2] for x in inputs))).predictions
    torch.testing.assert_close(alone, run(model, inputs).predictions[1:2])


def exact_on_a_torus(side):
    """Shift matrices make a one-hot code of x in one module, and of y in the other."""
    world = Torus([side])
    model = make(world, module_size=side, beta=30.0, p_units=side**2, objective="revisits")
    eye = torch.eye(side)
    moves = [(1, 0), (0, 1), (-1, 0), (0, -1)]
    shifts = torch.stack([torch.stack([eye.roll(k, dims=1) for k in move]) for move in moves])
    model.load_state_dict({"integrator.weights": shifts - eye, "integrator.start": eye[[0, 0]]})
    return world, model


def test_an_exact_integrator_predicts_every_revisit_and_stores_each_node_once():
    world, model = exact_on_a_torus(4)
    batch = walks(2, 400, world)
    output = run(model, batch.inputs)
    assert model.loss(output, batch, 0)["revisit_accuracy"] == 1
    assert model.loss(output, batch, 0)["prediction_loss"] < 1e-6
    assert output.state["stored"].sum(dim=1).tolist() == [16, 16]
    first_visits = batch.truth.nodes[0][~batch.truth.node_seen[0]]
    attended = first_visits[output.layers["p"][0].argmax(dim=-1)]
    assert (attended == batch.truth.nodes[0])[batch.truth.node_seen[0]].all()


def test_silencing_acts_on_the_computation_and_not_only_on_the_record():
    world, model = exact_on_a_torus(4)
    batch = walks(2, 400, world)
    for layer, mask in [("g", torch.arange(8) >= 4), ("p", torch.arange(16) >= 4)]:
        output = run(model, batch.inputs, silence={layer: mask})
        assert not output.layers[layer][..., mask].any()
        assert model.loss(output, batch, 0)["revisit_accuracy"] < 0.6
    with pytest.raises(ValueError, match="layers g and p"):
        run(model, batch.inputs, silence={"h": mask})


def test_landmarks_cannot_revive_a_silenced_unit():
    model, mask = make(landmarks=True), torch.arange(14) % 3 == 0
    state = run(model, walks().inputs).state
    inputs = walks(seed=1).inputs._replace(resets=torch.zeros(3, dtype=torch.bool))
    assert not model(inputs, state, {"g": mask}).layers["g"][..., mask].any()


@pytest.mark.parametrize("seed", range(5))
def test_writes_are_those_of_a_loop(seed):
    rng = torch.Generator().manual_seed(seed)
    matches = (torch.rand(1, 40, 45, generator=rng) < 0.08).tril(4)
    stored = [True, False, True, False, True]
    found = novel(matches, torch.tensor([stored]))
    for row in matches[0].tolist():
        stored.append(not any(a and b for a, b in zip(row, stored, strict=False)))
    assert found[0].tolist() == stored[5:]


def test_the_equal_step_penalty_has_its_closed_form_and_ignores_staying_put():
    angles = torch.tensor([0, 60, 60, 150.0]).deg2rad()  # squared steps of 1, 0 and 2
    g = torch.stack([angles.cos(), angles.sin()], dim=-1)[None, :, None]
    positions = torch.tensor([[[0, 0], [1, 0], [1, 0], [1, 1.0]]])
    assert equal_step_penalty(g, positions, 1).item() == pytest.approx(0.25 / 1.5**2, rel=1e-4)
    assert equal_step_penalty(g, positions, 5) == 0  # longer than the walk


def test_the_penalty_is_off_where_moves_differ_in_length():
    world = Line([5])
    model, batch = make(world, equal_step_weight=8.0), walks(world=world)
    assert "equal_step_penalty" not in model.loss(run(model, batch.inputs), batch, 0)


def test_the_penalty_compares_only_displacements_of_one_length():
    positions = walks(4, 40).truth.positions.double()
    g = rectify(torch.rand(4, 40, 1, 5, generator=torch.Generator().manual_seed(0)).double())
    groups = {}
    for b, t in np.ndindex(4, 37):
        length = (positions[b, t + 3] - positions[b, t]).norm().item()
        groups.setdefault(length, []).append((g[b, t + 3] - g[b, t]).square().sum().item())
    assert len(groups) == 3
    shifts = np.concatenate(list(groups.values()))
    spread = sum(len(group) * np.var(group) for group in groups.values()) / len(shifts)
    assert equal_step_penalty(g, positions, 3).item() == pytest.approx(spread / shifts.mean() ** 2)


def test_vectors_that_are_far_apart_act_as_symbols_and_near_ones_predict_each_other():
    def predictions(vectors):
        np.save("v.npy", vectors)
        model = make(Square([3, 4], vectors="v.npy"), landmarks=True, vector_precision=30.0)
        return run(model, walks().inputs).predictions.exp()

    bare = run(make(landmarks=True), walks().inputs).predictions.exp()
    torch.testing.assert_close(predictions(7 + 1e4 * np.eye(4)), bare, atol=1e-6, rtol=0)
    twins = predictions([[0, 0], [0, 1e-5], [1, 0], [0, 1]])
    torch.testing.assert_close(twins[..., 0], twins[..., 1], atol=1e-6, rtol=0)
