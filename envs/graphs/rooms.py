"""The aliased worlds of George et al. (2021), in which a symbol does not tell the place."""

import itertools
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from envs.batch import Batch
from envs.errors import WorldError
from envs.graph import MAX_EDGES, Edge, Graph, Node, build_graph, check_size
from envs.io.text_map import parse_text_map
from envs.lattices import COMPASS, lattice
from envs.world import GraphWorld, SymbolCount

Count = Annotated[int, Field(ge=1, le=100)]


class Room(GraphWorld):
    """`rows` are those of a text map. With `bumps`, a move into a wall is offered too, and leaves
    the agent where it is. A model of one world learns `n_rooms` of them, each with its own draw of
    the symbols."""

    def __init__(
        self,
        rows: Annotated[list[str], Field(min_length=1)],
        bumps: bool,
        n_symbols: SymbolCount,
        n_rooms: Count,
    ) -> None:
        if not "".join(rows).strip():
            raise WorldError("world.rows is blank. Give the rows of a text map")
        graph = parse_text_map(rows, bumps=bumps)
        if n_rooms > 1 and None not in graph.symbols:
            raise WorldError("the rooms would all look the same. Put a . where symbols are drawn")
        super().__init__([graph], n_symbols, straight_bias=1)
        self.n_rooms = n_rooms


class StitchedRooms(GraphWorld):
    """Two rooms of 6 x 8 that share a corner of 3 x 3. The first has a decoy, which looks like that
    corner. A training walk stays in one room, and a test walk goes through both."""

    def __init__(self, n_symbols: SymbolCount) -> None:
        first, second = (
            set(itertools.product(range(x, x + 6), range(y, y + 8))) for x, y in ((0, 5), (3, 0))
        )
        looks_like = {(x - 2, y + 4): (x, y) for x, y in first & second}
        cells = {
            (x, y): (f"x{x}y{y}", Node((x, y), place=str(looks_like.get((x, y), (x, y)))))
            for x, y in sorted(first | second)
        }
        whole = lattice(cells, COMPASS)
        super().__init__([whole], n_symbols, straight_bias=1)
        self.rooms = [
            _within(whole, np.array([cell in room for cell in cells])) for room in (first, second)
        ]

    def sample(self, n_walks: int, length: int, rng: np.random.Generator) -> Batch:
        if n_walks < 2:
            raise WorldError("each of the two rooms needs a walk. Raise data.batch_size")
        counts = (n_walks - n_walks // 2, n_walks // 2)
        parts = [self.walks_on(g, n, length, rng) for g, n in zip(self.rooms, counts, strict=True)]
        return Batch.joined(parts)


def _within(graph: Graph, is_inside: np.ndarray) -> Graph:
    """The same nodes, with walks that start inside and never leave."""
    kept = is_inside[graph.target] | ~is_inside[graph.source]
    source = graph.source[kept]
    return replace(
        graph,
        starts=np.flatnonzero(is_inside),
        source=source,
        action=graph.action[kept],
        target=graph.target[kept],
        probability=1 / np.bincount(source)[source],
    )


class Communities(GraphWorld):
    """A ring of cliques with no actions to choose (Schapiro et al. 2013). Each string gives one
    clique's symbols. Its first and last nodes join the next cliques in place of each other."""

    def __init__(
        self, cliques: Annotated[list[Annotated[str, Field(min_length=3)]], Field(min_length=2)]
    ) -> None:
        check_size(sum(len(clique) ** 2 for clique in cliques), MAX_EDGES, "edges")
        nodes, links = {}, []
        for k, symbols in enumerate(cliques):
            names, turn = [f"c{k}n{i}" for i in range(len(symbols))], 2j * np.pi / len(cliques)
            for i, (name, symbol) in enumerate(zip(names, symbols, strict=True)):
                spoke = -np.exp(2j * np.pi * (i + 0.5) / len(symbols))
                point = np.exp(turn * k) * (0.8 * len(cliques) + spoke)
                nodes[name] = Node((point.real, point.imag), symbol)
            links += [x for x in itertools.combinations(names, 2) if x != (names[0], names[-1])]
            links.append((names[-1], f"c{(k + 1) % len(cliques)}n0"))
        self.community = np.repeat(np.arange(len(cliques)), list(map(len, cliques)))  # (node,)
        edges = [Edge(a, "step", b) for link in links for a, b in (link, link[::-1])]
        super().__init__([build_graph(nodes, edges, planar=False)], 2, straight_bias=1)
