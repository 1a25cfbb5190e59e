"""A graph as these probes need it: its links, its goals and its floor."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from analysis.behaviour.planning import steps_to
from analysis.plots.floor_figures import Floor
from analysis.spatial.rate_maps import Floats, Ints, nearest_place
from cogmaps.errors import UserError, suggest
from envs.graph import Graph


def links_of(graph: Graph, closed: Ints | None = None) -> sparse.csr_array:
    """(source, target), without the (link, 2) `closed` ones in either direction."""
    n, pairs = graph.n_nodes, np.column_stack([graph.source, graph.target])
    if closed is not None:
        pairs = pairs[~np.isin(pairs @ [n, 1], [closed @ [n, 1], closed @ [1, n]])]
    return sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T.astype(np.int32))), shape=(n, n))


def goals_among(graph: Graph, named: str | None) -> Ints:
    """The named node, or all that can be reached from every start."""
    links = links_of(graph)
    if named is None:
        part = csgraph.connected_components(links, connection="strong")[1]
        # Only a part that cannot be left is within reach of everywhere, and only if it is alone.
        left = part[graph.source[part[graph.source] != part[graph.target]]]
        reached = np.isfinite(steps_to(sparse.csr_array(links.T), graph.starts[0]))
        goals = np.flatnonzero(reached & ~np.isin(part, left))
    elif named in graph.names:
        goals = np.array([graph.names.index(named)])
    else:
        raise UserError(f"there is no node called {named}. {suggest(named, graph.names[:2000])}")
    fewest = steps_to(links, goals[0])
    if len(cut_off := graph.starts[np.isinf(fewest[graph.starts])]):
        raise UserError(
            f"the goal {graph.names[goals[0]]} cannot be reached from {graph.names[cut_off[0]]}. "
            "Join them, or choose another goal or start"
        )
    if np.isfinite(fewest).sum() < 2:
        raise UserError(f"no other node leads to the goal {graph.names[goals[0]]}. Join one to it")
    return goals


def as_maps(graph: Graph, values: Floats) -> Floats:
    """(unit, node) as (unit, y, x)."""
    picture = nearest_place(graph.positions, graph.step)
    return np.where(picture >= 0, values[:, picture], np.nan)


def floor_of(
    graph: Graph,
    title: str,
    values: Floats | None = None,
    paths: Iterable[Ints] = (),
    goals: Iterable[int] = (),
    closed: Ints | None = None,
) -> Floor:
    """A wall is drawn between neighbours that no edge joins."""
    xy, links = graph.positions, links_of(graph, closed)
    pairs = KDTree(xy).query_pairs(1.01 * graph.step, output_type="ndarray")
    a, b = pairs[(links + links.T)[pairs[:, 0], pairs[:, 1]] == 0].T if len(pairs) else pairs.T
    middle, half = (xy[a] + xy[b]) / 2, (xy[a] - xy[b]) @ [[0, 0.5], [-0.5, 0]]
    walls = np.stack([middle - half, middle + half], axis=1)[: len(a) * graph.planar]
    floor = Floor(xy.min(axis=0) - graph.step / 2, xy.max(axis=0) + graph.step / 2, walls, title)
    image = None if values is None else as_maps(graph, values[None])[0]
    return replace(floor, image=image, paths=[xy[path] for path in paths], goals=xy[list(goals)])
