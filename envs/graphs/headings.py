"""Walks on a plane that keep to a drifting heading, as in the code of Whittington et al. (2020)."""

import numpy as np

from envs.graph import Graph
from envs.graphs.walks import Ints

DRIFT = 0.4  # the most that the heading turns in a step, in radians


def sample_edges_by_heading(
    graph: Graph, n_walks: int, n_moves: int, share: float, rng: np.random.Generator
) -> Ints:
    """The edges that walks take, as (walk, move). A `share` of the moves are the one nearest the
    heading, and the others are any that is offered. Facing a wall, the walker takes a new heading.
    """
    dx, dy = (graph.positions[graph.target] - graph.positions[graph.source]).T
    directions = np.where(graph.source == graph.target, np.nan, np.arctan2(dy, dx))
    reach = np.pi / len(np.unique(graph.action[np.isfinite(directions)]))  # half way to the next
    offered = np.full((graph.n_nodes, len(graph.actions)), -1)  # edges; -1 into a wall
    offered[graph.source, graph.action] = np.arange(graph.n_edges)
    angles = np.where(offered >= 0, directions[offered], np.nan)

    node, heading = rng.choice(graph.starts, n_walks), rng.uniform(-np.pi, np.pi, n_walks)
    walks, edges = np.arange(n_walks), np.empty((n_walks, n_moves), dtype=np.int64)
    for t in range(n_moves):
        own, luck = angles[node], 1 + rng.random((2, n_walks, len(graph.actions)))
        turn = np.fmin(abs((own - heading[:, None] + np.pi) % (2 * np.pi) - np.pi), np.inf)
        is_blocked = turn.min(axis=1) > reach
        ahead = np.where(is_blocked, (luck[0] * np.isfinite(own)).argmax(1), turn.argmin(1))
        heading = np.where(is_blocked, own[walks, ahead], heading)
        heading += rng.uniform(-DRIFT, DRIFT, n_walks)
        any_move = (luck[1] * (offered[node] >= 0)).argmax(axis=1)
        edges[:, t] = offered[node, np.where(rng.random(n_walks) < share, ahead, any_move)]
        node = graph.target[edges[:, t]]
    return edges
