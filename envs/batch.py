"""What a world hands to a model, with ground truth kept apart."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor


@dataclass(frozen=True)
class Spec:
    """All that a model may know of a world when it is built."""

    kind: str
    actions: tuple[str, ...]
    n_symbols: int
    equal_moves: bool  # the world is a plane, and every move in it is equally long


class Inputs(NamedTuple):
    """What a model may see."""

    observations: Tensor  # (batch, time) symbol seen at each step
    actions: Tensor  # (batch, time) action that led *into* each step; 0 at a walk's first step
    resets: Tensor  # (batch,) a new walk starts at this chunk's first step


class Truth(NamedTuple):
    """For losses and probes, never for a prediction. Each is (batch, time, ...)."""

    nodes: Tensor
    positions: Tensor  # (batch, time, xy), in steps
    rewards: Tensor
    moved: Tensor  # the node differs from the one before
    node_seen: Tensor  # the node was visited earlier in this walk
    edge_seen: Tensor  # this (source, action, target) was taken earlier
    link_seen: Tensor  # some edge between these two nodes was taken earlier, either way


@dataclass
class Batch:
    """One chunk of several walks."""

    inputs: Inputs
    truth: Truth

    def to(self, device: torch.device | str) -> "Batch":
        """A copy to a GPU is queued, from pinned memory, and neither side waits for it."""

        def moved(x: Tensor) -> Tensor:
            if x.is_cpu and torch.device(device).type == "cuda":
                return x.pin_memory().to(device, non_blocking=True)
            return x.to(device)

        return Batch(Inputs(*map(moved, self.inputs)), Truth(*map(moved, self.truth)))

    def window(self, walks: slice, steps: slice) -> "Batch":
        """Some steps of some walks, as a chunk that continues the steps before it."""
        observations, actions, resets = self.inputs
        return Batch(
            Inputs(
                observations[walks, steps], actions[walks, steps], resets[walks] & (not steps.start)
            ),
            Truth(*(x[walks, steps] for x in self.truth)),
        )
