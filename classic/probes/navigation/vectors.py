"""How right is a decoded vector far beyond the largest grid, and does it cut across new ground?"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
import torch
from pydantic import PositiveFloat, PositiveInt

from analysis.plots.line_figures import Lines, lines
from analysis.spatial.rate_maps import Floats
from classic.navigation.grid_vectors import GridNavigator
from classic.probes.navigation.frozen import last_platforms
from classic.probes.navigation.training import AgentProbe
from cogmaps.errors import UserError
from cogmaps.evaluation.metrics import Metric
from cogmaps.evaluation.probe import Findings, Panel
from cogmaps.evaluation.protocols import (
    Record,
)
from cogmaps.modeling.agents import Navigators
from envs.water_maze import WaterMaze

WITHIN = 0.05  # of the true vector's length


class Decoded(NamedTuple):
    vectors: Floats  # (agent, point, xy)
    largest_scale: float  # of its grids
    paths: list[tuple[Floats, ...]]  # the first two trials, of agents that arrived on the second


@dataclass
class VectorRecord(Record):
    true: Floats  # (agent, point, xy) from each point to the goal
    stride: float
    agents: dict[str, Decoded]


class Vectors(AgentProbe[VectorRecord]):
    """Far is over `beyond` times the largest scale. Ground is new if it is two steps or more from
    the path of the first trial."""

    metrics = (
        Metric(
            "{agent}/vector_error",
            "ratio",
            "The median error of the decoded vector to the goal over its true length, for goals "
            "far beyond the largest grid scale.",
            headline=True,
        ),
        Metric(
            "{agent}/vectors_right",
            "share of vectors",
            "Decoded vectors to far goals whose error is at most 5% of their length.",
        ),
        Metric(
            "{agent}/longest_vector", "largest grid scales", "The longest vector that was tested."
        ),
        Metric(
            "{agent}/new_ground",
            "share of steps",
            "The part of a successful second trial that lies two steps or more from the path of "
            "the first.",
        ),
    )

    def __init__(self, n_points: PositiveInt = 100, beyond: PositiveFloat = 3) -> None:
        self.n_points, self.beyond, self.protocol = n_points, beyond, self._decode

    def _decode(
        self, model: Navigators, maze: WaterMaze, rng: np.random.Generator, _: torch.device
    ) -> VectorRecord:
        points, agents = maze.anywhere(self.n_points, rng), {}
        true = last_platforms(model, maze)[0].goal[:, None] - points
        for name, agent in model.agents.items():
            if isinstance(agent, GridNavigator):
                decoded = np.asarray(agent.directions(points, rng))
                paths = [trial[0] for trial in model.paths[name][:2]]
                arrived = model.scores[name][1]["found"] if len(paths) == 2 else ()
                pairs = list(compress(zip(*paths, strict=True), arrived))
                agents[name] = Decoded(decoded, agent.largest_scale, pairs)
        if not agents:
            raise UserError("the probe vectors needs agents that decode vectors. Leave it out")
        return VectorRecord(true, maze.spec.stride, agents)

    def measure(self, record: VectorRecord) -> Findings:
        findings, medians, true = Findings({}), {}, record.true
        for name, (decoded, scale, paths) in record.agents.items():
            # A vector that was not found is one of no length.
            lengths, gaps = (
                np.linalg.norm(x, axis=-1).ravel() for x in (true, true - np.nan_to_num(decoded))
            )
            errors, scales = pd.Series(gaps / lengths), pd.Series(lengths / scale)
            far = errors[scales > self.beyond]
            new = [
                shapely.distance(shapely.LineString(first), shapely.points(second))
                for first, second in paths
            ]
            scores = {
                "vector_error": far.median(),
                "vectors_right": (far <= WITHIN).mean(),
                "longest_vector": scales.max(),
                "new_ground": pd.Series([(x >= 2 * record.stride).mean() for x in new]).mean(),
            }
            findings.metrics |= {f"{name}/{k}": value for k, value in scores.items()}
            medians[name] = errors.groupby(scales // 1 + 0.5).median()
        table = pd.DataFrame(medians).rename_axis("distance, in largest grid scales")
        findings.details["errors"] = Lines(table, "median error over distance", y_scale="log")
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        yield Panel(
            "vectors",
            "Decoded vectors",
            "From points all over the floor to each agent's platform, with fresh spikes at each.",
            lines({"": own.details["errors"]}),
            shows=tuple(own.metrics),
        )
