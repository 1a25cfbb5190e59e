"""Does a learned graph lead home in a room that looks new?"""

from collections.abc import Iterator

import numpy as np
import torch
from pydantic import PositiveInt

from analysis.plots import figures
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.evaluation.protocols import Length, Recording
from cscg.model import CSCG
from cscg.probes.state_graph import true_graph
from envs.batch import Inputs
from envs.world import GraphWorld

CONDITIONS = ("model", "old_emissions", "actions_alone", "one_clone", "retracing")


class Transfer(Probe):
    """Each trial is one short walk with every node's symbol drawn afresh, then a plan from the last
    decoded state to the first. A walk that ends where it began is left out."""

    model_class = CSCG
    metrics = (
        Metric(
            "transfer_optimality",
            "share of plans",
            "Plans that are a shortest way back to the start, after a short walk in a room with "
            "the same layout and new symbols.",
            controls=("old_emissions", "actions_alone", "one_clone", "retracing"),
            headline=True,
        ),
        Metric(
            "transfer_share_seen",
            "share of places",
            "The mean share of the new room's nodes that the short walk visited.",
        ),
    )
    controls = (
        Control("old_emissions", "The symbols are taken to mean what they did in the old room."),
        Control("actions_alone", "The symbols are ignored."),
        Control("one_clone", "A model with one state for each symbol, fitted to the same steps."),
        Control("retracing", "The walk itself, taken backwards."),
    )

    def __init__(self, n_walks: PositiveInt = 100, length: Length = 40) -> None:
        self.n_walks, self.length, self.protocol = n_walks, length, self._trials

    def _trials(
        self,
        model: CSCG,
        world: GraphWorld,
        rng: np.random.Generator,
        device: torch.device,
    ) -> Recording:
        true, control = true_graph(world, model), model.without_clones()
        walks = world.walks_on(world.largest, self.n_walks, self.length, rng)
        distances, rows = true.distances(), []
        for nodes, actions in zip(walks.truth.nodes.numpy(), walks.inputs.actions, strict=True):
            labels = rng.integers(world.spec.n_symbols, size=len(true.symbols))
            inputs = Inputs(
                torch.from_numpy(labels[nodes])[None], actions[None], torch.tensor([True])
            )
            here, home = nodes[-1], nodes[0]
            # With no choice of action, any plan of the right length would pass.
            if not (0 < distances[here, home] < np.inf and true.edges[:, 1].any()):
                continue
            paths = {
                "model": (model, model.transfer(inputs)[1]),
                "old_emissions": (model, model.decode(inputs)),
                "actions_alone": (model, model.transfer(inputs, n_iterations=0)[1]),
                "one_clone": (control, control.transfer(inputs)[1]),
            }
            plans = [own.plan(path[0, -1], path[0, 0]) for own, path in paths.values()]
            is_shortest = [
                plan is not None
                and len(plan.actions) == distances[here, home]
                and true.leads(here, plan.actions, None, home)
                for plan in plans
            ]
            n_moves = np.count_nonzero(np.diff(nodes))
            rows.append(
                [
                    *is_shortest,
                    n_moves == distances[here, home],
                    len(set(nodes)) / world.largest.n_nodes,
                ]
            )
        columns = np.reshape(rows, (-1, len(CONDITIONS) + 1)).T
        return Recording(behaviour=dict(zip((*CONDITIONS, "share_seen"), columns, strict=True)))

    def measure(self, recording: Recording) -> Findings:
        means = {k: x.mean() if len(x) else np.nan for k, x in recording.behaviour.items()}
        return Findings(
            {"transfer_optimality": means["model"], "transfer_share_seen": means["share_seen"]},
            {f"{name}/transfer_optimality": means[name] for name in CONDITIONS[1:]},
        )

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        shares = [own.metrics["transfer_optimality"], *own.baselines.values()]
        names = ["emissions learned again", *(name.replace("_", " ") for name in CONDITIONS[1:])]
        yield Panel(
            "transfer",
            "The way home in a relabelled room",
            f"The share of plans that are a shortest way home, after {self.length} steps that "
            f"saw {own.metrics['transfer_share_seen']:.0%} of the nodes. Old emissions: "
            "the symbols are taken to mean what they did. Actions alone: they are ignored. "
            "Retracing: the walk itself, backwards.",
            figures.grouped_bars({"trained": shares}, names, "shortest ways home"),
            shows=("transfer_optimality", *own.baselines),
        )
