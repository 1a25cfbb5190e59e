"""What the agents did on each trial of training."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from analysis.plots.floor_figures import Floor, floors
from analysis.plots.line_figures import Lines, lines
from analysis.spatial.rate_maps import Floats
from analysis.stats.intervals import mean_interval
from cogmaps.evaluation.metrics import Metric
from cogmaps.evaluation.probe import Findings, Names, Panel, Probe
from cogmaps.evaluation.protocols import (
    Record,
)
from cogmaps.modeling.agents import Navigators
from envs.navigation.closed_loop import ClosedLoop
from envs.water_maze import Swimmers, WaterMaze

R = TypeVar("R", bound=Record)
W = TypeVar("W", bound=ClosedLoop)
N_PATHS = 2  # drawn for each trial


class AgentProbe(Probe[R]):
    world_kinds: ClassVar[tuple[str, ...]] = ("water_maze",)
    model_class = Navigators
    has_untrained_control = False  # the first trial is untrained, and the other agents are controls

    def placeholders(self, model: Navigators, world: ClosedLoop) -> Names:
        return {"agent": model.agents, "group": world.groups}


class GroupLog(NamedTuple):
    scores: dict[str, Floats]  # each is (trial, agent)
    agents: slice  # the group's rows among all the agents
    paths: list[list[Floats]]  # for each trial, the (step, xy) paths of its first agents


@dataclass
class TrialLogs(Record, Generic[W]):
    world: W
    logs: dict[str, GroupLog]  # by AGENT/GROUP


def read_trial_logs(model: Navigators, world: W, *_: object) -> TrialLogs[W]:
    logs = {}
    for name, trials in model.scores.items():
        for k, group in enumerate(world.groups):
            rows = slice(k * world.group_size, (k + 1) * world.group_size)
            scores = {
                score: np.array([trial[score][rows] for trial in trials])
                for score in (trials[0] if trials else ())
            }
            paths = [trial[k] for trial in model.paths[name]]
            logs[f"{name}/{group}"] = GroupLog(scores, rows, paths)
    return TrialLogs(world, logs)


def curves(scores: dict[str, Floats], what: str) -> Lines:
    """Each (trial, agent) score's mean, with its 95% interval."""
    found = {name: mean_interval(values.T) for name, values in scores.items()}
    means = pd.DataFrame({name: own.mean for name, own in found.items()})
    errors = pd.DataFrame({name: own.high - own.mean for name, own in found.items()})
    means.index = errors.index = pd.Index(means.index + 1, name="trial")
    return Lines(means, what, errors=errors)


def table_of(logs: dict[str, GroupLog]) -> pd.DataFrame:
    """A row for each agent and trial."""
    parts = []
    for name, own in logs.items():
        trial, agent = np.indices(next(iter(own.scores.values())).shape).reshape(2, -1)
        scores = {score: values.ravel() for score, values in own.scores.items()}
        condition, _, group = name.partition("/")
        labels = {"condition": condition, "group": group, "agent": agent, "trial": trial + 1}
        parts.append(pd.DataFrame(labels | scores))
    return pd.concat(parts)


def pool(maze: WaterMaze, title: str, **shown: Any) -> Floor:
    return Floor(maze.arena.low, maze.arena.high, maze.arena.segments, title, **shown)


class Latencies(AgentProbe[TrialLogs[WaterMaze]]):
    """Late trials are the last quarter. A trial after one visit is the second at its platform, for
    the later half of the platforms."""

    writes = ("trials.csv",)
    metrics = (
        Metric(
            "{agent}/{group}/first_latency",
            "seconds",
            "The mean time to reach the platform on the first trial. A failure counts as the time "
            "limit.",
        ),
        Metric(
            "{agent}/{group}/late_latency",
            "seconds",
            "The mean time to reach the platform over the last quarter of the trials.",
            headline=True,
        ),
        Metric(
            "{agent}/{group}/latency_ratio",
            "ratio",
            "The late latency over the first. Learning brings it below 1.",
        ),
        Metric(
            "{agent}/{group}/late_directness",
            "ratio",
            "The straight distance over the length of the path, in the last quarter of the "
            "trials. It is 0 if the platform is not found.",
        ),
        Metric(
            "{agent}/{group}/one_visit_latency",
            "seconds",
            "The latency on the second trial with a platform, over the later half of the "
            "platform's places.",
        ),
        Metric(
            "{agent}/{group}/one_visit_directness",
            "ratio",
            "The straight distance over the length of the path on the second trial with a "
            "platform, over the later half of the platform's places.",
        ),
    )

    def __init__(self) -> None:
        self.protocol = read_trial_logs

    def measure(self, record: TrialLogs[WaterMaze]) -> Findings:
        findings, maze = Findings({}, details={"record": record}), record.world
        for name, own in record.logs.items():
            latency, directness = (
                own.scores.get(k, np.empty((0, 1))) for k in ("latency", "directness")
            )
            trials = pd.DataFrame(
                {"latency": latency.mean(axis=1), "directness": directness.mean(axis=1)}
            )
            stay = maze.stays[name.partition("/")[2]] or len(trials) + 2
            seconds = np.arange(1, len(trials), stay)[: len(trials) * (stay > 1)]
            first, late = trials[:1].mean(), trials[3 * len(trials) // 4 :].mean()
            second = trials.iloc[seconds[len(seconds) // 2 :]].mean()
            scores = {
                "first_latency": first["latency"],
                "late_latency": late["latency"],
                "latency_ratio": late["latency"] / first["latency"],
                "late_directness": late["directness"],
                "one_visit_latency": second["latency"],
                "one_visit_directness": second["directness"],
            }
            findings.metrics |= {f"{name}/{k}": value for k, value in scores.items()}
        if len(trials):
            findings.tables["trials"] = table_of(record.logs)
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        record: TrialLogs[WaterMaze] = own.details["record"]
        maze, conditions = record.world, record.logs
        latencies: dict[str, dict[str, Floats]] = {}
        for name, log in conditions.items():
            condition, _, group = name.partition("/")
            latencies.setdefault(group, {})[condition] = log.scores["latency"]
        yield Panel(
            "latency",
            "Latency",
            "Time to the platform in each group, with a 95% interval over agents. A trial that ran "
            "out of time counts as the limit.",
            lines({group: curves(each, "latency (s)") for group, each in latencies.items()}),
            shows=tuple(own.metrics),
        )
        animals, rows = maze.vector_env(), []
        assert isinstance(animals, Swimmers)
        for name, log in conditions.items():
            agents, paths, row = log.agents, log.paths, []
            for trial in sorted({0, 1, len(paths) // 2, len(paths) - 1} & set(range(len(paths)))):
                animals.reset(seed=0, options={"trial": trial})
                shown = {"paths": paths[trial][:N_PATHS], "goals": animals.goal[agents][:N_PATHS]}
                row.append(pool(maze, f"{name}, trial {trial + 1}", **shown))
            rows.append(row)
        yield Panel(
            "paths",
            "Paths",
            f"The first {N_PATHS} agents of each group, from the dot to the star.",
            floors(rows),
        )


class Choices(AgentProbe[TrialLogs[ClosedLoop]]):
    """Late is the last trial."""

    writes = ("trials.csv",)
    world_kinds = ("plus_maze",)
    metrics = (
        Metric(
            "{agent}/early_correct",
            "share of agents",
            "Agents that enter the rewarded arm on trial early_trial.",
        ),
        Metric(
            "{agent}/late_correct",
            "share of agents",
            "Agents that enter the rewarded arm on the last trial.",
        ),
        Metric(
            "{agent}/early_place",
            "share of agents",
            "Agents that go to the rewarded place when started from the opposite arm, after trial "
            "early_trial.",
            headline=True,
        ),
        Metric(
            "{agent}/late_place",
            "share of agents",
            "Agents that go to the rewarded place from the opposite arm, after the last trial.",
        ),
        Metric(
            "{agent}/early_response",
            "share of agents",
            "Agents that make the rewarded turn when started from the opposite arm, after trial "
            "early_trial.",
        ),
        Metric(
            "{agent}/late_response",
            "share of agents",
            "Agents that make the rewarded turn from the opposite arm, after the last trial.",
            headline=True,
        ),
    )

    def __init__(self, early_trial: PositiveInt = 8) -> None:
        self.early_trial, self.protocol = early_trial, read_trial_logs

    def measure(self, record: TrialLogs[ClosedLoop]) -> Findings:
        findings = Findings({})
        for name, own in record.logs.items():
            condition = name.partition("/")[0]
            for score, key in (
                ("correct", "west"),
                ("place", "probe_west"),
                ("response", "probe_east"),
            ):
                values = own.scores.get(key, np.empty((0, 1)))
                shares = pd.Series(values.mean(axis=1))
                findings.metrics[f"{condition}/early_{score}"] = shares.get(
                    self.early_trial - 1, np.nan
                )
                findings.metrics[f"{condition}/late_{score}"] = shares[-1:].mean()
                findings.details.setdefault(score, {})[condition] = values
        if len(shares):
            findings.tables["trials"] = table_of(record.logs)
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        panels = {
            "training": curves(own.details["correct"], "share that find the food"),
            "probe from the opposite arm": curves(
                own.details["place"], "share that choose the place"
            ),
        }
        yield Panel(
            "choices",
            "Place or response",
            "A probe with no food and no learning follows every trial. An agent that does not go "
            f"to the same place makes the same turn. Early is trial {self.early_trial}. Bands are "
            "95% intervals over agents.",
            lines(panels),
            shows=tuple(own.metrics),
        )
