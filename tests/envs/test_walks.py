import itertools

import numpy as np
import pytest
import torch

from envs.graph import Edge, Node, build_graph
from envs.graphs.family_tree import FamilyTree
from envs.graphs.walks import sample_edges
from envs.lattices import Hexagonal, Line, Square, Torus
from envs.schedule import Schedule
from envs.stream import batches
from envs.world import GraphWorld

WORLDS = [
    Square([2, 4], stay=True),
    Hexagonal([2, 3]),
    Torus([2]),
    Line([4, 6]),
    FamilyTree([3, 4]),
]


def replay(graph, nodes, actions):
    """The truth flags of one walk, from plain sets."""
    legal = set(zip(graph.source, graph.action, graph.target, strict=True))
    seen, taken, linked, rows = {nodes[0]}, set(), set(), [(False,) * 4]
    for before, action, node in zip(nodes, actions[1:], nodes[1:], strict=False):
        edge, link = (before, action, node), frozenset((before, node))
        assert edge in legal
        rows.append((before != node, node in seen, edge in taken, link in linked))
        seen.add(node), taken.add(edge), linked.add(link)
    return rows


def flags(truth, walk):
    columns = (truth.moved, truth.node_seen, truth.edge_seen, truth.link_seen)
    return list(zip(*(column[walk].tolist() for column in columns), strict=True))


def same(a, b):
    return all(map(torch.equal, [*a.inputs, *a.truth], [*b.inputs, *b.truth]))


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("length", [1, 60])
def test_walks_are_legal_and_their_flags_match_a_replay(world, length):
    walks, which = world.walks(20, length, np.random.default_rng(1))
    assert set(which) == set(range(len(world.graphs)))
    for i, graph in enumerate(world.graphs[k] for k in which):
        nodes = walks.truth.nodes[i].tolist()
        assert flags(walks.truth, i) == replay(graph, nodes, walks.inputs.actions[i].tolist())
        shown = set(zip(nodes, walks.inputs.observations[i].tolist(), strict=True))
        assert len(shown) == len(set(nodes))


def test_symbols_are_uniform_and_fresh_in_each_world():
    walks, _ = FamilyTree([2], n_symbols=5).walks(5000, 1, np.random.default_rng(0))
    np.testing.assert_allclose(np.bincount(walks.inputs.observations[:, 0]) / 5000, 0.2, atol=0.02)


def test_a_single_world_keeps_its_symbols():
    world = Square([2, 3]).single(np.random.default_rng(0))
    walks, _ = world.walks(30, 30, np.random.default_rng(1))
    pairs = torch.stack([walks.truth.nodes.flatten(), walks.inputs.observations.flatten()])
    assert pairs.unique(dim=1).shape[1] == 9


def test_nodes_at_one_place_look_alike():
    nodes = {"a": Node(place="stem"), "b": Node(place="stem"), "c": Node(symbol="goal")}
    edges = [Edge("a", "go", "b"), Edge("b", "go", "c"), Edge("c", "go", "a")]
    world = GraphWorld([build_graph(nodes, edges, start="a")], 9, 1)
    a, b, c = world.walks(200, 3, np.random.default_rng(0))[0].inputs.observations.T
    assert torch.equal(a, b)
    assert (set(a.tolist()), set(c.tolist())) == (set(range(1, 10)), {0})


@pytest.mark.parametrize("bias", [1, 2, 7.5])
def test_each_move_has_its_closed_form_probability(bias):
    rng = np.random.default_rng(0)
    rows = [row for row in itertools.product("abc", "xy", "abc") if rng.random() < 0.7]
    graph = build_graph(dict.fromkeys("abc", Node()), [Edge(*r, rng.uniform(0.2, 1)) for r in rows])
    edges = sample_edges(graph, 2000, 200, bias, rng)
    for last in range(graph.n_edges):
        odds = graph.probability * (graph.source == graph.target[last])
        odds *= np.where(graph.action == graph.action[last], bias, 1)
        counts = np.bincount(edges[:, 1:][edges[:, :-1] == last], minlength=graph.n_edges)
        np.testing.assert_allclose(
            counts / counts.sum(), odds / odds.sum(), atol=2.5 / counts.sum() ** 0.5
        )


@pytest.mark.parametrize("chunk_length", [9, 20_000])  # the second makes slots straddle pools
def test_walks_span_chunks_and_change_world_independently(chunk_length):
    world = Square([4])
    schedule = Schedule(3, chunk_length, (1, 3), first_chunk_length=4, growth_steps=10**6)
    chunks = list(itertools.islice(batches(world, schedule, seed=0), 10))
    resets = torch.stack([chunk.inputs.resets for chunk in chunks])
    assert resets[0].all()
    assert (resets.any(dim=1) & ~resets.all(dim=1)).any()
    for slot in range(3):
        starts = [*resets[:, slot].nonzero()[:, 0].tolist(), len(chunks)]
        for first, last in itertools.pairwise(starts):
            walk = chunks[first:last]
            assert 1 <= len(walk) <= 3
            nodes = [n for chunk in walk for n in chunk.truth.nodes[slot].tolist()]
            actions = [a for chunk in walk for a in chunk.inputs.actions[slot].tolist()]
            found = [row for chunk in walk for row in flags(chunk.truth, slot)]
            assert found == replay(world.largest, nodes, actions)


def test_a_batch_depends_only_on_seed_rank_and_index():
    world, schedule = Hexagonal([2, 3]), Schedule(200, 12, (1, 3), 4, 6)
    unbroken = list(itertools.islice(batches(world, schedule, seed=0), 14))
    assert [b.truth.nodes.shape[1] for b in unbroken[:8]] == [4, 5, 6, 8, 9, 10, 12, 12]
    for start in (0, 5, 13):
        assert same(next(batches(world, schedule, seed=0, start=start)), unbroken[start])
    assert not same(next(batches(world, schedule, seed=1)), unbroken[0])
    assert not same(next(batches(world, schedule, seed=0, rank=1)), unbroken[0])


def test_walks_move_from_their_first_length_to_their_last():
    schedule = Schedule(1, 2, (2, 2), first_walk_chunks=(8, 8), walk_change_steps=18)
    chunks = itertools.islice(batches(Square([3]), schedule, seed=0), 24)
    assert [i for i, chunk in enumerate(chunks) if chunk.inputs.resets] == [
        0,
        8,
        13,
        16,
        18,
        20,
        22,
    ]


def test_no_walk_is_dealt_twice():
    chunks = itertools.islice(batches(Hexagonal([4]), Schedule(300, 20), seed=0), 8)
    walks = torch.cat([chunk.inputs.observations for chunk in chunks])
    assert len(walks.unique(dim=0)) == 2400


@pytest.mark.parametrize(("kind", "n_moves"), [(Square, 4), (Hexagonal, 6)])
def test_a_heading_straightens_walks_by_its_share_and_takes_only_real_edges(kind, n_moves):
    def walks(share):
        world = kind([30], straight_bias=1, stay=True, heading_share=share)
        return world.sample(200, 100, np.random.default_rng(0))

    def repeats(batch):
        return (batch.inputs.actions[:, 2:] == batch.inputs.actions[:, 1:-1]).float().mean().item()

    straight, mixed = walks(1.0), walks(0.5)
    assert (straight.truth.positions.diff(dim=1).norm(dim=-1) - 1).abs().max() < 1e-5
    # Turns of up to 0.4, 0.2 on average, cross into the next move's sector this often; so do walls.
    assert repeats(straight) == pytest.approx(1 - 0.2 * n_moves / (2 * np.pi), abs=0.05)
    assert repeats(mixed) == pytest.approx(repeats(straight) / 4 + 0.75 / (n_moves + 1), abs=0.02)
