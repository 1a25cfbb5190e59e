"""Three uses of one set of eigenvectors: planning, sampling and path integration."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd
import torch
from pydantic import Field, PositiveInt

from analysis.behaviour.planning import best_of, steps_to
from analysis.plots.floor_figures import floors
from analysis.plots.line_figures import Lines, lines
from analysis.spatial.predictive import median_distance
from analysis.spatial.rate_maps import Floats, Ints
from classic.predictive.spectral import Spectral
from classic.probes.predictive.graphs import floor_of, goals_among, links_of
from classic.probes.predictive.replanning import Attempts, floor_after, pooled, starts_for, tried
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Names, Panel, Probe
from cogmaps.evaluation.protocols import (
    Conditions,
    WorldRecording,
)
from envs.graph import Graph
from envs.world import GraphWorld

LAGS = np.arange(1, 5)  # short, so that the world's own size does not yet limit the spread
LONG_JUMP = 8  # steps


class CodePlanning(Probe[Conditions[list[Attempts]]]):
    model_class = Spectral
    metrics = (
        Metric(
            "efficiency",
            "ratio",
            "The fewest steps to the goal over the steps taken, when moving to the neighbour "
            "whose code is nearest to the goal's. A failure scores 0.",
            controls=("random",),
            headline=True,
        ),
        Metric(
            "goals_reached",
            "share of trials",
            "Starts from which the agent reaches the goal.",
            controls=("random",),
        ),
        Metric(
            "in_range",
            "share of trials",
            "Starts at which the nearness to the goal is not zero.",
            controls=("random",),
        ),
    )
    controls = (Control("random", "A random walk, which takes the goal once it is a step away."),)

    def __init__(
        self, n_goals: PositiveInt = 20, n_starts: PositiveInt = 100, goal: str | None = None
    ) -> None:
        self.n_goals, self.n_starts, self.goal = n_goals, n_starts, goal
        self.protocol = self._seek

    def check(self, world: GraphWorld) -> None:
        goals_among(world.largest, self.goal)

    def _seek(
        self, model: Spectral, world: GraphWorld, rng: np.random.Generator, _: torch.device
    ) -> Conditions[list[Attempts]]:
        graph = world.largest
        goals = rng.choice(goals_among(graph, self.goal), self.n_goals)
        starts = [starts_for(graph, goal, self.n_starts, rng) for goal in goals]
        nearness = model.nearness(goals).T
        results = {
            name: [tried(graph, *problem, rng) for problem in zip(own, goals, starts, strict=True)]
            for name, own in (("", nearness), ("random/", 0 * nearness))
        }
        return Conditions(results)

    def measure(self, record: Conditions[list[Attempts]]) -> Findings:
        own, control = (
            {name + metric: value for metric, value in pooled(problems).items()}
            for name, problems in record.results.items()
        )
        return Findings(own, control, details=record.results)

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        titles = {"": "from the codes", "random/": "a random walk"}
        yield Panel(
            "code_planning",
            "Planning from two codes",
            "The weighted product of each node's code with the goal's, and paths that climb it. "
            "On a torus, a path is drawn across the floor where it wraps.",
            floors([[floor_after(own.details[k], title, False) for k, title in titles.items()]]),
            shows=(*own.metrics, *own.baselines),
        )


class Sampling(Probe[WorldRecording[GraphWorld]]):
    model_class = Spectral
    metrics = (
        Metric(
            "{regime}/spread_exponent",
            "exponent",
            "The power of the number of jumps by which the median distance grows, which is 0.5 "
            "for diffusion. The regime is diffusive or super_diffusive.",
            headline=True,
        ),
        Metric("{regime}/median_jump", "steps", "The median length of one jump along the graph."),
        Metric("{regime}/long_jumps", "share of jumps", "Jumps of eight steps or more."),
        Metric(
            "{regime}/nodes_met",
            "nodes",
            "The mean number of different nodes in a sampled sequence.",
        ),
    )

    def __init__(
        self,
        stability: Annotated[float, Field(gt=0, le=1)] = 0.5,
        n_walks: PositiveInt = 200,
        length: Annotated[int, Field(ge=10)] = 50,
    ) -> None:
        self.stability, self.n_walks, self.length = stability, n_walks, length
        self.protocol = self._sample

    def placeholders(self, model: Spectral, world: GraphWorld) -> Names:
        return {"regime": ("diffusive", "super_diffusive")}

    def _sample(
        self, model: Spectral, world: GraphWorld, rng: np.random.Generator, _: torch.device
    ) -> WorldRecording[GraphWorld]:
        recording = WorldRecording(world=world)
        for name, stability in (("diffusive", 1.0), ("super_diffusive", self.stability)):
            bounds = model.propagator(stability).cumsum(axis=1)[:, :-1]
            nodes = [rng.choice(world.largest.starts, self.n_walks)]
            for chance in rng.random((self.length, self.n_walks, 1)):
                nodes.append((bounds[nodes[-1]] <= chance).sum(axis=1))
            recording.behaviour[name] = np.column_stack(nodes)
        return recording

    def measure(self, recording: WorldRecording[GraphWorld]) -> Findings:
        graph, findings = recording.world.largest, Findings({})
        links, spread, tails = links_of(graph), {}, {}
        apart = steps_to(links + links.T, np.arange(graph.n_nodes))
        for name, nodes in recording.behaviour.items():
            gaps = [apart[nodes[:, :-lag], nodes[:, lag:]] for lag in LAGS]
            spread[name] = np.array([median_distance(gap) for gap in gaps])
            tails[name] = pd.Series(gaps[0].ravel()).value_counts(normalize=True)
            growth = np.nan  # where most jumps go nowhere, the median says nothing
            if spread[name].min() > 0.5:
                growth = np.polyfit(np.log(LAGS), np.log(spread[name]), 1)[0]
            findings.metrics |= {
                f"{name}/spread_exponent": growth,
                f"{name}/median_jump": spread[name][0],
                f"{name}/long_jumps": (gaps[0] >= LONG_JUMP).mean(),
                f"{name}/nodes_met": pd.DataFrame(nodes).nunique(axis=1).mean(),
            }
        jumps = pd.DataFrame(tails).sort_index().rename_axis("length of a jump")
        growths = pd.DataFrame(spread, pd.Index(LAGS, name="jumps"))
        findings.details = {
            "tails": Lines(jumps, "share", y_scale="log"),
            "spread": Lines(growths, "median distance"),
        }
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        yield Panel(
            "sampling",
            "Sampling with a reweighted spectrum",
            "Distances are in steps along the graph. Diffusion spreads as the square root of the "
            "number of jumps.",
            lines(own.details),
            shows=tuple(own.metrics),
        )


class Beliefs(NamedTuple):
    ends: Floats  # (walk, node) after the last action
    loops: Floats  # (loop, node) on the last return to the start


@dataclass
class Integrated(Conditions[Beliefs]):
    graph: Graph
    nodes: Ints  # (walk, time)
    homes: Ints  # (loop,) its start


class Loops(Probe[Integrated]):
    """The model hears a walk's first node and its actions. A loop is a walk that ends where it
    began; `loop_error` is then the largest difference from certainty of being there."""

    model_class = Spectral
    metrics = (
        Metric(
            "n_loops",
            "walks",
            "The walks that came back to their start, on which loop_error is measured.",
        ),
        Metric(
            "end_found",
            "share correct",
            "Walks whose last node the model finds from the first node and the actions alone.",
            controls=("real_waves",),
            headline=True,
        ),
        Metric(
            "loop_error",
            "probability",
            "On coming back to the start, the largest difference between the model's belief and "
            "certainty of being there.",
            controls=("real_waves",),
        ),
    )
    controls = (
        Control(
            "real_waves",
            "The same waves with no imaginary part, which cannot tell a move from its opposite.",
        ),
    )

    def __init__(self, n_walks: PositiveInt = 300, length: PositiveInt = 200) -> None:
        self.n_walks, self.length, self.protocol = n_walks, length, self._integrate

    def _integrate(
        self, model: Spectral, world: GraphWorld, rng: np.random.Generator, _: torch.device
    ) -> Integrated:
        walks = world.sample(self.n_walks, 1 + self.length, rng)
        nodes, actions = walks.truth.nodes.numpy(), walks.inputs.actions.numpy()[:, 1:]
        last_returns = self.length - (nodes == nodes[:, :1])[:, ::-1].argmax(axis=1)
        results = {}
        for name, directed in (("", True), ("real_waves/", False)):
            ends = model.integrate(nodes[:, 0], actions, directed)
            loops = [
                model.integrate(nodes[k, :1], actions[k, None, :n], directed)[0]
                for k, n in enumerate(last_returns)
                if n
            ]
            results[name] = Beliefs(ends, np.reshape(loops, (-1, ends.shape[1])))
        return Integrated(results, world.largest, nodes, nodes[last_returns > 0, 0])

    def measure(self, record: Integrated) -> Findings:
        graph, nodes, homes = record.graph, record.nodes, record.homes
        findings, rng = Findings({"n_loops": len(homes)}), np.random.default_rng(record.seed)
        for name, (ends, loops) in record.results.items():
            errors = abs(loops - (np.arange(graph.n_nodes) == homes[:, None]))
            (findings.baselines if name else findings.metrics).update(
                {
                    f"{name}end_found": (best_of(ends, rng) == nodes[:, -1]).mean(),
                    f"{name}loop_error": errors.max() if len(homes) else np.nan,
                }
            )
            title = name.rstrip("/") or "plane waves"
            findings.details[title] = floor_of(graph, title, ends[0], goals=nodes[0, -1:])
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        yield Panel(
            "loops",
            "Path integration by phases",
            f"Where the model takes itself to be after {self.length} actions. The star is right. "
            "Real waves cannot tell a move from its opposite.",
            floors([list(own.details.values())]),
            shows=(*own.metrics, *own.baselines),
        )
