"""The graph that a model has learned: how well it predicts, and whether it is the world's."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import regex
import torch
from pydantic import PositiveInt

from analysis.plots import graph_figures
from analysis.population.state_graphs import LabelledGraph, most_often, same_graph
from analysis.spatial.rate_maps import Floats, Ints
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.evaluation.protocols import (
    Conditions,
    Length,
)
from cscg.model import CSCG
from cscg.transitions import Edges
from envs.batch import Spec
from envs.io.sequences import Sequences
from envs.world import GraphWorld

SURVEY_LENGTH = 100  # of the walks on which states are matched with nodes


@dataclass
class Study:
    """A model's learned graph, and how it fares in the world."""

    world: GraphWorld | Sequences
    learned: LabelledGraph
    edges: Edges
    action_names: Sequence[str]
    bits: Floats  # of surprise at each held-out step
    states: Ints | None = None  # of sequences: the state at each row
    match: "Match | None" = None  # on a graph


class Match(NamedTuple):
    """The learned graph against the true one."""

    true: LabelledGraph
    node_of: Ints  # (state,) where it is decoded most often, or -1
    is_shortest: np.ndarray  # for each plan that was tried
    positions: Floats  # (node, xy) with the rooms side by side
    names: Sequence[str]  # of a room's nodes


class StateGraph(Probe[Conditions[Study]]):
    """States are matched with nodes by where they are decoded most often, on new walks."""

    writes = ("states.csv", "graph.graphml")
    world_kinds = ("graph", "sequences")
    model_class = CSCG
    metrics = (
        Metric(
            "bits_per_step",
            "bits",
            "The mean surprise at each symbol of a new walk or of held-out rows, given the past "
            "and the actions. Lower is better.",
            controls=("one_clone",),
            headline=True,
        ),
        Metric(
            "states_used",
            "states",
            "The hidden states that have an edge in the learned graph.",
            controls=("one_clone",),
            headline=True,
        ),
        Metric(
            "graph_recovered",
            "1 or 0",
            "Whether the learned graph is the world's own, with the same symbols and actions.",
            controls=("one_clone",),
            headline=True,
        ),
        Metric(
            "plan_optimality",
            "share of plans",
            "Plans between two nodes, made in the learned graph, that are a shortest path in the "
            "world.",
            controls=("one_clone",),
        ),
    )
    controls = (
        Control("one_clone", "A model with one state for each symbol, fitted to the same steps."),
    )

    def __init__(self, length: Length = 10_000, n_pairs: PositiveInt = 2_500) -> None:
        self.length, self.n_pairs, self.protocol = length, n_pairs, self._with_control

    def _with_control(
        self, model: CSCG, world: Any, rng: np.random.Generator, device: torch.device
    ) -> Conditions[Study]:
        seed = int(rng.integers(2**63))
        return Conditions(
            {
                name: _on_sequences(one, world)
                if isinstance(world, Sequences)
                else self._on_walks(one, world, seed)
                for name, one in (("model", model), ("one_clone", model.without_clones()))
            }
        )

    def _on_walks(self, model: CSCG, world: GraphWorld, seed: int) -> Study:
        rng, graph = np.random.default_rng(seed), world.largest
        true = true_graph(world, model)
        long_walks = world.walks_on(graph, world.n_rooms, self.length, rng)
        # From everywhere: one walk would miss the far end of a corridor.
        anywhere = replace(graph, starts=np.arange(graph.n_nodes))
        n_walks = world.n_rooms * max(2 * graph.n_nodes, SURVEY_LENGTH)
        walks = world.walks_on(anywhere, n_walks, SURVEY_LENGTH, rng)
        nodes = (
            walks.truth.nodes.numpy()
            + graph.n_nodes * (np.arange(n_walks) % world.n_rooms)[:, None]
        )
        states = model.decode(walks.inputs)
        state_of, distances = most_often(nodes, states, len(true.symbols)), true.distances()
        pairs = np.argwhere((distances > 0) & np.isfinite(distances))
        is_shortest = []
        for a, b in pairs[rng.choice(len(pairs), min(self.n_pairs, len(pairs)), replace=False)]:
            plan = model.plan(state_of[a], state_of[b]) if min(state_of[[a, b]]) >= 0 else None
            is_shortest.append(
                plan is not None
                and len(plan.actions) == distances[a, b]
                and true.leads(a, plan.actions, model.emits[plan.states[1:]].tolist(), b)
            )
        node_of = most_often(states, nodes, len(model.emits))
        match = Match(true, node_of, np.array(is_shortest), _positions(world), graph.names)
        return replace(_study(model, world, model.bits(long_walks.inputs)), match=match)

    def measure(self, record: Conditions[Study]) -> Findings:
        study, control = record.results["model"], record.results["one_clone"]
        findings = Findings(
            _scores(study), {f"one_clone/{k}": x for k, x in _scores(control).items()}
        )
        findings.details = {"learned": study, "one clone for each symbol": control}
        findings.files["graph.graphml"] = _graphml(study)
        if isinstance(world := study.world, Sequences):
            held_out = np.arange(len(world.table)) >= world.n_trained
            own = world.table.assign(state=study.states, held_out=held_out)
            findings.tables["states"] = own.reset_index(names="line")
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        studies: dict[str, Study] = own.details
        panels, world = {}, studies["learned"].world
        if match := studies["learned"].match:
            panels[f"true: {len(match.true.symbols)} nodes"] = match.true, match.positions
        for name, study in studies.items():
            graph, like = study.learned, None
            if 0 < len(graph.used) <= graph_figures.MAX_DRAWN:
                if match := study.match:
                    is_known = match.node_of[:, None] >= 0
                    like = np.where(is_known, match.positions[match.node_of], np.nan)
                title = f"{name}: {len(graph.used)} states"
                panels[title] = graph, graph_figures.layout(graph, like)
        if panels:
            yield Panel(
                "graph",
                "The learned graph",
                "Colours and letters are symbols. A learned graph is laid out from its own edges, "
                "then only turned to face the true one. Actions, directions and moves that stay "
                f"put are in graph.graphml. Over {graph_figures.MAX_DRAWN:,} states are not drawn.",
                graph_figures.graphs(panels, symbol_names(world.spec)),
                shows=(*own.metrics, *own.baselines),
            )


def _on_sequences(model: CSCG, world: Sequences) -> Study:
    """Held-out rows are predicted from the rows before them, and never learned from."""
    inputs = world.rows(slice(None)).inputs
    study = _study(model, world, model.bits(inputs)[0, world.n_trained :])
    return replace(study, states=model.decode(inputs)[0])


def _study(model: CSCG, world: GraphWorld | Sequences, bits: Floats) -> Study:
    learned = LabelledGraph(model.emits, np.column_stack(model.edges[:3]))
    actions = world.spec.actions if model.use_actions else ["any"]
    return Study(world, learned, model.edges, actions, bits)


def true_graph(world: GraphWorld, model: CSCG) -> LabelledGraph:
    """Every room of it. For a model that ignores actions, they are all one."""
    graph, symbols = world.largest, world.fixed_symbols
    assert symbols is not None  # the model learns one world
    edges = np.column_stack([graph.source, graph.action * model.use_actions, graph.target])
    rooms = [edges + k * graph.n_nodes * np.array([1, 0, 1]) for k in range(world.n_rooms)]
    return LabelledGraph(symbols.ravel(), np.unique(np.concatenate(rooms), axis=0))


def symbol_names(spec: Spec) -> list[str]:
    return [*spec.symbols, *(f"#{k}" for k in range(spec.n_symbols - len(spec.symbols)))]


def _positions(world: GraphWorld) -> Floats:
    xy = world.largest.positions
    shift = np.array([np.ptp(xy[:, 0]) + 2 * world.largest.step, 0])
    return np.concatenate([xy + k * shift for k in range(world.n_rooms)])


def _scores(study: Study) -> dict[str, float]:
    scores = {"bits_per_step": _mean(study.bits), "states_used": len(study.learned.used)}
    if match := study.match:
        scores["graph_recovered"] = int(same_graph(study.learned, match.true, match.node_of))
        scores["plan_optimality"] = _mean(match.is_shortest)
    return scores


def _mean(values: Floats | Ints) -> float:
    return float(values.mean()) if values.size else np.nan


def _graphml(study: Study) -> bytes:
    learned, edges, match, graph = study.learned, study.edges, study.match, nx.MultiDiGraph()
    # XML has no way to write a control character.
    symbols, actions = (
        [regex.sub(r"[\p{Cc}\uFFFE\uFFFF]", " ", name) for name in names]
        for names in (symbol_names(study.world.spec), study.action_names)
    )
    for state in learned.used.tolist():
        graph.add_node(state, symbol=symbols[learned.symbols[state]])
        if match and (node := match.node_of[state]) >= 0:
            graph.nodes[state]["node"] = match.names[node % len(match.names)]
    for k, (source, action, target, count, p) in enumerate(
        zip(*(x.tolist() for x in edges), strict=True)
    ):
        graph.add_edge(source, target, k, action=actions[action], count=count, probability=p)
    file = io.BytesIO()
    nx.write_graphml(graph, file)
    return file.getvalue()
