"""What a world hands to a model, with ground truth kept apart."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple

import numpy as np
import torch
from torch import Tensor
from typing_extensions import Self, TypeVar

NEW_SEQUENCE = -1  # in a world of sequences, which are joined into one walk: the action at a start
STAY = "stay"  # the action that is no move
OBJECT = "object"  # the symbol that marks one


@dataclass(frozen=True)
class Spec:
    """All that a model may know of a graph world when it is built."""

    kind: str
    actions: tuple[str, ...]
    n_symbols: int
    equal_moves: bool  # the world is a plane, and every move in it is equally long
    symbols: tuple[str, ...] = ()  # the names of the first ones; the others are drawn
    can_stay: bool = False  # it has the action `STAY`, and that never changes the node
    vectors: np.ndarray | None = field(default=None, compare=False)  # what each symbol looks like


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
    look_seen: Tensor  # this place showed this symbol earlier, perhaps at another of its nodes


class ArenaInputs(NamedTuple):
    """What a model may see in an arena. Every step is a move, the first included."""

    moves: Tensor  # (batch, time, xy) they add up to the path
    headings: Tensor  # (batch, time) radians anticlockwise from +x; a move's own direction
    turns: Tensor  # (batch, time) the change of heading, within ±π
    cues: Tensor  # (batch, time, x | y | heading) where a walk begins, at its first step; then 0
    resets: Tensor  # (batch,)


class FloorInputs(NamedTuple):
    """`ArenaInputs`, for a model that sees the floor too."""

    moves: Tensor
    headings: Tensor
    turns: Tensor
    cues: Tensor
    observations: Tensor  # (batch, time) the symbol underfoot after each move
    resets: Tensor


class ArenaTruth(NamedTuple):
    positions: Tensor  # (batch, time, xy) after each move


# Named tuples of (batch, time, ...) tensors, but for `resets`, which is the last of the inputs.
In = TypeVar("In", bound=tuple[Tensor, ...], default=Inputs)
Known = TypeVar("Known", bound=tuple[Tensor, ...], default=Truth)


@dataclass
class Batch(Generic[In, Known]):
    """One chunk of several walks."""

    inputs: In
    truth: Known

    @property
    def columns(self) -> list[Tensor]:
        """Everything with a time axis."""
        return [*self.inputs[:-1], *self.truth]

    def like(self, columns: list[Tensor], resets: Tensor) -> Self:
        n = len(self.inputs) - 1
        kinds: Any = type(self.inputs), type(self.truth)
        return type(self)(kinds[0](*columns[:n], resets), kinds[1](*columns[n:]))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Their walks, in order."""
        columns = map(torch.cat, zip(*(part.columns for part in parts), strict=True))
        return parts[0].like(list(columns), torch.cat([part.inputs[-1] for part in parts]))

    def to(self, device: torch.device | str) -> Self:
        """A copy to a GPU is queued, from pinned memory, and neither side waits for it."""

        def moved(x: Tensor) -> Tensor:
            if x.is_cpu and torch.device(device).type == "cuda":
                return x.pin_memory().to(device, non_blocking=True)
            return x.to(device)

        return self.like(list(map(moved, self.columns)), moved(self.inputs[-1]))

    def window(self, walks: slice, steps: slice) -> Self:
        """Some steps of some walks, as a chunk that continues the steps before it."""
        resets = self.inputs[-1][walks] & (not steps.start)
        return self.like([x[walks, steps] for x in self.columns], resets)


ArenaBatch = Batch[ArenaInputs | FloorInputs, ArenaTruth]
AnyBatch = Batch[Any, Any]
