"""One update's pass and loss, for any model on any device."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from cogmaps.errors import UserError
from cogmaps.modeling import (
    FittedModel,
    GradientModel,
    Metrics,
    Model,
    Output,
    SelfUpdatingModel,
    SettingError,
    State,
)
from envs.batch import AnyBatch
from envs.stream import Schedule


@contextmanager
def late_settings() -> Iterator[None]:
    """Tells in one line of a fault that only the data can show."""
    try:
        yield
    except SettingError as error:
        raise UserError(f"bad model settings: {error}") from None


def take_step(
    model: Model,
    forward: Callable[[Any, State], Output],
    batch: AnyBatch,
    carry: State | None,
    schedule: Schedule,
    step: int,
) -> tuple[Metrics, State]:
    """The terms to log, and the state to carry. `forward` is the model, or its compiled pass."""
    model.schedule(step)
    if isinstance(model, FittedModel):
        with late_settings():
            return model.refit(batch, step), {}
    with torch.set_grad_enabled(isinstance(model, GradientModel)):
        output = forward(batch.inputs, carry or model.initial_state(len(batch.inputs.resets)))
        if isinstance(model, GradientModel):
            terms = model.loss(output, batch, step)
        elif isinstance(model, SelfUpdatingModel):
            terms = model.update(output, batch, step)
        else:
            raise UserError("a model must subclass GradientModel, SelfUpdatingModel or FittedModel")
    state = {name: x.detach() for name, x in output.state.items()}
    return terms, model.bounded(state, schedule.longest_walk - schedule.chunk_length)
