"""Full binary family trees, walked by ten kinship relations."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from envs.graph import Edge, Graph, Node, build_graph
from envs.world import Bias, GraphWorld, SymbolCount

Generations = Annotated[list[Annotated[int, Field(ge=2, le=12)]], Field(min_length=1)]

# People are numbered as in a heap: the root is 1, i's children are 2i and 2i + 1, and i's
# sibling is i XOR 1. Each relation has the first generation (root = 0) that can have one.
RELATIONS: dict[str, tuple[int, Callable[[int], int]]] = {
    "parent": (1, lambda i: i // 2),
    "grandparent": (2, lambda i: i // 4),
    "sibling": (1, lambda i: i ^ 1),
    "uncle": (2, lambda i: (i // 2) ^ 1),
    "child 1": (0, lambda i: 2 * i),
    "child 2": (0, lambda i: 2 * i + 1),
    "nephew 1": (1, lambda i: 2 * (i ^ 1)),
    "nephew 2": (1, lambda i: 2 * (i ^ 1) + 1),
    "cousin 1": (2, lambda i: 2 * ((i // 2) ^ 1)),
    "cousin 2": (2, lambda i: 2 * ((i // 2) ^ 1) + 1),
}


def _tree(generations: int, from_root: bool) -> Graph:
    nodes, edges = {}, []
    for i in range(1, 2**generations):
        depth = i.bit_length() - 1
        span = 2 ** (generations - 1 - depth)  # leaves below this person
        nodes[f"n{i}"] = Node(((i - 2**depth + 0.5) * span, -depth))
        edges += [
            Edge(f"n{i}", action, f"n{relative(i)}")
            for action, (first, relative) in RELATIONS.items()
            if depth >= first and relative(i) < 2**generations
        ]
    start = "n1" if from_root else None
    return build_graph(nodes, edges, actions=list(RELATIONS), start=start, planar=False, step=1.0)


class FamilyTree(GraphWorld):
    """A tree of k generations has 2^k - 1 nodes."""

    def __init__(
        self,
        generations: Generations,
        start: Literal["root", "random"] = "root",
        n_symbols: SymbolCount = 45,
        straight_bias: Bias = 1,
        vectors: str | None = None,
    ) -> None:
        graphs = [_tree(k, start == "root") for k in generations]
        super().__init__(graphs, n_symbols, straight_bias, vectors)
