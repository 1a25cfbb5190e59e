"""Is a map fixed to the world by the senses, or only to where the walk began?"""

import copy
from collections.abc import Iterator

import numpy as np
import torch
from pydantic import PositiveInt

from analysis.plots import figures, path_figures
from analysis.session import Session
from analysis.spatial.correlation import map_correlation
from cogmaps.errors import UserError, suggest
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.evaluation.protocols import UNCORRECTED, Conditions, graph_session, run_walks
from cogmaps.modeling import Silence, WalkModel
from envs.batch import Batch
from envs.world import GraphWorld

N_EXAMPLES = 10
Visits = Conditions[list[dict[str, Session]]]  # for each world, the walks "before" and "after"
ROWS = {
    "": "same world",
    "uncorrected/": "same world,\nno senses",
    "new_world/": "new world",
    "same_start/": "new world,\nnot moved",
}


class Anchoring(Probe[Visits]):
    """After a walk, the agent is put down at a random node with its memory intact, and walks again.
    Its position code is wrong then, and only what it sees can set it right. In one control it is
    not moved, and the symbols change around it."""

    world_class = GraphWorld
    metrics = (
        Metric(
            "{layer}/return_correlation",
            "correlation",
            "The mean correlation between a unit's maps before and after the agent is put down at "
            "a random node of a world that it knows.",
            controls=("uncorrected", "new_world", "same_start"),
            headline=True,
        ),
    )
    controls = (
        Control("new_world", "The agent is put down in a world with other symbols."),
        Control("same_start", "The agent is not moved, and the symbols change around it."),
        Control(
            "uncorrected", "The same model with the senses kept from correcting its position code."
        ),
    )

    def __init__(
        self, layer: str = "g", n_walks: PositiveInt = 8, visits_per_node: PositiveInt = 10
    ) -> None:
        self.protocol = self._displace
        self.layer, self.n_walks, self.visits_per_node = layer, n_walks, visits_per_node

    def check(self, world: GraphWorld) -> None:
        if world.fixed_symbols is not None:
            raise UserError("the probe anchoring needs a model that learns across worlds")

    def _displace(
        self, model: WalkModel, world: GraphWorld, rng: np.random.Generator, device: torch.device
    ) -> Visits:
        rooms, graph = copy.copy(world), world.largest
        rooms.n_rooms, length = self.n_walks, min(self.visits_per_node * graph.n_nodes, 10_000)
        known, other = rooms.single(rng), rooms.single(rng)
        whole = known.walks_on(graph, self.n_walks, 2 * length, rng)
        first, onward = (whole.window(slice(None), slice(t, t + length)) for t in (0, length))
        back, away = (own.walks_on(graph, self.n_walks, length, rng) for own in (known, other))
        swapped = torch.as_tensor(other.fixed_symbols).gather(1, onward.truth.nodes)
        onward.inputs = onward.inputs._replace(observations=swapped)
        visits: dict[str, tuple[Batch, Silence | None]] = {"": (back, None)}
        visits |= {"uncorrected/": (back, UNCORRECTED)} if model.is_corrected else {}
        visits |= {"new_world/": (away, None), "same_start/": (onward, None)}
        results = {}
        for name, (second, silence) in visits.items():
            pairs = zip(first.columns, second.columns, strict=True)
            walks = first.like([torch.cat(pair, dim=1) for pair in pairs], first.inputs.resets)
            behaviour, layers = run_walks(model, walks, device, True, silence)
            if self.layer not in layers:
                raise UserError(
                    f"the model has no layer {self.layer}. {suggest(self.layer, layers)}"
                )
            halves = {"before": slice(0, length), "after": slice(length, None)}
            results[name] = [
                {k: graph_session(activity[t], nodes[t], graph) for k, t in halves.items()}
                for activity, nodes in zip(layers[self.layer], behaviour["nodes"], strict=True)
            ]
        return Conditions(results)

    def measure(self, record: Visits) -> Findings:
        findings = Findings({})
        for name, worlds in record.results.items():
            r = [map_correlation(own["before"].rates(), own["after"].rates()) for own in worlds]
            defined = np.array(r)[np.isfinite(r)]
            kept = findings.baselines if name else findings.metrics
            kept[f"{name}{self.layer}/return_correlation"] = (
                defined.mean() if len(defined) else np.nan
            )
            findings.details[name] = {k: own.maps() for k, own in worlds[0].items()}
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        before, values = own.details[""]["before"], own.metrics | own.baselines
        rows = {"first walk": before}
        for name, maps in own.details.items():
            r = values[f"{name}{self.layer}/return_correlation"]
            rows[f"{ROWS[name]}\nr = {r:.2f}"] = maps["after"]
        shown = figures.evenly(len(before), N_EXAMPLES)
        yield Panel(
            "anchoring",
            f"{self.layer} after being put down elsewhere",
            "After a first walk, the agent is moved to a random node, of the same world or of one "
            "with other symbols. In the last row only the symbols change. Each r is the mean "
            f"correlation of a unit's maps before and after, over {self.n_walks} worlds. The rows "
            "show the same units in the first of them.",
            path_figures.map_rows({name: maps[shown] for name, maps in rows.items()}),
            shows=tuple(own.metrics),
        )
