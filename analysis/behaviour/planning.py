"""Agents that climb a map of value on a graph, against its shortest paths."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from analysis.spatial.rate_maps import Floats, Ints

PATIENCE = 5  # an agent gives up after this many times the longest of the shortest paths


def steps_to(links: sparse.csr_array, goals: Ints | int) -> Floats:
    """(..., node) the fewest steps from each node to each goal; inf where there is no way."""
    return np.asarray(csgraph.shortest_path(links.T, unweighted=True, indices=goals))


def best_of(values: Floats, rng: np.random.Generator) -> Ints:
    """The largest of each row, with ties broken at random."""
    is_best = values == values.max(axis=-1, keepdims=True)
    return np.asarray(np.where(is_best, rng.random(values.shape), -1).argmax(axis=-1))


def climb(
    links: sparse.csr_array, values: Floats, starts: Ints, goal: int, rng: np.random.Generator
) -> Ints:
    """(start, time) paths that always step to the other node of highest value, and then stay at
    the goal. It is taken as soon as it is a step away."""
    n = len(values)
    others = sparse.csr_array(sparse.triu(links, 1) + sparse.tril(links, -1))
    others.eliminate_zeros()
    degrees = np.diff(others.indptr)
    is_way = np.arange(max(degrees.max(), 1)) < degrees[:, None]
    ways = np.tile(np.arange(n)[:, None], is_way.shape[1])
    ways[is_way] = others.indices
    worth = np.where(is_way, np.where(ways == goal, np.inf, values[ways]), -np.inf)
    fewest = steps_to(links, goal)
    path, limit = [starts], PATIENCE * fewest[np.isfinite(fewest)].max()
    while len(path) <= limit and (path[-1] != goal).any():
        here = path[-1]
        path.append(np.where(here == goal, goal, ways[here, best_of(worth[here], rng)]))
    return np.column_stack(path)


def efficiency(paths: Ints, goals: Ints | int, fewest: Floats) -> Floats:
    """(path,) the fewest steps over those taken to first reach the goal; 0 if it never was."""
    is_there = paths == np.reshape(goals, (-1, 1))
    return np.where(is_there.any(axis=1), fewest / np.maximum(is_there.argmax(axis=1), 1), 0)
