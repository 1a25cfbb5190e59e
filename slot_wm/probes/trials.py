"""New problems for a model with frozen weights, and how many of its answers are right."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, TypeVar

import numpy as np
import pandas as pd
import torch
from pydantic import Field

from analysis.accuracy import accuracy
from analysis.plots import figures
from cogmaps.errors import UserError, suggest
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.evaluation.protocols import (
    LayerRecording,
    Recording,
    run_walks,
)
from cogmaps.modeling import WalkModel
from envs.tasks.task import UNKNOWN, Task, TaskBatch

T = TypeVar("T", bound=Task)
TrialCount = Annotated[int, Field(ge=20)]


class TaskProbe(Probe[LayerRecording[T]]):
    world_kinds = ("task",)


@dataclass(frozen=True)
class Trials:
    n_trials: int
    layers: tuple[str, ...] = ()  # to keep

    def __call__(
        self, model: WalkModel, task: T, rng: np.random.Generator, device: torch.device
    ) -> LayerRecording[T]:
        return self.record(model, task, task.trials(self.n_trials, rng), device)

    def record(
        self, model: WalkModel, task: T, trials: TaskBatch, device: torch.device
    ) -> LayerRecording[T]:
        behaviour, layers = run_walks(model, trials, device, keep_layers=bool(self.layers))
        for name in set(self.layers) - set(layers):
            raise UserError(f"the model has no layer {name}. {suggest(name, layers)}")
        return LayerRecording(
            behaviour=behaviour, world=task, layers={k: layers[k] for k in self.layers}
        )


def settled(recording: Recording) -> np.ndarray:
    """(trial, time) scored steps at which every slot has been filled."""
    known = recording.behaviour
    return np.asarray((known["targets"] != UNKNOWN) & (known["slots"] != UNKNOWN).all(axis=2))


class Answers(TaskProbe[Task]):
    writes = ("answers.csv",)
    metrics = (
        Metric(
            "accuracy",
            "share correct",
            "Correct answers on new problems, at the steps that the task scores.",
            controls=("last_symbol", "commonest"),
            headline=True,
        ),
    )
    controls = (
        Control("last_symbol", "Always answering with the previous symbol."),
        Control("commonest", "Always giving the commonest answer."),
    )

    def __init__(self, n_trials: TrialCount = 1_000) -> None:
        self.protocol = Trials(n_trials)

    def measure(self, recording: LayerRecording[Task]) -> Findings:
        known = recording.behaviour
        targets, scored = known["targets"], known["targets"] != UNKNOWN
        guesses = {
            "model": known["predictions"],
            "last_symbol": np.roll(known["observations"], 1, 1),
        }
        guesses["commonest"] = np.array(np.bincount(targets[scored], minlength=1).argmax())
        right = {name: guess == targets for name, guess in guesses.items()}
        by_step = {name: [*map(accuracy, own.T, scored.T)] for name, own in right.items()}
        scores = {name: accuracy(own, scored) for name, own in right.items()}
        return Findings(
            {"accuracy": scores.pop("model")},
            {f"{name}/accuracy": score for name, score in scores.items()},
            tables={"answers": pd.DataFrame(by_step).reset_index(names="step")},
        )

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        assert untrained is not None
        table = own.tables["answers"].assign(untrained=untrained.tables["answers"]["model"])
        table = table.rename(columns={"model": "trained", "last_symbol": "last symbol"})
        yield Panel(
            "answers",
            "Accuracy on problems drawn afresh",
            "At the steps that the task scores, beside repeating the last symbol and always giving "
            "the commonest answer.",
            figures.accuracy_curves({"step of the trial": table.set_index("step")}),
            shows=("accuracy",),
        )
