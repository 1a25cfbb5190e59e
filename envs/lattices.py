"""Worlds of regular moves: square, hexagonal, torus, ring and line."""

import itertools
import math
from collections.abc import Callable, Mapping
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field, PositiveInt

from envs.batch import STAY
from envs.errors import WorldError
from envs.graph import MAX_ACTIONS, MAX_NODES, Edge, Graph, Node, build_graph, check_size
from envs.graphs.headings import sample_edges_by_heading
from envs.graphs.walks import Ints
from envs.world import Bias, GraphWorld, SymbolCount

Cell = tuple[int, int]
Sizes = Annotated[list[Annotated[int, Field(ge=2)]], Field(min_length=1)]

COMPASS = {"east": (1, 0), "north": (0, 1), "west": (-1, 0), "south": (0, -1)}
# Named by heading, so that none is mistaken for a square world's move of the same name.
HEXAGONAL = {
    "0°": (1, 0),
    "60°": (0, 1),
    "120°": (-1, 1),
    "180°": (-1, 0),
    "240°": (0, -1),
    "300°": (1, -1),
}


def lattice(
    cells: Mapping[Cell, tuple[str, Node]],
    moves: Mapping[str, Cell],
    *,
    stay: bool = False,
    bumps: bool = False,
    period: Cell | None = None,
    start: str | None = None,
    planar: bool = True,
) -> Graph:
    """Join named cells by `moves`. A move that would leave the cells is never offered, or with
    `bumps` leads back to its own cell."""
    moves = {**moves, STAY: (0, 0)} if stay else moves
    edges = []
    for (i, j), (name, _) in cells.items():
        for action, (di, dj) in moves.items():
            to = ((i + di) % period[0], (j + dj) % period[1]) if period else (i + di, j + dj)
            if to in cells or bumps:
                edges.append(Edge(name, action, cells.get(to, cells[i, j])[0]))
    nodes = dict(cells.values())
    return build_graph(nodes, edges, actions=list(moves), start=start, planar=planar, step=1.0)


def _square_cells(side: int) -> dict[Cell, tuple[str, Node]]:
    check_size(side**2, MAX_NODES, "nodes")
    return {(x, y): (f"x{x}y{y}", Node((x, y))) for y in range(side) for x in range(side)}


def _hexagon_cells(side: int) -> dict[Cell, tuple[str, Node]]:
    check_size(3 * side * (side - 1) + 1, MAX_NODES, "nodes")
    return {
        (q, r): (f"q{q}r{r}", Node((q + r / 2, r * math.sqrt(3) / 2)))
        for r, q in itertools.product(range(1 - side, side), repeat=2)
        if abs(q + r) < side
    }


def _chain_cells(
    length: int, position: Callable[[int, int], tuple[float, float]]
) -> dict[Cell, tuple[str, Node]]:
    check_size(length, MAX_NODES, "nodes")
    return {(i, 0): (f"n{i}", Node(position(i, length))) for i in range(length)}


def _round_a_square(i: int, length: int) -> tuple[float, float]:
    """Node `i` of a ring drawn as a square track, with neighbours one step apart."""
    side = math.ceil(length / 4)
    leg, k = divmod(i, side)
    return ((k, 0), (side, k), (side - k, side), (0, side - k))[leg]


class _Room(GraphWorld):
    """A share `heading_share` of the moves follow a drifting heading."""

    cells: ClassVar[Callable[[int], dict[Cell, tuple[str, Node]]]]
    moves: ClassVar[Mapping[str, Cell]]

    def __init__(
        self,
        sides: Sizes,
        n_symbols: SymbolCount = 45,
        straight_bias: Bias = 2,
        stay: bool = False,
        heading_share: Annotated[float, Field(ge=0, le=1)] = 0.0,
        vectors: str | None = None,
    ) -> None:
        if heading_share and straight_bias != 1:
            raise WorldError("a heading already straightens walks. Add world.straight_bias=1")
        graphs = [lattice(type(self).cells(side), self.moves, stay=stay) for side in sides]
        super().__init__(graphs, n_symbols, straight_bias, vectors)
        self.heading_share = heading_share

    def _draw_walks(
        self, graph: Graph, n_walks: int, n_moves: int, rng: np.random.Generator
    ) -> tuple[Ints, Ints]:
        if not self.heading_share:
            return super()._draw_walks(graph, n_walks, n_moves, rng)
        edges = sample_edges_by_heading(graph, n_walks, n_moves, self.heading_share, rng)
        return edges, self._draw_symbols(graph, n_walks, rng)


class Square(_Room):
    cells, moves = _square_cells, COMPASS


class Hexagonal(_Room):
    """A hexagon of side s has 3s(s - 1) + 1 nodes."""

    cells, moves = _hexagon_cells, HEXAGONAL


class Torus(GraphWorld):
    def __init__(
        self,
        sides: Sizes,
        n_symbols: SymbolCount = 45,
        straight_bias: Bias = 2,
        stay: bool = False,
        vectors: str | None = None,
    ) -> None:
        graphs = [lattice(_square_cells(n), COMPASS, stay=stay, period=(n, n)) for n in sides]
        super().__init__(graphs, n_symbols, straight_bias, vectors)


class Ring(GraphWorld):
    def __init__(
        self,
        lengths: Sizes,
        n_symbols: SymbolCount = 45,
        straight_bias: Bias = 2,
        stay: bool = False,
        vectors: str | None = None,
    ) -> None:
        moves = {"forward 1": (1, 0), "back 1": (-1, 0)}
        graphs = [
            lattice(_chain_cells(n, _round_a_square), moves, stay=stay, period=(n, 1), planar=False)
            for n in lengths
        ]
        super().__init__(graphs, n_symbols, straight_bias, vectors)


class Line(GraphWorld):
    """Transitive inference: an action is a signed jump along an ordered list."""

    def __init__(
        self,
        lengths: Sizes,
        max_jump: PositiveInt = 4,
        n_symbols: SymbolCount = 45,
        straight_bias: Bias = 1,
        vectors: str | None = None,
    ) -> None:
        check_size(2 * max_jump, MAX_ACTIONS, "actions")
        moves = {
            f"{way} {jump}": (sign * jump, 0)
            for jump in range(1, max_jump + 1)
            for way, sign in (("forward", 1), ("back", -1))
        }
        graphs = [lattice(_chain_cells(n, lambda i, _: (i, 0)), moves) for n in lengths]
        super().__init__(graphs, n_symbols, straight_bias, vectors)
