"""Random walks on a graph, many at once."""

import numpy as np
from numpy.typing import NDArray

from envs.graph import Graph

Ints = NDArray[np.int64]


def sample_edges(
    graph: Graph, n_walks: int, n_moves: int, straight_bias: float, rng: np.random.Generator
) -> Ints:
    """The edges that walks take, as (walk, move).

    `straight_bias` multiplies the odds of repeating the last action.
    """
    # Edge e owns [bounds[e], bounds[e + 1]) of the line, and node n's edges tile [n, n + 1),
    # so one binary search moves every walker, whatever the degrees.
    bounds = np.concatenate([[0.0], np.cumsum(graph.probability)])
    first = np.searchsorted(graph.source, np.arange(graph.n_nodes + 1))

    # The stretch of the line that repeats each edge's action from its target.
    n_actions = len(graph.actions)
    keys, repeats = graph.source * n_actions + graph.action, graph.target * n_actions + graph.action
    repeat_start = bounds[np.searchsorted(keys, repeats, "left")]
    repeat_width = bounds[np.searchsorted(keys, repeats, "right")] - repeat_start
    extra_odds = (straight_bias - 1) * repeat_width
    forced = extra_odds / (1 + extra_odds)

    node = rng.choice(graph.starts, n_walks)
    edges = np.empty((n_moves, n_walks), dtype=np.int64)
    for t in range(n_moves):
        where, whether = rng.random((2, n_walks))
        point = node + where
        if t:
            last = edges[t - 1]
            again = repeat_start[last] + where * repeat_width[last]
            point = np.where(whether < forced[last], again, point)
        found = np.searchsorted(bounds, point, "right") - 1
        # Rounding must never hand a walker a neighbouring node's edge.
        edges[t] = np.minimum(np.maximum(found, first[node]), first[node + 1] - 1)
        node = graph.target[edges[t]]
    return edges.T


def seen_before(ids: Ints) -> NDArray[np.bool_]:
    """Whether each entry of (walk, time) occurs earlier in its own row."""
    order = np.argsort(ids, axis=1, kind="stable")
    in_order = np.take_along_axis(ids, order, axis=1)
    seen = np.zeros(ids.shape, dtype=bool)
    np.put_along_axis(seen, order[:, 1:], in_order[:, 1:] == in_order[:, :-1], axis=1)
    return seen
