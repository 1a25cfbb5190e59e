"""Worlds in which the way of travel, and not the distance, decides what is near."""

from typing import Annotated

import numpy as np
from pydantic import Field

from envs.graph import MAX_NODES, Edge, Graph, Node, build_graph, check_size
from envs.lattices import COMPASS, Ring
from envs.world import GraphWorld, SymbolCount

Length = Annotated[int, Field(ge=3)]


class Track(Ring):
    """A loop, on which a share `forward` of the moves go one way. Nodes are numbered that way."""

    def __init__(
        self,
        length: Length,
        forward: Annotated[float, Field(gt=0, lt=1)],
        n_symbols: SymbolCount = 45,
    ) -> None:
        super().__init__([length], n_symbols, straight_bias=1)
        loop = self.largest
        loop.probability[:] = np.where(loop.action == 0, forward, 1 - forward)


class Hairpin(GraphWorld):
    """A box cut into upright arms by thin walls, with gaps at the top and the bottom in turn
    (Derdikman et al. 2009). Node (x, y) is number x * length + y."""

    def __init__(
        self,
        n_arms: Annotated[int, Field(ge=2)],
        length: Length,
        width: Annotated[int, Field(ge=2)],
        n_symbols: SymbolCount = 45,
    ) -> None:
        check_size(n_arms * length * width, MAX_NODES, "nodes")
        self.n_arms, self.length, self.width = n_arms, length, width
        self.without_walls = self._box(gap=length)
        super().__init__([self._box(gap=width)], n_symbols, straight_bias=1)

    def _box(self, gap: int) -> Graph:
        cells = {(x, y): f"x{x}y{y}" for x, y in np.ndindex(self.n_arms * self.width, self.length)}

        def is_open(x: int, y: int, to_x: int) -> bool:
            left, right = sorted((x // self.width, to_x // self.width))
            return left == right or (y if left % 2 else self.length - 1 - y) < gap

        edges = [
            Edge(name, action, cells[x + dx, y + dy])
            for (x, y), name in cells.items()
            for action, (dx, dy) in COMPASS.items()
            if (x + dx, y + dy) in cells and is_open(x, y, x + dx)
        ]
        nodes = {name: Node(cell) for cell, name in cells.items()}
        return build_graph(nodes, edges, actions=list(COMPASS), step=1.0)
