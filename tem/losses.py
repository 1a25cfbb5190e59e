"""Scoring predictions of the next symbol. A first visit cannot be predicted, so only revisits
count."""

from torch import Tensor

from cogmaps.modeling import Metrics
from envs.batch import Batch


def mean_over(values: Tensor, steps: Tensor) -> Tensor:
    """Mean of (..., batch, time) values over the marked steps; 0 if there is none."""
    return (values * steps).sum(dim=(-2, -1)) / steps.sum(dim=(-2, -1)).clamp(min=1)


def surprise(predictions: Tensor, symbols: Tensor) -> Tensor:
    """(batch, time) negative log-probability of the symbol seen."""
    return -predictions.gather(-1, symbols[..., None])[..., 0]


def next_symbol(predictions: Tensor, batch: Batch) -> Metrics:
    symbols, seen = batch.inputs.observations, batch.truth.node_seen
    return {
        "loss": mean_over(surprise(predictions, symbols), seen),
        "revisit_accuracy": mean_over(predictions.argmax(dim=-1) == symbols, seen),
    }
