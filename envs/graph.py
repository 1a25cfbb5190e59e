"""A directed graph with named actions, held as arrays."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from envs.batch import STAY
from envs.errors import WorldError

MAX_NODES = 10_000
MAX_SYMBOLS = 5_000
MAX_EDGES = 200_000
MAX_ACTIONS = 256
MAX_AREA = 40_000  # of the bounding box, in steps squared: it sets the size of every rate map


class Node(NamedTuple):
    position: tuple[float, float] | None = None
    symbol: str | None = None  # None: drawn afresh in each world
    reward: float = 0.0
    place: str | None = None  # nodes at one place look alike; None: a place of its own


class Edge(NamedTuple):
    source: str
    action: str
    target: str
    weight: float = 1.0  # relative to the other edges that leave the source


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes and edges. Edges are sorted by source and then by action."""

    names: tuple[str, ...]
    actions: tuple[str, ...]
    symbols: tuple[str | None, ...]
    rewards: NDArray[np.float32]  # (node,)
    places: NDArray[np.int64]  # (node,)
    positions: NDArray[np.float64]  # (node, xy)
    planar: bool  # positions are those of a 2D space, not merely a drawing
    equal_moves: bool  # planar, and every move is one step long
    step: float  # the usual distance between neighbouring positions
    starts: NDArray[np.int64]  # nodes where a walk may begin
    source: NDArray[np.int64]  # (edge,)
    action: NDArray[np.int64]  # (edge,)
    target: NDArray[np.int64]  # (edge,)
    probability: NDArray[np.float64]  # (edge,) sums to 1 over each source

    @property
    def n_nodes(self) -> int:
        return len(self.names)

    @property
    def n_edges(self) -> int:
        return len(self.source)

    @property
    def can_stay(self) -> bool:
        stays = np.array(self.actions)[self.action] == STAY
        return bool(stays.any() and (self.source == self.target)[stays].all())


def check_size(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise WorldError(f"the world has {count:,} {what}; the limit is {limit:,}. Make it smaller")


def build_graph(
    nodes: Mapping[str, Node],
    edges: Sequence[Edge],
    *,
    actions: Sequence[str] | None = None,
    start: str | None = None,
    planar: bool = True,
    step: float | None = None,
) -> Graph:
    """Check and index a graph. Without `start`, walks begin at a random node."""
    if not nodes:
        raise WorldError("the world has no nodes. Add at least two that are joined")
    actions = tuple(actions or sorted({edge.action for edge in edges}))
    check_size(len(nodes), MAX_NODES, "nodes")
    check_size(len(edges), MAX_EDGES, "edges")
    check_size(len(actions), MAX_ACTIONS, "actions")
    if start is not None and start not in nodes:
        raise WorldError(f"no node is called {start!r}. Start at one such as {next(iter(nodes))!r}")

    edges = [edge for edge in edges if edge.weight > 0]
    sources = {edge.source for edge in edges}
    for name in [*nodes, *(edge.target for edge in edges)]:
        if name not in sources:
            raise WorldError(f"node {name!r} is a dead end. Give it a way out, or remove it")

    node_id = {name: i for i, name in enumerate(nodes)}
    action_id = {name: i for i, name in enumerate(actions)}
    rows = sorted((node_id[s], action_id[a], node_id[t], w) for s, a, t, w in edges)
    source, action, target, weight = (np.array(column) for column in zip(*rows, strict=True))

    place_id: dict[str | int, int] = {}
    places = np.array(
        [
            place_id.setdefault(i if node.place is None else node.place, len(place_id))
            for i, node in enumerate(nodes.values())
        ]
    )
    if all(node.position is not None for node in nodes.values()):
        positions = np.array([node.position for node in nodes.values()], dtype=float)
        planar = planar and bool(np.linalg.matrix_rank(positions - positions[0]) == 2)
    else:
        # No geometry: draw the places in reading order, so that maps can still be shown.
        row, column = np.divmod(places, math.ceil(math.sqrt(len(place_id))))
        positions, planar, step = np.stack([column, -row], axis=1).astype(float), False, 1.0
    lengths = np.linalg.norm(positions[source] - positions[target], axis=1)[source != target]
    if step is None:
        step = float(np.quantile(lengths[lengths > 0], 0.25)) if lengths.any() else 1.0
    area = np.prod(np.ptp(positions, axis=0) / step + 1)
    check_size(round(area), MAX_AREA, "square steps in its bounding box")

    return Graph(
        names=tuple(nodes),
        actions=actions,
        symbols=tuple(node.symbol for node in nodes.values()),
        rewards=np.array([node.reward for node in nodes.values()], dtype=np.float32),
        places=places,
        positions=positions,
        planar=planar,
        equal_moves=planar and np.allclose(lengths, step, rtol=0.02, atol=0),
        step=step,
        starts=np.arange(len(nodes)) if start is None else np.array([node_id[start]]),
        source=source,
        action=action,
        target=target,
        probability=weight / np.bincount(source, weight)[source],
    )
