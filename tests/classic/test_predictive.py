import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import torch
from scipy import sparse
from stored import resume

import cogmaps
from analysis.behaviour.planning import climb, efficiency, steps_to
from analysis.spatial.predictive import median_distance, repeat_scores
from classic.predictive.chains import ClosedForm, count_steps, eigenvectors, transitions
from classic.predictive.default import DefaultRepresentation
from classic.predictive.spectral import Spectral
from classic.predictive.successor import Successor
from classic.probes.predictive.graphs import links_of
from classic.probes.predictive.replanning import barrier
from cogmaps.cli import main
from envs.graphs.corridors import Hairpin, Track
from envs.lattices import Ring, Square, Torus


def rng(seed=0):
    return np.random.default_rng(seed)


def fitted(kind, world, *settings, n_updates=1, shape=(40, 1000)):
    world = world.revealed()
    model, walks = kind(world.spec, *settings), world.sample(*shape, rng())
    for step in range(n_updates):
        model.refit(walks, step)
    return model, walks


def replanner(world, cost=0.1):
    return fitted(DefaultRepresentation, world, cost, 4, 0.9, 0.05, 0.2, 300)[0]


@pytest.mark.parametrize("seed", range(3))
def test_the_closed_form_is_the_discounted_sum_of_powers(seed):
    counts = rng(seed).poisson(0.4, (9, 9)).astype(float)
    chain = transitions(sparse.csr_array(counts))
    powers = sum(0.8**t * np.linalg.matrix_power(chain.toarray(), t) for t in range(200))
    np.testing.assert_allclose(ClosedForm(chain, 0.8).columns(np.arange(9)), powers, atol=1e-12)


def test_td_reaches_the_closed_form_and_both_are_the_visits_to_come():
    model, walks = fitted(Successor, Track(8, 0.8), 0.7, 0.2, 8, 3, n_updates=40)
    nodes = walks.truth.nodes.numpy()
    futures = np.lib.stride_tricks.sliding_window_view(nodes, 30, axis=1).reshape(-1, 30)
    visits = [
        [
            (0.7 ** np.arange(30) * (futures[futures[:, 0] == i] == j)).sum(1).mean()
            for j in range(8)
        ]
        for i in range(8)
    ]
    np.testing.assert_allclose(model.closed_form(), visits, atol=0.02)
    np.testing.assert_allclose(model.layers()["sr"], visits, atol=0.06)


@pytest.mark.parametrize("n", [7, 40])  # by Lanczos, and dense
def test_a_ring_s_eigenvalues_are_cosines_and_its_eigenvectors_are_the_sr_s(n):
    ring = Ring([40]).largest
    counts = count_steps(np.column_stack([ring.source, ring.target]), 40)
    values, vectors = eigenvectors(counts, n)
    np.testing.assert_allclose(values, -np.sort(-np.cos(np.arange(40) * np.pi / 20))[:n], atol=1e-9)
    images = ClosedForm(transitions(counts), 0.9).values(vectors)
    np.testing.assert_allclose(images, vectors / (1 - 0.9 * values), atol=1e-8)
    np.testing.assert_allclose(vectors.T @ vectors / 40, np.eye(n), atol=1e-8)


def test_a_map_predicts_the_next_node_from_the_action_and_never_from_that_node():
    model, walks = fitted(Successor, Square([3]), 0.9, 0.2, 4, 3, shape=(4, 300))
    first, rest = (walks.window(slice(None), steps).inputs for steps in (slice(5), slice(5, None)))
    output = model(first, model.initial_state(4))
    assert torch.equal(model(rest, output.state).predictions.argmax(-1), rest.observations)
    torch.testing.assert_close(output.predictions[:, 0].exp(), torch.full((4, 9), 1 / 9))


@pytest.mark.parametrize("seed", range(3))
def test_the_low_rank_update_solves_the_bellman_equation_of_the_changed_world(seed):
    world = Square([6], straight_bias=1)
    model, closed = replanner(world), barrier(world.largest, 0, 35 - seed, 4, rng(seed))
    counts = model.counts.toarray()
    counts[tuple(closed.T)] = counts[tuple(closed.T[::-1])] = 0
    values = np.zeros(36)
    for _ in range(1000):
        values = np.exp(-0.1) * counts @ values / counts.sum(axis=1)
        values[35 - seed] = 1
    found = model.plan(35 - seed, closed)
    np.testing.assert_allclose(found.values, values, rtol=1e-8)
    assert 2 <= found.rank <= 8


def test_a_detour_too_long_for_the_update_is_still_planned_right():
    world = Ring([120], straight_bias=1)
    closed = np.array([[0, 1]])
    found, links = replanner(world, cost=1).plan(0, closed), links_of(world.largest, closed)
    assert found.rank == 120
    assert efficiency(climb(links, found.values, np.array([1]), 0, rng()), 0, 119) == 1


def test_the_learned_habit_is_near_its_closed_form():
    model, goals = replanner(Square([3], straight_bias=1)), np.array([1, 4])
    np.testing.assert_allclose(model.habit(0, goals, rng()), model.habit(0, goals, None), atol=0.2)


def test_the_spectrum_gives_the_sr_diffusion_and_exact_path_integration():
    model, walks = fitted(Spectral, Torus([5], straight_bias=1), 0.9, None, 2.0, 4)
    both = model.counts + model.counts.T
    chain, goals = transitions(both), np.array([3, 17])
    near, exact = model.nearness(goals), ClosedForm(chain, 0.9).columns(goals)
    np.testing.assert_allclose(near / near.max(axis=0), exact / exact.max(axis=0))
    diffusion = torch.matrix_exp(2 * torch.from_numpy(chain.toarray() - np.eye(25)))
    np.testing.assert_allclose(model.propagator(1), diffusion, atol=1e-12)
    assert model.propagator(0.5)[0, 12] > model.propagator(1)[0, 12]
    nodes, actions = walks.truth.nodes.numpy(), walks.inputs.actions.numpy()
    ends = model.integrate(nodes[:, 0], actions[:, 1:])
    np.testing.assert_allclose(ends, np.eye(25)[nodes[:, -1]], atol=1e-8)


def test_a_hairpin_is_one_winding_corridor():
    maze = Hairpin(4, 7, 2)
    walled, bare = (steps_to(links_of(g), 0)[6 * 7] for g in (maze.largest, maze.without_walls))
    assert (walled, bare) == (6 + 5 + 4 + 4 + 5, 6)


def test_climbing_true_distances_is_optimal_and_a_false_peak_traps():
    graph = Hairpin(3, 6, 2).largest
    links, starts = links_of(graph), np.arange(1, 36)
    lengths = nx.shortest_path_length(nx.DiGraph(zip(graph.source, graph.target, strict=True)), 0)
    fewest = np.array([lengths[node] for node in range(36)], float)
    assert (efficiency(climb(links, -fewest, starts, 0, rng()), 0, fewest[1:]) == 1).all()
    assert efficiency(climb(links, fewest, np.array([35]), 0, rng()), 0, fewest[35]) == 0


def test_waves_repeat_and_a_bump_or_noise_does_not():
    y, x = np.mgrid[:40, :40]
    waves = [np.cos(x / 2), np.cos(x / 3) * np.cos(y / 2)]
    others = [np.exp(-((x - 9) ** 2 + (y - 20) ** 2) / 30), rng().normal(size=(40, 40)), 0 * x]
    scores = repeat_scores(np.array(waves + others))
    assert scores[:2].min() > 0.95
    assert scores[2:].max() < 0.3
    assert median_distance(np.array([1, 1, 2, 2])) == 1.5


def metrics(*settings):
    assert main(["train", *settings, "run_dir=run"]) == 0
    return json.loads(Path("run/eval/metrics.json").read_text())


SHORT = ["data.batch_size=20", "data.chunk_length=1000"]


@pytest.mark.parametrize(
    ("settings", "higher", "lower"),
    [
        (
            [
                "experiment=sr_open_field",
                "world.sides=[5]",
                "model.n_eigenvectors=3",
                "model.n_cells=3",
            ],
            "sr/place_fraction",
            "td_gap",
        ),
        (
            ["experiment=sr_track", "world.length=30", "probe=skew"],
            "both_ways/field_shift",
            "field_shift",
        ),
        (
            [
                "experiment=sr_hairpin",
                "world.n_arms=4",
                "model.n_eigenvectors=12",
                "probe=fragments",
            ],
            "similarity_in_arm",
            "similarity_across_wall",
        ),
        (["experiment=sr_communities", "probe=clusters"], "clustering", "untrained/clustering"),
        (
            ["experiment=dr_replanning", "probe.replanning.n_problems=2"],
            "barrier/efficiency",
            "stale/barrier/efficiency",
        ),
        (["experiment=eigen_planning", "world.sides=[7]"], "end_found", "real_waves/end_found"),
    ],
    ids=lambda x: x[0] if isinstance(x, list) else "",
)
@pytest.mark.slow
def test_a_small_run_shows_its_finding(settings, higher, lower):
    found = metrics(*settings, *SHORT, *["model.discount=0.7"] * ("open_field" in settings[0]))
    assert found[higher] > found[lower] + 0.4


@pytest.mark.slow
def test_an_sr_plans_over_the_states_of_a_stored_cscg_or_tem(cscg_run, finished_run):
    few = ["probe=learned_states", "probe.learned_states.length=500"]
    for name, run in (("cscg", cscg_run), ("tem", finished_run)):
        assert main(["evaluate", f"run={run}", *few, f"out={name}"]) == 0
    cscg, tem = (json.loads(Path(name, "metrics.json").read_text()) for name in ("cscg", "tem"))
    assert cscg["sr_efficiency"] > 0.9 > cscg["observations/sr_efficiency"]
    assert 0 < tem["sr_efficiency"] <= 1


def test_a_resumed_map_equals_an_unbroken_one():
    for name, steps in (("whole", 4), ("half", 2)):
        settings = ["model=successor", "world=ring", *SHORT, f"trainer.max_steps={steps}"]
        assert main(["train", *settings, "evaluate=false", f"run_dir={name}"]) == 0
    resume("half", "trainer.max_steps=4")
    np.testing.assert_equal(*(cogmaps.load(name)[0].layers() for name in ("whole", "half")))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["model=successor", "model.discount=1"], "must be in [0, 1)"),
        (["model=successor", "model.discount=-0.1"], "must be in [0, 1)"),
        (["model=default_representation", "probe.replanning.goal=a"], "a cannot be reached from b"),
        (["model=spectral", "probe.code_planning.goal=z"], "no node called z"),
    ],
)
def test_a_bad_discount_or_goal_is_refused_before_training(refused, settings, message):
    Path("w.csv").write_text("source,action,target\na,go,b\nb,go,c\nc,go,b")
    assert message in refused("train", *settings, "world=file", "world.path=w.csv")
    assert not Path("runs").exists()
