import numpy as np
import pytest
import torch
from contract import assert_a_reset_clears_one_walk

from cogmaps.config.building import build_model
from cogmaps.config.configuring import new_config
from cogmaps.config.overrides import compose_config, to_dict
from cogmaps.runtime import Stream, torch_stream
from envs.conditioning.world import Conditioning
from envs.lattices import Square
from pred_ae.autoencoder import Autoencoder
from pred_ae.competitive import Competitive
from pred_ae.walker import PredictiveAutoencoder

PAIRING = {"cues": "A", "outcome": "food"}


@pytest.fixture(autouse=True)
def _seeded():
    with torch_stream(0, Stream.WEIGHTS):
        yield


def subjects(conditions, *settings, trials=(PAIRING,), blocks=10, blanks=2, n=3):
    phase = {"name": "only", "blocks": blocks, "blank_trials": blanks, "trials": list(trials)}
    world = Conditioning({"cues": ["A", "B"], "outcomes": ["food"], "phases": [phase]})
    world.set_group_size(n)
    chosen = ["model=cortico_hippocampal", f"model.conditions={conditions}", *settings]
    model = build_model(new_config(to_dict(compose_config(chosen)), [], None), world)
    return model, world.sample(n, world.spec.block_ends[-1], np.random.default_rng(0))


def teach(model, batch):
    return model.update(model(batch.inputs, {}), batch, 0)


def test_the_autoencoder_s_own_rule_is_a_step_down_its_loss_at_each_subject_s_rate():
    net = Autoencoder(3, torch.ones(6), 4, 2, 1.0, outcome_weight=7.0)
    x, outcomes, rate = torch.rand(3, 1, 5), torch.rand(3, 1, 2).round(), torch.rand(3, 1, 1)
    slopes = torch.autograd.grad(net.loss(net.logits(net(x)), x, outcomes).sum(), net.parameters())
    expected = [w - rate * slope for w, slope in zip(net.parameters(), slopes, strict=True)]
    with torch.no_grad():
        net.learn(x, net(x), net.mismatch(net(x), x, outcomes), rate, decay=0.0)
    torch.testing.assert_close(list(net.parameters()), expected)


def test_rescorla_wagner_has_its_closed_form():
    model, batch = subjects("rescorla_wagner", blanks=0)
    teach(model, batch)
    size = model.cohorts["rescorla_wagner"].stimuli[:, 0].square().sum(dim=1).numpy()
    expected = 1 - (1 - 0.1 * size[:, None]) ** np.arange(11)
    responses = model.trial_logs()["rescorla_wagner"].responses[:, :, 0, 0]
    assert responses == pytest.approx(expected, abs=1e-5)


def test_an_intact_subject_follows_the_equations_written_out_for_one():
    model, batch = subjects("intact")
    cohort = model.cohorts["intact"]
    own, decay = cohort.region.settings, cohort.region.settings.decay
    weights = [*cohort.responder.parameters(), *cohort.region.autoencoder.parameters()]
    lower, upper, encoder, decoder = (w[1].double().numpy() for w in weights)
    mixture, codes = cohort.region.recoding.mixture[1].numpy(), []
    for stimulus, outcome in zip(
        batch.inputs.stimuli[1, :20], batch.truth.outcomes[1], strict=False
    ):
        x, us = np.append(cohort.stimuli[1, int(stimulus)], 1), float(outcome == 0)
        c, h = (np.append(np.tanh(x @ w), 1) for w in (lower, encoder))
        codes.append(h[:-1])  # for 20 trials, the running mean is the plain one
        target = np.tanh((h[:-1] - np.mean(codes, axis=0)) @ mixture)
        upper += cohort.rate * np.outer(c, us - 1 / (1 + np.exp(-c @ upper)))
        lower += cohort.adoption_rate * np.outer(x, target - c[:-1])
        error = np.append(x[:-1], us) - 1 / (1 + np.exp(-h @ decoder))
        error[-1] *= own.outcome_weight
        encoder += own.rate * np.outer(x, (decoder @ error * (1 - h**2))[:-1])
        encoder *= np.exp(-decay * own.rate * x)[:, None]
        decoder += own.rate * np.outer(h, error)
    teach(model, batch.window(slice(None), slice(0, 20)))
    for found, expected in zip(weights, (lower, upper, encoder, decoder), strict=True):
        assert found[1].numpy() == pytest.approx(expected, abs=1e-5)


def test_subjects_are_apart_and_neither_chunks_nor_other_conditions_change_them():
    everyone = "[lesion,dentate_spared,intact,0.5]"
    (whole, batch), (parts, _), (alone, _) = map(subjects, (everyone, everyone, "intact"))
    teach(whole, batch)
    teach(alone, batch)
    batch.truth.outcomes[0] = 1  # the first subject is never fed
    for steps in (slice(0, 7), slice(7, 30), slice(0, 5)):  # the last is past the end
        teach(parts, batch.window(slice(None), steps))
    for name, log in whole.trial_logs().items():
        other = parts.trial_logs()[name].responses
        assert np.array_equal(log.responses[1:], other[1:])
        assert log.responses[0, -1, 0] > 2 * other[0, -1, 0]
    assert np.array_equal(
        alone.trial_logs()["intact"].responses, whole.trial_logs()["intact"].responses
    )


def test_only_a_teacher_changes_the_cerebellum_s_code():
    model, batch = subjects("[lesion,selective_lesion,0]")
    teach(model, batch)
    changes = {
        name: {layer: np.ptp(x, axis=1).max() > 0 for layer, x in log.distances.items()}
        for name, log in model.trial_logs().items()
    }
    assert changes["lesion"] == {"cerebellum": False}
    assert changes["selective_lesion"]["cerebellum"]
    assert changes["dose_0"] == {"hippocampus": False, "cerebellum": True}


def test_regulated_acetylcholine_falls_with_the_error():
    model, batch = subjects("intact", "model.acetylcholine.regulation=error", blocks=80)
    early, _, late = (
        teach(model, batch.window(slice(None), steps))["intact_acetylcholine"]
        for steps in (slice(0, 10), slice(10, 230), slice(230, 240))
    )
    assert late < 1 < early < 2


def test_a_competitive_network_has_a_winner_a_patch_and_clusters_cues_that_come_together():
    net = Competitive(50, 8, n_patches=5, patch_size=6, connectivity=0.8).requires_grad_(False)
    cues, absent = torch.eye(8).expand(50, 8, 8), net.weights == 0

    def shared(a, b):
        return (net(cues)[:, a] * net(cues)[:, b]).sum(dim=1).mean() / 5

    assert shared(0, 1) < 0.25
    for x in [cues[:, :1] + cues[:, 1:2], cues[:, 2:3], cues[:, 3:4]] * 30:
        net.learn(x, net(x), rate=0.2)
    assert shared(0, 1) > 0.6
    assert shared(2, 3) < 0.25
    assert (net(cues).view(50, 8, 5, 6).sum(dim=-1) == 1).all()
    assert torch.equal(net.weights == 0, absent)


def test_on_a_walk_no_prediction_sees_its_symbol_and_chunks_and_resets_keep_the_contract():
    world, rng = Square([3]), np.random.default_rng(0)
    model, walks = PredictiveAutoencoder(world.spec, 8, 0.5, 1.0), world.sample(3, 10, rng)
    whole = model(walks.inputs, model.initial_state(3)).predictions
    head = model(walks.window(slice(None), slice(0, 4)).inputs, model.initial_state(3))
    tail = model(walks.window(slice(None), slice(4, 10)).inputs, head.state).predictions
    torch.testing.assert_close(tail, whole[:, 4:])
    assert_a_reset_clears_one_walk(model, world.sample(3, 5, rng).inputs, walks.inputs)
    walks.inputs.observations[:, 5] = (walks.inputs.observations[:, 5] + 1) % 45
    changed = model(walks.inputs, model.initial_state(3)).predictions
    assert torch.equal(changed[:, :6], whole[:, :6])
    assert not torch.allclose(changed[:, 6], whole[:, 6])
