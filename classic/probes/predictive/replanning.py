"""Can the map be used at once when the goal moves, or when a barrier appears?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from pydantic import PositiveInt

from analysis.behaviour.planning import climb, efficiency, steps_to
from analysis.plots.floor_figures import Floor, floors
from analysis.spatial.rate_maps import Floats, Ints
from classic.predictive.default import DefaultRepresentation
from classic.probes.predictive.graphs import floor_of, goals_among, links_of
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Names, Panel, Probe
from cogmaps.evaluation.protocols import (
    Conditions,
)
from envs.graph import Graph
from envs.world import GraphWorld

N_PATHS = 4  # drawn


class Attempts(NamedTuple):
    """One problem, tried from each of several starts."""

    efficiency: Floats  # (start,)
    in_range: np.ndarray  # (start,) whether the goal has any value there
    paths: Ints  # (start, time) the first few
    values: Floats  # (node,)
    graph: Graph
    goal: int
    closed: Ints | None  # (link, 2) a barrier


@dataclass
class Replanned(Conditions[list[Attempts]]):
    ranks: list[int]  # of the change to the map, for each barrier


def tried(
    graph: Graph,
    values: Floats,
    goal: int,
    starts: Ints,
    rng: np.random.Generator,
    closed: Ints | None = None,
) -> Attempts:
    """An agent climbs `values` from each start."""
    links = links_of(graph, closed)
    paths = climb(links, values, starts, goal, rng)
    score = efficiency(paths, goal, steps_to(links, goal)[starts])
    return Attempts(score, values[starts] != 0, paths[:N_PATHS], values, graph, goal, closed)


def starts_for(graph: Graph, goal: int, n: int, rng: np.random.Generator) -> Ints:
    fewest = steps_to(links_of(graph), goal)
    return rng.permutation(np.flatnonzero(np.isfinite(fewest) & (fewest > 0)))[:n]


def pooled(problems: list[Attempts]) -> dict[str, float]:
    scores = pd.Series([x for own in problems for x in own.efficiency])
    return {
        "efficiency": scores.mean(),
        "goals_reached": (scores > 0).mean(),
        "in_range": pd.Series([x for own in problems for x in own.in_range]).mean(),
    }


def floor_after(problems: list[Attempts], title: str, log: bool = True) -> Floor:
    """Of the first problem."""
    first = problems[0]
    shown = np.log(np.where(first.values > 0, first.values, np.nan)) if log else first.values
    return floor_of(first.graph, title, shown, first.paths, [first.goal], first.closed)


def barrier(graph: Graph, start: int, goal: int, size: int, rng: np.random.Generator) -> Ints:
    """(link, 2). Again and again, the link of a shortest way that is nearest to its first midpoint
    is closed, unless that would cut any node off from the goal."""
    closed, before = np.empty((0, 2), int), steps_to(links_of(graph), goal)
    away = None
    for _ in range(size):
        links = links_of(graph, closed)
        way = climb(links, -steps_to(links, goal), np.array([start]), goal, rng)[0]
        if away is None:
            away = steps_to(links + links.T, way[len(way) // 2])
        for k in np.argsort(away[way[:-1]] + away[way[1:]], kind="stable")[:size]:
            more = np.vstack([closed, way[k : k + 2]])
            if (np.isinf(steps_to(links_of(graph, more), goal)) == np.isinf(before)).all():
                closed = more
                break
    return closed


class Replanning(Probe[Replanned]):
    """Each problem has an old goal, which is `goal` if that is named. Then the goal moves; or it
    stays, and a barrier appears on the way to it from the furthest node. Only the starts that the
    barrier takes further from the goal count there."""

    model_class = DefaultRepresentation
    metrics = (
        Metric(
            "update_rank",
            "rows",
            "The mean rank of the change to the map that a barrier calls for.",
        ),
        Metric(
            "{task}/efficiency",
            "ratio",
            "The fewest steps to the goal over the steps taken, with 0 for a failure. The task is "
            "old_goal, new_goal, or barrier (the old goal behind a new barrier).",
            controls=("habit", "exact_habit", "stale"),
            headline=True,
        ),
        Metric(
            "{task}/goals_reached",
            "share of trials",
            "Starts from which the agent reaches the goal.",
            controls=("habit", "exact_habit", "stale"),
        ),
        Metric(
            "{task}/in_range",
            "share of trials",
            "Starts at which the goal's value is not zero, so that there is a slope to climb.",
            controls=("habit", "exact_habit", "stale"),
        ),
    )
    controls = (
        Control("habit", "A successor representation learned on the way to the old goal."),
        Control(
            "exact_habit", "That habit's successor representation in closed form, for the new goal."
        ),
        Control("stale", "The model's own map, not updated for the barrier."),
    )

    def __init__(
        self,
        n_problems: PositiveInt = 20,
        n_starts: PositiveInt = 100,
        barrier_size: PositiveInt = 8,
        goal: str | None = None,
    ) -> None:
        self.n_problems, self.n_starts, self.barrier_size = n_problems, n_starts, barrier_size
        self.goal, self.protocol = goal, self._change_the_task

    def placeholders(self, model: DefaultRepresentation, world: GraphWorld) -> Names:
        return {"task": ("old_goal", "new_goal", "barrier")}

    def check(self, world: GraphWorld) -> None:
        goals_among(world.largest, self.goal)

    def _change_the_task(
        self,
        model: DefaultRepresentation,
        world: GraphWorld,
        rng: np.random.Generator,
        _: torch.device,
    ) -> Replanned:
        graph, record = world.largest, Replanned({}, [])
        anywhere, old_goals = goals_among(graph, None), goals_among(graph, self.goal)

        def note(name: str, attempts: Attempts) -> None:
            record.results.setdefault(name, []).append(attempts)

        for old in rng.choice(old_goals, self.n_problems):
            new = rng.choice(anywhere[anywhere != old] if len(anywhere) > 1 else anywhere)
            habits = model.habit(old, np.array([old, new]), rng).T
            for change, goal, habit in zip(
                ("old_goal", "new_goal"), (old, new), habits, strict=True
            ):
                starts = starts_for(graph, goal, self.n_starts, rng)
                note(change, tried(graph, model.plan(goal).values, goal, starts, rng))
                note(f"habit/{change}", tried(graph, habit, goal, starts, rng))
            exact = model.habit(old, np.array([new]), None)[:, 0]
            note("exact_habit/new_goal", tried(graph, exact, new, starts, rng))

            before = steps_to(links_of(graph), old)
            furthest = int(np.where(np.isfinite(before), before, 0).argmax())
            closed = barrier(graph, furthest, old, self.barrier_size, rng)
            hindered = np.flatnonzero(steps_to(links_of(graph, closed), old) > before)
            if len(starts := rng.permutation(hindered)[: self.n_starts]):
                updated = model.plan(old, closed)
                record.ranks.append(updated.rank)
                maps = {"": updated.values, "habit/": habits[0], "stale/": model.plan(old).values}
                for name, values in maps.items():
                    note(f"{name}barrier", tried(graph, values, old, starts, rng, closed))
        return record

    def measure(self, record: Replanned) -> Findings:
        findings = Findings({"update_rank": pd.Series(record.ranks, dtype=float).mean()})
        # In a tree, no link can be closed.
        for name in dict.fromkeys(["barrier", "habit/barrier", "stale/barrier", *record.results]):
            scores = {f"{name}/{k}": x for k, x in pooled(record.results.get(name, [])).items()}
            (findings.baselines if "/" in name else findings.metrics).update(scores)
        findings.details = record.results
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        changes = [name for name in own.details if "/" not in name]
        rows = [
            [floor_after(own.details[prefix + change], f"{title}: {change}") for change in changes]
            for prefix, title in (("", "DR"), ("habit/", "habit"))
        ]
        yield Panel(
            "replanning",
            "Replanning",
            "The first problem: the logarithm of each map of value, blank where that is zero, and "
            "paths that climb it to the star. The habit is an SR learned on the way to the old "
            "goal. Neither has any experience of the change.",
            floors(rows),
            shows=(*own.metrics, *own.baselines),
        )
