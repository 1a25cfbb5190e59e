"""A learned graph of states against the world's own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from analysis.spatial.rate_maps import Floats, Ints


class LabelledGraph(NamedTuple):
    symbols: Ints  # (node,)
    edges: Ints  # (edge, source | action | target), each once

    @property
    def used(self) -> Ints:
        return np.unique(self.edges[:, ::2])

    def distances(self) -> Floats:
        """(node, node) in steps; infinite where there is no way."""
        n = len(self.symbols)
        links = sparse.coo_array((np.ones(len(self.edges)), self.edges[:, ::2].T), (n, n))
        steps: Floats = csgraph.shortest_path(links.tocsr(), unweighted=True)
        return steps

    def leads(
        self, start: int, actions: Sequence[int], symbols: Sequence[int] | None, goal: int
    ) -> bool:
        """Whether these actions can lead from `start` to `goal`, with `symbols` on the way."""
        source, action, target = self.edges.T
        here = np.arange(len(self.symbols)) == start
        for k, taken in enumerate(actions):
            here = np.bincount(target[here[source] & (action == taken)], minlength=len(here)) > 0
            if symbols is not None:
                here &= self.symbols == symbols[k]
        return bool(here[goal])


def most_often(given: Ints, found: Ints, n: int) -> Ints:
    """For each of `n` values of `given`, what is most often `found` with it, or else -1."""
    pairs = pd.DataFrame({"given": given.ravel(), "found": found.ravel()})
    best = pairs.value_counts().reset_index().drop_duplicates("given").set_index("given")
    return best["found"].reindex(range(n), fill_value=-1).to_numpy()


def same_graph(learned: LabelledGraph, true: LabelledGraph, node_of: Ints) -> bool:
    """Whether `node_of`, a node for each state, maps the one graph onto the other: one to one, with
    every symbol and every edge and its action, and nothing more."""
    nodes = node_of[learned.used]
    if sorted(nodes) != list(range(len(true.symbols))):
        return False
    source, action, target = learned.edges.T
    mapped = np.unique(np.column_stack([node_of[source], action, node_of[target]]), axis=0)
    looks_the_same = np.array_equal(learned.symbols[learned.used], true.symbols[nodes])
    return looks_the_same and np.array_equal(mapped, np.unique(true.edges, axis=0))
