"""Trials and maps with frozen weights, for the platform of the last trial of training."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from einops import rearrange
from pydantic import PositiveFloat, PositiveInt

from analysis.plots.floor_figures import floors
from analysis.plots.line_figures import Lines, lines
from analysis.spatial.rate_maps import Floats
from classic.probes.navigation.training import AgentProbe, pool
from cogmaps.evaluation.metrics import Metric
from cogmaps.evaluation.probe import Findings, Panel
from cogmaps.evaluation.protocols import (
    Record,
)
from cogmaps.modeling.agents import Navigators, run_trial
from envs.water_maze import Swimmers, WaterMaze

N_BINS = 20  # of a map, along each side
PROBE_TRIAL = 0.5  # of the time limit


def last_platforms(model: Navigators, maze: WaterMaze) -> tuple[Swimmers, dict[str, int]]:
    """The animals, and the option that gives them those platforms."""
    animals, n_trials = maze.vector_env(), len(next(iter(model.scores.values())))
    assert isinstance(animals, Swimmers)
    options = {"trial": max(n_trials - 1, 0)}
    animals.reset(seed=0, options=options)
    return animals, options


def by_group(maze: WaterMaze, name: str, found: dict[str, Floats]) -> dict[str, dict[str, Floats]]:
    """`found` has the agents first."""
    parts = {key: np.split(values, len(maze.groups)) for key, values in found.items()}
    return {
        f"{name}/{group}": {key: own[k] for key, own in parts.items()}
        for k, group in enumerate(maze.groups)
    }


@dataclass
class SearchRecord(Record):
    maze: WaterMaze
    points: Floats  # (point, xy) the centres of the maps' bins
    edges: Floats  # (xy, edge) of those bins
    groups: dict[str, dict[str, Floats]]  # by AGENT/GROUP: scores, maps and paths, agents first


class Search(AgentProbe[SearchRecord]):
    """`n_trials` start anywhere, and one more has no platform. `near` is a distance from it."""

    metrics = (
        Metric(
            "{agent}/{group}/near_directness",
            "ratio",
            "The straight distance over the length of the path, from starts near the platform. It "
            "is 0 if the platform is not found.",
        ),
        Metric(
            "{agent}/{group}/far_directness",
            "ratio",
            "The straight distance over the length of the path, from starts that are not near the "
            "platform. It is 0 if the platform is not found.",
            headline=True,
        ),
        Metric(
            "{agent}/{group}/alignment",
            "cosine",
            "How well the agent's preferred direction points at the platform, as a mean over the "
            "floor.",
        ),
        Metric(
            "{agent}/{group}/far_alignment",
            "cosine",
            "How well the agent's preferred direction points at the platform, over the floor that "
            "is not near it.",
        ),
        Metric(
            "{agent}/{group}/probe_time_near",
            "share of time",
            "Time spent near the platform's place in a probe trial, with the platform removed.",
        ),
        Metric(
            "{agent}/{group}/floor_near",
            "share of places",
            "The part of the floor that is near the platform, which an even search would give.",
        ),
    )

    def __init__(self, near: PositiveFloat = 0.4, n_trials: PositiveInt = 4) -> None:
        self.near, self.n_trials, self.protocol = near, n_trials, self._test

    def _test(
        self, model: Navigators, maze: WaterMaze, rng: np.random.Generator, _: torch.device
    ) -> SearchRecord:
        animals, last = last_platforms(model, maze)
        edges = np.linspace(maze.arena.low, maze.arena.high, N_BINS + 1).T
        points = np.stack(np.meshgrid(*(edges[:, 1:] + edges[:, :-1]) / 2), axis=-1).reshape(-1, 2)
        record = SearchRecord(maze, points, edges, {})
        seeds = rng.integers(2**63, size=self.n_trials + 1)  # so that all meet the same starts
        for name, agent in model.agents.items():
            animals.max_steps, (spare, *streams) = maze.max_steps, map(np.random.default_rng, seeds)
            trials = [
                run_trial(agent, animals, last | {"anywhere": True}, stream, learning=False).scores
                for stream in streams
            ]
            found = {score: np.column_stack([own[score] for own in trials]) for score in trials[0]}
            animals.max_steps = max(round(PROBE_TRIAL * maze.max_steps), 1)
            probe = run_trial(agent, animals, last | {"platform": False}, spare, learning=False)
            maps = {"values": agent.values(points), "directions": agent.directions(points, rng)}
            found |= {key: x for key, x in maps.items() if x is not None}
            found |= {
                "places": rearrange(probe.places, "t agent xy -> agent t xy"),
                "goal": animals.goal,
            }
            record.groups |= by_group(maze, name, found)
        return record

    def measure(self, record: SearchRecord) -> Findings:
        findings, maze = Findings({}, details={"record": record}), record.maze
        points = record.points
        is_open = maze.arena.is_open(points)
        for name, known in record.groups.items():
            goal = known["goal"][:, None]
            to_goal = goal - points[is_open]
            apart = np.linalg.norm(to_goal, axis=-1)
            ways = (
                np.nan_to_num(known["directions"][:, is_open])
                if "directions" in known
                else np.nan * to_goal
            )
            lengths = apart * np.linalg.norm(ways, axis=-1)
            cosines = (ways * to_goal).sum(axis=-1) / np.where(lengths == 0, 1, lengths)
            directness, is_near = (
                pd.Series(known["directness"].ravel()),
                known["start_distance"] < self.near,
            )
            scores = {
                "near_directness": directness[is_near.ravel()].mean(),
                "far_directness": directness[~is_near.ravel()].mean(),
                "alignment": cosines.mean(),
                "far_alignment": pd.Series(cosines[apart >= self.near]).mean(),
                "probe_time_near": (
                    np.linalg.norm(known["places"] - goal, axis=-1) < self.near
                ).mean(),
                "floor_near": (apart < self.near).mean(),
            }
            findings.metrics |= {f"{name}/{k}": value for k, value in scores.items()}
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        record: SearchRecord = own.details["record"]
        maze, points, edges = record.maze, record.points, record.edges
        is_open, rows, reach = maze.arena.is_open(points), [], {}

        def picture(values: Floats) -> Floats:
            return np.where(is_open, values, np.nan).reshape(N_BINS, N_BINS)

        for name, known in record.groups.items():
            goal = known["goal"][:1]
            image = picture(known["values"][0]) if "values" in known else None
            arrows = (
                (points[is_open], known["directions"][0, is_open])
                if "directions" in known
                else None
            )
            x, y = known["places"][(known["goal"] == goal).all(axis=1)].reshape(-1, 2).T
            occupancy = picture(np.histogram2d(x, y, list(edges))[0].T.ravel())
            rows.append(
                [
                    pool(maze, name, image=image, goals=goal),
                    pool(maze, "policy", arrows=arrows, goals=goal),
                    pool(maze, "probe trial", paths=known["places"][:1], goals=goal),
                    pool(maze, "its occupancy", image=occupancy, goals=goal),
                ]
            )
            bins = (known["start_distance"].ravel() // (self.near / 2) + 0.5) * self.near / 2
            reach[name] = pd.Series(known["directness"].ravel()).groupby(bins).mean()
        yield Panel(
            "search",
            "Value, policy and the probe trial",
            "The first agent of each group after training: its map of value, where it has one, and "
            "the way that it would go. Then its path with the platform removed, and the time spent "
            "in each place by all agents that had the same platform.",
            floors(rows),
            shows=tuple(name for name in own.metrics if "directness" not in name),
        )
        table = pd.DataFrame(reach).sort_index().rename_axis("distance from start to platform")
        yield Panel(
            "reach",
            "Directness against distance",
            "The straight line over the length of the path, from starts all over the floor. It is "
            f"0 if the platform was not found. Near is under {self.near:g}.",
            lines({"": Lines(table, "directness")}),
            shows=tuple(name for name in own.metrics if "directness" in name),
        )
