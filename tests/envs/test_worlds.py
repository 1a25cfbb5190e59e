import itertools

import networkx as nx
import numpy as np
import pytest

from envs.errors import WorldError
from envs.graphs.family_tree import FamilyTree
from envs.lattices import Hexagonal, Line, Ring, Square, Torus


def edges_of(graph):
    return {
        (graph.names[s], graph.actions[a], graph.names[t])
        for s, a, t in zip(graph.source, graph.action, graph.target, strict=True)
    }


@pytest.mark.parametrize(
    ("world", "reference"),
    [
        (Square([5]), nx.grid_2d_graph(5, 5)),
        (Torus([4]), nx.grid_2d_graph(4, 4, periodic=True)),
        (Ring([7]), nx.cycle_graph(7)),
        (Line([6], max_jump=1), nx.path_graph(6)),
        (Line([6], max_jump=4), nx.power(nx.path_graph(6), 4)),
        (Hexagonal([2]), nx.wheel_graph(7)),
    ],
)
def test_graphs_are_those_of_networkx(world, reference):
    graph = world.largest
    assert graph.n_edges == 2 * reference.number_of_edges()
    assert nx.is_isomorphic(nx.Graph([(s, t) for s, _, t in edges_of(graph)]), reference)


def test_a_hexagon_has_the_published_sizes_and_each_action_its_heading():
    world = Hexagonal([5, 6, 7])
    assert [graph.n_nodes for graph in world.graphs] == [61, 91, 127]
    graph = world.largest
    move = graph.positions[graph.target] - graph.positions[graph.source]
    heading = np.radians(60 * graph.action)
    np.testing.assert_allclose(move, np.stack([np.cos(heading), np.sin(heading)], 1), atol=1e-12)


def test_kinship_follows_from_parenthood():
    # A person is the string of turns from the root.
    people = ["".join(p) for n in range(4) for p in itertools.product("01", repeat=n)]
    expected = set()
    for a, b in itertools.permutations(people, 2):
        up = next(k for k in range(4) if b.startswith(a[: len(a) - k]))
        down = len(b) - (len(a) - up)
        which = int(b[-1]) + 1 if b else 0
        relation = {
            (1, 0): "parent",
            (2, 0): "grandparent",
            (1, 1): "sibling",
            (2, 1): "uncle",
            (0, 1): f"child {which}",
            (1, 2): f"nephew {which}",
            (2, 2): f"cousin {which}",
        }.get((up, down))
        if relation:
            expected.add((f"n{int('1' + a, 2)}", relation, f"n{int('1' + b, 2)}"))
    assert edges_of(FamilyTree([4]).largest) == expected


def test_tree_walks_start_where_asked():
    def starts(start):
        walks, _ = FamilyTree([4], start).walks(300, 2, np.random.default_rng(0))
        return set(walks.truth.nodes[:, 0].tolist())

    assert starts("root") == {0}
    assert starts("random") == set(range(15))


@pytest.mark.parametrize("length", [2, 3, 5, 16, 17])
def test_ring_nodes_are_drawn_apart(length):
    assert len(np.unique(Ring([length]).largest.positions, axis=0)) == length


def test_only_planes_have_equal_moves():
    worlds = [
        Square([3], stay=True),
        Hexagonal([2]),
        Torus([3]),
        Ring([8]),
        Line([5]),
        FamilyTree([3]),
    ]
    assert [world.spec.equal_moves for world in worlds] == [True] * 2 + [False] * 4


@pytest.mark.parametrize("kind", [Square, Torus, Hexagonal, Ring, Line])
def test_a_huge_world_is_refused_before_it_is_built(kind):
    with pytest.raises(WorldError, match="limit is 10,000"):
        kind([10**9])
