import itertools
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy import stats

from analysis.behaviour.recall import lag_crp, temporal_factor
from classic.memory.associative import Hopfield, ModernHopfield, Willshaw
from classic.memory.circuit import HippocampalCircuit
from classic.memory.consolidation import TwoSystems, cortex
from classic.memory.context import TemporalContext, drift
from classic.probes.memory.capacity import capacity
from classic.probes.memory.lists import area_under_roc
from cogmaps.cli import main
from cogmaps.config.building import build_pair
from cogmaps.config.configuring import new_config
from cogmaps.config.overrides import compose_config, to_dict
from cogmaps.modeling import Step
from cogmaps.modeling.memories import Memory, agreement, completion, half_hidden, signs
from envs.tasks.patterns import Patterns


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def lists(n, length, size, **more):
    world = Patterns(size, length, **more)
    return world.sample(n, length, np.random.default_rng(0)).inputs.patterns


def test_patterns_correlate_only_within_a_family():
    r = lists(1, 6, 20_000, n_families=3, similarity=0.6)[0].corrcoef()
    expected = 0.6 * torch.eye(3).repeat(2, 2) + 0.4 * torch.eye(6)
    torch.testing.assert_close(r, expected, atol=0.03, rtol=0)


def test_agreement_is_pearson_s_r_over_the_chosen_units():
    a, b, where = (signs(torch.randn(1, 5, 40) - 0.5) for _ in range(3))
    expected = [
        np.corrcoef(x[w < 0], y[w < 0])[0, 1] for x, y, w in zip(a[0], b[0], where[0], strict=True)
    ]
    assert agreement(a, b, where < 0)[0].tolist() == pytest.approx(expected, abs=1e-6)
    assert not agreement(a, torch.ones_like(a), where < 0).any()


class Shelf(Memory):
    """It echoes its cue, until it holds more than `room` patterns."""

    room = 37

    def store(self, codes):
        return {"codes": codes}

    def recall(self, held, cues):
        return signs(cues) * (held["codes"].shape[1] <= self.room)

    def familiarity(self, held, codes):
        return codes.sum(dim=-1)


def test_an_echo_completes_nothing_and_bisection_finds_a_known_capacity():
    codes, shelf = signs(lists(2, 80, 50)), Shelf()
    assert not completion(shelf, shelf.store(codes[:, :5]), codes).any()
    assert capacity(shelf, codes, [5, 20, 80], [1, 1, 0]) == 37 / 50
    assert np.isnan(capacity(shelf, codes, [5, 20], [1, 1]))


def test_the_area_under_the_roc_counts_pairs_within_each_subject():
    old, new = np.array([[1, 3], [10, 20]]), np.array([[1, 2, 4], [0, 1, 2]])
    assert area_under_roc(old, new) == pytest.approx((2.5 / 6 + 1) / 2)


def test_hopfield_s_share_of_unstable_bits_is_the_gaussian_tail():
    codes, network = signs(lists(20, 61, 201)), Hopfield(n_rounds=1)
    flipped = (network.recall(network.store(codes), codes) != codes).float().mean()
    assert flipped == pytest.approx(stats.norm.sf(np.sqrt(200 / 60)), rel=0.05)


def test_hopfield_s_lowest_energies_are_its_patterns_and_their_opposites():
    codes = torch.tensor([[[1.0, 1, 1, 1, -1, -1, -1, -1], [1, -1, 1, -1, 1, -1, 1, -1]]])
    states, network = torch.tensor([[*itertools.product((-1.0, 1), repeat=8)]]), Hopfield(5)
    best = states[0, network.familiarity(network.store(codes), states)[0].topk(4).indices]
    assert sorted(best.tolist()) == sorted([*codes[0].tolist(), *(-codes[0]).tolist()])


def test_willshaw_recalls_the_cells_that_have_fired_with_every_cell_of_the_cue():
    network = Willshaw(6)
    codes = network.code(lists(1, 30, 40))
    cues, stored = half_hidden(codes), [set(np.flatnonzero(x > 0)) for x in codes[0]]
    for cue, found in zip(cues[0], network.recall(network.store(codes), cues)[0], strict=True):
        partners = [set().union(*(s for s in stored if i in s)) for i in np.flatnonzero(cue > 0)]
        assert set(np.flatnonzero(found > 0)) == set.intersection(*partners or [set()])


def test_the_modern_network_s_step_descends_its_energy():
    codes, network = signs(lists(1, 9, 30)), ModernHopfield(0.2)
    cues, held = torch.randn(1, 4, 30, requires_grad=True), network.store(codes)
    (slope,) = torch.autograd.grad(network.familiarity(held, cues).sum(), cues)
    assert torch.equal(network.recall(held, cues), signs(cues + slope))


def test_the_circuit_stores_a_new_pattern_and_leaves_an_old_one():
    model = HippocampalCircuit(Patterns(200, 4).spec, 500, 200, 0.1, 0.02, 0.05, 0.15, 0.02)
    circuit = model.networks["intact"]
    codes = circuit.code(lists(2, 4, 200))
    fewer, once, twice = (circuit.store(x) for x in (codes[:, :3], codes, codes.repeat(1, 2, 1)))
    torch.testing.assert_close(once, twice, atol=0.01, rtol=0)
    assert (once["recurrent"] - fewer["recurrent"]).sum(dim=(1, 2)).min() > 80  # of 10 x 10
    assert circuit.respond(fewer, codes).acetylcholine.round().tolist() == [[0, 0, 0, 1]] * 2
    assert torch.equal(circuit.recall(once, half_hidden(codes)), codes)


def test_the_cortex_takes_autograd_s_step():
    codes, shown = signs(lists(2, 5, 16)), torch.tensor([[1.0, 0, 1, 1, 0]] * 2)
    held = {"inward": torch.randn(2, 16, 6) / 4, "outward": torch.randn(2, 6, 16)}
    plain = {name: x.clone().requires_grad_() for name, x in held.items()}
    with torch.random.fork_rng():
        cues = half_hidden(codes)
    weight = shown[..., None] * (cues == 0)
    torch.nn.BCEWithLogitsLoss(weight, reduction="sum")(
        cortex(plain, cues), codes.relu()
    ).backward()
    TwoSystems(held["inward"][0], 1, 0.9, 1, 0.1)._descend(held, codes, shown)
    torch.testing.assert_close(held, {k: (x - 0.1 * x.grad).detach() for k, x in plain.items()})


def test_traces_last_as_set_and_the_control_shows_as_many_patterns(monkeypatch):
    codes, counts = signs(lists(2000, 6, 16)), Counter()

    def count(self, held, some, shown):
        counts[self.replay] += shown.sum().item()

    monkeypatch.setattr(TwoSystems, "_descend", count)
    TwoSystems(torch.zeros(16, 1), 1, 0.8, 10, 0.1, replay=False).store(codes)
    held = TwoSystems(torch.zeros(16, 1), 1, 0.8, 10, 0.1).store(codes)
    left = held["codes"].abs().mean(dim=(0, 2))
    assert left.tolist() == pytest.approx([0.8**age for age in range(5, -1, -1)], abs=0.03)
    assert counts[False] == pytest.approx(counts[True], rel=0.05)


def test_context_keeps_unit_length_and_the_first_recall_is_the_closed_form():
    context = torch.nn.functional.normalize(torch.randn(9, 5), dim=-1)
    torch.testing.assert_close(drift(context, torch.randn(9, 5), 0.7).norm(dim=-1), torch.ones(9))
    model = TemporalContext(None, beta=0.6, gamma=1, tau=0.5, share=1)
    recalls = model.recall_freely(torch.eye(5, 400).expand(4000, -1, -1))["tcm"]
    expected = (2 * 0.8 ** torch.arange(4, -1, -1) / 0.5).softmax(dim=0)
    torch.testing.assert_close(recalls[:, 0].bincount() / 4000, expected, atol=0.025, rtol=0)
    assert (recalls.sort().values == torch.arange(5)).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_lag_scores_are_those_of_a_plain_count(seed):
    recalls = np.random.default_rng(seed).random((30, 7)).argsort(axis=1)[:, : 5 + seed]
    made, possible, ranks = Counter(), Counter(), []
    for said in recalls.tolist():
        for k, (a, b) in enumerate(itertools.pairwise(said)):
            left = [item - a for item in range(7) if item not in said[: k + 1]]
            made[b - a] += 1
            possible.update(left)
            if others := [-abs(lag) for lag in left if lag != b - a]:
                ranks.append(stats.percentileofscore(others, -abs(b - a), "mean") / 100)
    expected = {lag: made[lag] / n for lag, n in possible.items()}
    assert lag_crp(recalls, 7).dropna().to_dict() == pytest.approx(expected)
    assert temporal_factor(recalls, 7) == pytest.approx(np.mean(ranks))


@pytest.mark.parametrize("name", ["associative", "marr", "two_systems", "tcm"])
def test_a_memory_leaves_no_tensor_on_the_host(name):
    settings = [f"model={name}", "world=word_lists", "world.n_patterns=4", "data.batch_size=2"]
    world, model = build_pair(new_config(to_dict(compose_config(settings)), [], None))
    batch = world.sample(2, 4, np.random.default_rng(0)).to("meta")
    assert model.to("meta").learning_step(batch, Step(0))[0]["loss"].is_meta


def run(*settings):
    assert main(["train", *settings, "run_dir=run"]) == 0
    return json.loads(Path("run/eval/metrics.json").read_text())


@pytest.mark.slow
def test_capacity_is_found_where_it_is_reached_and_a_run_reopens():
    found = run("experiment=associative_memory", "world.size=200", "world.n_patterns=100")
    assert 0.1 < found["hopfield/capacity"] < 0.2
    assert found["modern/capacity"] is None
    assert found["hopfield/full_completion"] < 0.6 < 0.99 < found["hopfield/full_familiarity"]
    assert abs(found["unstored/hopfield/completion"]) < 0.05
    assert main(["evaluate", "run=run", "out=again"]) == 0
    assert json.loads(Path("again/metrics.json").read_text()) == found


def test_each_layer_separates_and_acetylcholine_follows_novelty():
    found = run("experiment=hippocampal_circuit", "data.batch_size=1", "world.n_patterns=12")
    overlaps = [found[f"intact/{layer}_overlap"] for layer in ("entorhinal", "dentate", "ca3")]
    assert overlaps == sorted(overlaps, reverse=True)
    assert found["intact/partial_acetylcholine"] < 0.1 < 0.9 < found["intact/lure_acetylcholine"]
    assert found["intact/recalled"] > 0.9 > 0.1 > found["low_acetylcholine/recalled"]


def test_replay_keeps_remote_memories_and_a_lesion_takes_recent_ones():
    found = run("experiment=consolidation", "data.batch_size=1")
    assert found["lesioned/remote"] > 0.6 > max(found["no_replay/remote"], found["lesioned/recent"])
    assert found["intact/recent"] == pytest.approx(1)
    assert found["unstored/intact/remote"] == found["unstored/lesioned/remote"]  # one cortex


def test_recall_is_recent_and_runs_forward_and_a_comparison_leads_with_that(capsys):
    found = run("experiment=free_recall", "data.batch_size=400")
    assert found["tcm/contiguity"] > found["shuffled/tcm/contiguity"] > found["no_drift/contiguity"]
    assert found["tcm/forward_bias"] > 0.58 > found["study_context/forward_bias"]
    assert found["no_drift/recency"] == pytest.approx(0.5, abs=0.05)
    assert main(["compare", "run", "--out", "both"]) == 0
    assert f"tcm/recency {found['tcm/recency']:.4f}, tcm/contiguity" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["model=associative", "world=patterns", "world.size=100000"], "Lower data.batch_size"),
        (["model=associative", "world=patterns", "world.size=16"], "larger world.size"),
        (["model=marr", "world=episodes", "model.ca3_activity=0.0001"], "no cell would fire"),
        (["model=tcm", "world=word_lists", "probe=capacity"], "needs a Memories"),
        (["model=marr", "world=word_lists", "data.batch_size=600"], "weights. Lower"),
        (["model=tcm", "world=hex"], "word_lists"),
    ],
)
def test_settings_that_cannot_work_are_named(settings, message, refused):
    assert message in refused("train", *settings)
