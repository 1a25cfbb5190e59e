"""Drawings of graphs."""

from collections.abc import Mapping, Sequence

import networkx as nx
import numpy as np
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.linalg import orthogonal_procrustes

from analysis.plots.figures import new_figure
from analysis.population.state_graphs import LabelledGraph
from analysis.spatial.rate_maps import Floats

MAX_DRAWN = 1_000  # nodes
MAX_LABELLED = 200


def layout(graph: LabelledGraph, like: Floats | None = None) -> Floats:
    """(node, xy) from the edges alone. `like` only turns and mirrors it, and may hold NaN."""
    links = nx.Graph(graph.edges[:, ::2].tolist())
    positions, left = np.full((len(graph.symbols), 2), np.nan), 0.0
    for part in map(sorted, nx.connected_components(links)):
        xy = _spread_out(links.subgraph(part), part)
        if like is not None and (known := np.isfinite(like[part, 0])).sum() > 2:
            wanted = like[part][known]
            xy = xy @ orthogonal_procrustes(xy[known], wanted - wanted.mean(axis=0))[0]
        positions[part] = xy + np.array([left - xy[:, 0].min(), 0])
        left = positions[part, 0].max() + 1.5
    return positions


def _spread_out(links: nx.Graph, nodes: list[int]) -> Floats:
    """Kamada and Kawai's springs, from classical scaling: a circle would often leave a fold."""
    steps = nx.floyd_warshall_numpy(links, nodes)
    centring = np.eye(len(nodes)) - 1 / len(nodes)
    values, vectors = np.linalg.eigh(-centring @ steps**2 @ centring / 2)
    first = np.zeros((len(nodes), 2))
    first[:, : len(values)] = (vectors * np.sqrt(values.clip(0)))[:, :-3:-1]
    first += np.random.default_rng(0).normal(0, 0.01, first.shape)
    found = nx.kamada_kawai_layout(
        links, pos=dict(zip(nodes, first, strict=True)), scale=steps.max() / 3
    )
    return np.array([found[node] for node in nodes])


def graphs(panels: Mapping[str, tuple[LabelledGraph, Floats]], names: Sequence[str]) -> Figure:
    """Side by side, each at its (node, xy) positions, with nodes coloured and named by symbol."""
    figure = new_figure(3.8 if len(panels) > 2 else 5)
    row = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, (graph, xy)) in zip(row, panels.items(), strict=True):
        used, size = graph.used, min(9000 / max(len(graph.used), 1), 200)
        axes.add_collection(
            LineCollection(list(xy[graph.edges[:, ::2]]), color="0.6", lw=0.7, zorder=0)
        )
        colours = colormaps["tab20"](
            (2 * graph.symbols[used] + (graph.symbols[used] // 10 + 1) % 2) % 20
        )
        axes.scatter(*xy[used].T, s=size, c=colours, edgecolors="white")
        for node in used if len(used) <= MAX_LABELLED else ():
            name = names[graph.symbols[node]][:6]
            axes.text(*xy[node], name, ha="center", va="center", size=6, parse_math=False)
        axes.set(title=title, aspect="equal", adjustable="datalim")
        axes.set_axis_off()
    return figure
