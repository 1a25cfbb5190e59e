"""Is a trained model's activity a state space on which an SR can plan (Whittington et al. 2022)?"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from einops import rearrange
from pydantic import PositiveInt
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from analysis.behaviour.planning import PATIENCE, best_of, efficiency, steps_to
from analysis.plots.floor_figures import floors
from analysis.spatial.rate_maps import Floats, Ints
from classic.predictive.chains import (
    ClosedForm,
    Discount,
    count_steps,
    over_actions,
    transitions,
)
from classic.probes.predictive.graphs import floor_of, goals_among, links_of
from cogmaps.errors import UserError, suggest
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.evaluation.protocols import (
    Length,
    Record,
    passes,
)
from cogmaps.modeling import Output, State, WalkModel
from envs.batch import Inputs
from envs.graph import Graph
from envs.world import GraphWorld

Reader = Callable[[Output, Ints], Ints]  # from the model's output and the symbols, each one's state
MAX_NODES = 400
N_PATHS = 3  # drawn


class Sought(NamedTuple):
    efficiency: Floats  # of each trial
    paths: Ints  # (agent, time) to the first goals
    goals: Ints  # (agent,) those goals
    values: Floats  # (node,) for the first of them


@dataclass
class Searches(Record):
    graph: Graph
    results: dict[str, Sought]  # by the prefix of their metrics


class LearnedStates(Probe[Searches]):
    """The model takes one random walk, and its states are clusters of `layer`'s activity. An SR is
    solved from the steps between them. The walk then goes on to one goal after another, by the
    action that leads to the best states. A goal is known only by the states that it evoked."""

    metrics = (
        Metric(
            "sr_efficiency",
            "ratio",
            "The fewest steps to a goal over the steps taken, when planning with a successor "
            "representation over clusters of the model's activity. A failure scores 0.",
            controls=("observations", "random"),
            headline=True,
        ),
        Metric(
            "sr_goals_reached",
            "share of trials",
            "Goals that are reached before the agent gives up, when planning over clusters of the "
            "model's activity.",
            controls=("observations", "random"),
        ),
    )
    controls = (
        Control("observations", "The same planning with the observed symbols as its states."),
        Control("random", "An agent that chooses its actions at random."),
    )

    def __init__(
        self,
        layer: str | None = None,
        length: Length = 5_000,
        states_per_node: PositiveInt = 2,
        discount: Discount = 0.8,
        n_agents: PositiveInt = 20,
        n_goals: PositiveInt = 5,
        goal: str | None = None,
    ) -> None:
        self.layer, self.length, self.states_per_node = layer, length, states_per_node
        self.discount, self.n_agents, self.n_goals, self.goal = discount, n_agents, n_goals, goal
        self.protocol = self._explore_then_seek

    def check(self, world: GraphWorld) -> None:
        if world.largest.n_nodes > MAX_NODES:
            raise UserError(f"the probe learned_states takes worlds of up to {MAX_NODES} nodes")
        goals_among(world.largest, self.goal)

    @torch.no_grad()
    def _explore_then_seek(
        self, model: WalkModel, world: GraphWorld, rng: np.random.Generator, device: torch.device
    ) -> Searches:
        graph = world.largest
        walk = world.walks_on(graph, 1, self.length, rng)
        nodes, (symbols, actions) = walk.truth.nodes.numpy(), (x.numpy() for x in walk.inputs[:2])
        chunks = []
        for _, _, output in passes(model, walk, device):
            layer = self.layer or ("g" if "g" in output.layers else next(iter(output.layers)))
            if layer not in output.layers:
                raise UserError(f"the model has no layer {layer}. {suggest(layer, output.layers)}")
            chunks.append(_codes(output, layer))
        codes = np.concatenate(chunks)
        distinct = len(np.unique(codes.round(1), axis=0))
        n_states = min(self.states_per_node * graph.n_nodes, distinct)
        clusters = KMeans(n_states, n_init=1, random_state=int(rng.integers(2**31))).fit(codes)

        looks = np.full(graph.n_nodes, symbols[0, 0])  # a node that was never seen has no way in
        looks[nodes[0]] = symbols[0]
        known = _Explored(graph, world.spec.actions, nodes, actions, looks, output.state)
        seen = np.intersect1d(goals_among(graph, self.goal), nodes)
        if not len(seen):
            raise UserError("the exploration met no goal. Raise probe.learned_states.length")
        goals = rng.choice(seen, (self.n_goals if self.goal is None else 1, self.n_agents))
        readers: dict[str, tuple[Ints, Reader]] = {
            "": (clusters.labels_[None], lambda out, _: clusters.predict(_codes(out, layer))),
            "observations/": (symbols, lambda _, shown: shown),
            "random/": (0 * symbols, lambda _, shown: 0 * shown),
        }
        results = {
            name: known.seek(model, states, read, goals, self.discount, rng, device)
            for name, (states, read) in readers.items()
        }
        return Searches(graph, results)

    def measure(self, record: Searches) -> Findings:
        findings, graph = Findings({}), record.graph
        for name, (scores, paths, goals, values) in record.results.items():
            (findings.baselines if name else findings.metrics).update(
                {
                    f"{name}sr_efficiency": scores.mean() if len(scores) else np.nan,
                    f"{name}sr_goals_reached": (scores > 0).mean() if len(scores) else np.nan,
                }
            )
            title = name.rstrip("/") or "learned states"
            shown = np.log(np.where(values > 0, values, np.nan))
            findings.details[title] = floor_of(
                graph, title, shown, paths[:N_PATHS], goals[:N_PATHS]
            )
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        yield Panel(
            "learned_states",
            "An SR over learned states",
            "Three agents' paths from the end of the exploration to their first goals, over the "
            "logarithm of the first agent's mean value at each node.",
            floors([list(own.details.values())]),
            shows=(*own.metrics, *own.baselines),
        )


def _codes(output: Output, layer: str) -> Floats:
    activity = rearrange(output.layers[layer], "walk time unit -> (walk time) unit")
    return np.asarray(normalize(activity.double().cpu().numpy()))


class _Explored:
    """A world after one (1, time) walk in it, and the model's state at the end of that."""

    def __init__(
        self,
        graph: Graph,
        action_names: tuple[str, ...],
        nodes: Ints,
        actions: Ints,
        looks: Ints,
        state: State,
    ) -> None:
        self.graph, self.nodes, self.actions, self.looks = graph, nodes, actions, looks
        self.state, self.n_actions = state, len(action_names)
        action = np.array([action_names.index(name) for name in graph.actions])[graph.action]
        is_known = np.isin(graph.target, nodes)
        self.ways = np.zeros((graph.n_nodes, self.n_actions, graph.n_nodes), np.float32)
        np.add.at(self.ways, (graph.source, action, graph.target), graph.probability * is_known)

    def seek(
        self,
        model: WalkModel,
        states: Ints,
        read: Reader,
        goals: Ints,
        discount: float,
        rng: np.random.Generator,
        device: torch.device,
    ) -> Sought:
        """Each agent is a copy of the model, and takes its column of `goals` in turn."""
        n_states, (n_goals, n_agents) = states.max() + 1, goals.shape
        by_action = count_steps(states, n_states, self.actions, self.n_actions)
        pairs = np.ones(states.size), (states[0], self.nodes[0])
        at = transitions(sparse.csr_array(pairs, shape=(n_states, self.graph.n_nodes))).toarray()
        values = ClosedForm(transitions(over_actions(by_action)), discount).values(at)
        worth = rearrange(transitions(by_action) @ values, "(a s) goal -> goal s a", s=n_states)
        if n_states == 1:
            worth = np.zeros_like(worth)  # or rounding would favour one action

        fewest = steps_to(links_of(self.graph), np.arange(self.graph.n_nodes))
        limit = int(PATIENCE * fewest[np.isfinite(fewest)].max())
        here, now = np.full(n_agents, self.nodes[0, -1]), np.full(n_agents, states[0, -1])
        carried = {k: x.repeat_interleave(n_agents, dim=0) for k, x in self.state.items()}
        legs = [[[node]] for node in here]  # for each agent and goal, its nodes so far
        while any(len(own) <= n_goals for own in legs):
            goal = goals[np.minimum(list(map(len, legs)), n_goals) - 1, np.arange(n_agents)]
            options = np.where(self.ways[here].any(axis=-1), worth[goal, now], -np.inf)
            action = best_of(options, rng)
            bounds = self.ways[here, action].cumsum(axis=1)
            here = (bounds[:, :-1] <= rng.random((n_agents, 1)) * bounds[:, -1:]).sum(axis=1)
            shown, taken = (
                torch.from_numpy(x[:, None]).to(device) for x in (self.looks[here], action)
            )
            goes_on = torch.zeros(n_agents, dtype=torch.bool, device=device)
            output = model(Inputs(shown, taken, goes_on), carried)
            now, carried = read(output, self.looks[here]), output.state
            for own, node, wanted in zip(legs, here, goal, strict=True):
                own[-1].append(node)
                if node == wanted or len(own[-1]) > limit:
                    own.append([node])

        every = [leg for own in legs for leg in own[:n_goals]]
        paths = np.array([np.pad(leg, (0, 1 + limit - len(leg)), "edge") for leg in every])
        wanted = goals.T.ravel()
        scores = efficiency(paths, wanted, fewest[wanted, paths[:, 0]])[wanted != paths[:, 0]]
        sums = np.bincount(self.nodes[0], values[states[0], wanted[0]], self.graph.n_nodes)
        visits = np.bincount(self.nodes[0], minlength=self.graph.n_nodes)
        return Sought(scores, paths[::n_goals], goals[0], sums / np.maximum(visits, 1))
