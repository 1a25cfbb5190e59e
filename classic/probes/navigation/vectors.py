"""How right is a decoded vector far beyond the largest grid, and does it cut across new ground?"""

from collections.abc import Iterator
from itertools import compress

import numpy as np
import pandas as pd
import shapely
import torch
from pydantic import PositiveFloat, PositiveInt

from analysis.plots.line_figures import Lines, lines
from classic.navigation.grid_vectors import GridNavigator
from classic.probes.navigation.frozen import last_platforms
from classic.probes.navigation.training import AgentProbe
from cogmaps.errors import UserError
from cogmaps.evaluation.metrics import Metric
from cogmaps.evaluation.probe import Findings, Panel
from cogmaps.evaluation.protocols import Recording
from cogmaps.modeling.agents import Navigators
from envs.water_maze import WaterMaze

WITHIN = 0.05  # of the true vector's length


class Vectors(AgentProbe):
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
            "Those far vectors whose error is at most 5% of their length.",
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
    ) -> Recording:
        points, recording = maze.anywhere(self.n_points, rng), Recording(world=maze)
        true = last_platforms(model, maze)[0].goal[:, None] - points
        for name, agent in model.agents.items():
            if isinstance(agent, GridNavigator):
                found = {"true": true, "decoded": np.asarray(agent.directions(points, rng))}
                paths = [trial[0] for trial in model.paths[name][:2]]
                arrived = model.scores[name][1]["found"] if len(paths) == 2 else ()
                context = agent.largest_scale, list(compress(zip(*paths, strict=True), arrived))
                recording.conditions[name] = Recording(behaviour=found, world=context)
        if not recording.conditions:
            raise UserError("the probe vectors needs agents that decode vectors. Leave it out")
        return recording

    def measure(self, recording: Recording) -> Findings:
        findings, medians = Findings({}), {}
        for name, own in recording.conditions.items():
            (true, decoded), (scale, paths) = own.behaviour.values(), own.world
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
                "new_ground": pd.Series(
                    [(x >= 2 * recording.world.spec.stride).mean() for x in new]
                ).mean(),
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
