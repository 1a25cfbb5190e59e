"""Does TD reach the closed form, and what do the SR's columns and eigenvectors look like?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import torch

from analysis.plots.figures import evenly
from analysis.plots.floor_figures import floors
from analysis.spatial.predictive import repeat_scores
from analysis.spatial.rate_maps import Floats, Ints
from classic.predictive.chains import ClosedForm, count_steps, transitions
from classic.predictive.successor import Successor as SuccessorModel
from classic.probes.predictive.graphs import as_maps, floor_of
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.evaluation.protocols import (
    Record,
)
from envs.world import GraphWorld

W = TypeVar("W", bound=GraphWorld)
PERIODIC = 0.8  # repeat score
N_SHOWN = 6


@dataclass
class MapRecord(Record, Generic[W]):
    world: W
    cells: Ints  # the node that each unit of `sr` stands for
    layers: dict[str, Floats]  # (node, unit), with the closed forms among them


def read_map(model: SuccessorModel, world: W, *_: object) -> MapRecord[W]:
    """Every layer at every node."""
    layers = model.layers() | {"closed_form": model.closed_form()}
    layers["both_ways"] = model.closed_form(both_ways=True)
    return MapRecord(world, model.cells, layers)


class Successor(Probe[MapRecord[GraphWorld]]):
    """The reference is the closed form of new walks, as many as were learned from."""

    model_class = SuccessorModel
    metrics = (
        Metric(
            "td_gap",
            "relative error",
            "The distance between the successor representation learned by temporal differences "
            "(TD) and the closed form of the same walks, over the size of the latter.",
        ),
        Metric(
            "td_error",
            "relative error",
            "The distance between the successor representation learned by TD and the closed form "
            "of new walks, over the size of the latter.",
            headline=True,
        ),
        Metric(
            "closed_form_error",
            "relative error",
            "The distance between the closed forms of the training walks and of new walks, over "
            "the size of the latter. It is the error of sampling.",
        ),
        Metric(
            "{layer}/periodic_share",
            "share of units",
            "Units whose map correlates above 0.8 with a shifted copy of itself, beyond the "
            "central peak.",
            controls=("shuffled",),
        ),
    )
    controls = (Control("shuffled", "The same maps with their nodes shuffled."),)

    def __init__(self) -> None:
        self.protocol = self._explore_again

    def _explore_again(
        self, model: SuccessorModel, world: GraphWorld, rng: np.random.Generator, _: torch.device
    ) -> MapRecord[GraphWorld]:
        schedule = self.training_schedule(world)
        nodes = world.sample(schedule.batch_size, schedule.longest_walk, rng).truth.nodes.numpy()
        chain = transitions(count_steps(nodes, world.largest.n_nodes))
        record = read_map(model, world)
        record.layers["reference"] = ClosedForm(chain, model.discount).columns(model.cells)
        return record

    def measure(self, record: MapRecord[GraphWorld]) -> Findings:
        layers, graph = record.layers, record.world.largest
        rng = np.random.default_rng(record.seed)

        def error(own: str, other: str) -> float:
            return float(
                np.linalg.norm(layers[own] - layers[other]) / np.linalg.norm(layers[other])
            )

        def periodic(values: np.ndarray) -> float:
            return (
                (repeat_scores(as_maps(graph, values.T)) > PERIODIC).mean()
                if graph.planar
                else np.nan
            )

        findings = Findings(
            {
                "td_gap": error("sr", "closed_form"),
                "td_error": error("sr", "reference"),
                "closed_form_error": error("closed_form", "reference"),
            },
            details={"record": record},
        )
        for layer in ("sr", "eigenvectors"):
            name = f"{layer}/periodic_share"
            findings.metrics[name] = periodic(layers[layer])
            findings.baselines[f"shuffled/{name}"] = periodic(rng.permutation(layers[layer]))
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        layers, graph = own.details["record"].layers, own.details["record"].world.largest
        titles = {"sr": "TD, column", "closed_form": "closed form", "eigenvectors": "eigenvector"}
        rows = [
            [
                floor_of(graph, f"{title} {k + (layer == 'eigenvectors')}", layers[layer][:, k])
                for k in evenly(layers[layer].shape[1], N_SHOWN)
            ]
            for layer, title in titles.items()
        ]
        yield Panel(
            "successor",
            "The successor representation",
            "Columns as learned by TD, the same columns in closed form, and eigenvectors. Examples "
            "are evenly spaced, and each is on its own scale.",
            floors(rows),
            shows=(*own.metrics, *own.baselines),
        )
