"""Accuracy after some steps in a new world, for models of either kind."""

import copy
from collections.abc import Iterator
from typing import Annotated

import numpy as np
import pandas as pd
import torch
from pydantic import Field, PositiveInt

from analysis.plots import figures
from cogmaps.evaluation.metrics import Metric
from cogmaps.evaluation.probe import Findings, Names, Panel, Probe
from cogmaps.evaluation.probes.accuracy import Accuracy, correctness
from cogmaps.evaluation.protocols import Length, Recording, run_walks
from cogmaps.modeling import Model, Step, WalkModel
from cogmaps.training.optimizing import build_optimizer, prepare_step
from envs.batch import Batch
from envs.world import GraphWorld


class NewWorld(Probe):
    """Each model is scored on the same `window` steps that follow the first n. One that learns
    across worlds just walks. One that learns one world is fitted afresh to those n steps."""

    has_untrained_control = False
    metrics = (
        Metric(
            "accuracy_after_{n}",
            "share correct",
            "Correct predictions of the symbol, first visits included, on the steps that follow "
            "the first n in a new world.",
            controls=("node_agent", "edge_agent"),
            headline=True,
        ),
    )
    controls = Accuracy.controls

    def __init__(
        self,
        steps: Annotated[list[Length], Field(min_length=1)],
        window: PositiveInt,
        n_worlds: PositiveInt,
        n_updates: PositiveInt,
    ) -> None:
        self.protocol, self.steps, self.window = self.visit, steps, window
        self.n_worlds, self.n_updates = n_worlds, n_updates

    def placeholders(self, model: Model, world: GraphWorld) -> Names:
        return {"n": [str(n) for n in self.steps]}

    def visit(
        self, model: WalkModel, world: GraphWorld, rng: np.random.Generator, device: torch.device
    ) -> Recording:
        family = copy.copy(world)
        family.fixed_symbols = None
        walks = family.walks_on(world.largest, self.n_worlds, max(self.steps) + self.window, rng)
        seen, _ = run_walks(model, walks, device, keep_layers=False)
        scored = np.add.outer(self.steps, np.arange(self.window))
        seen = {name: values[:, scored] for name, values in seen.items()}  # (world, n, step)
        for k, i in np.ndindex(seen["nodes"].shape[:2] if model.learns == "one_world" else (0, 0)):
            walk, n = walks.window(slice(k, k + 1), slice(None)), self.steps[i]
            fitted = self._fitted(world, walk.window(slice(None), slice(0, n)), device)
            whole = walk.window(slice(None), slice(0, n + self.window))
            seen["predictions"][k, i] = run_walks(fitted, whole, device, False)[0]["predictions"][
                0, n:
            ]
        return Recording(behaviour=seen, n_symbols=world.spec.n_symbols)

    def _fitted(self, world: GraphWorld, walk: Batch, device: torch.device) -> WalkModel:
        model, settings = self.untrained_model(world).to(device), self.config.optimizer
        has_loss, walk = model.uses_optimizer, walk.to(device)
        optimizer = build_optimizer(model.parameters(), settings) if has_loss else None
        for step in range(self.n_updates):
            terms, _ = model.learning_step(walk, Step(step))
            if optimizer:
                optimizer.zero_grad()
                terms["loss"].backward()
                prepare_step(model, optimizer, settings, step)
                optimizer.step()
        return model.eval()

    def measure(self, recording: Recording) -> Findings:
        right = correctness(recording)
        table = pd.DataFrame({k: x.mean(axis=(0, 2)) for k, x in right.items()}, self.steps)
        own, *agents = ({f"accuracy_after_{n}": x for n, x in table[k].items()} for k in table)
        baselines = {
            f"{agent}/{name}": x
            for agent, each in zip(table.columns[1:], agents, strict=True)
            for name, x in each.items()
        }
        return Findings(own, baselines, details={"table": table})

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        table = own.details["table"].rename(columns=lambda name: name.replace("_", " "))
        yield Panel(
            "new_world",
            "Accuracy against experience",
            f"On the next {self.window} steps, first visits included, in {self.n_worlds} worlds.",
            figures.accuracy_curves(
                {"steps in a new world": table.rename(columns={"model": "trained"})}
            ),
            shows=tuple(own.metrics),
        )
