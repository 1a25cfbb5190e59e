"""What the probes ask of a memory for lists of patterns. Each row of a batch is a subject."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping

import torch
from torch import Tensor, nn

from cogmaps.modeling.contract import Metrics, Model, SettingError, State, Step
from cogmaps.modeling.rules import winners
from envs.base import World
from envs.batch import AnyBatch
from envs.schedule import Schedule
from envs.stream import fixed_batches
from envs.tasks.patterns import MAX_ENTRIES, PatternBatch

N_CUED = 100  # items of a list, at most, evenly spaced


class Memory(nn.Module, ABC):
    """Codes are (subject, item, unit), of +1 and -1. A cue has 0 where a unit is unknown."""

    n_active: int | None = None  # units of a code; None: those whose feature is positive

    def code(self, patterns: Tensor) -> Tensor:
        if self.n_active is None:
            return signs(patterns)
        if self.n_active >= patterns.shape[-1]:
            raise SettingError(f"{self.n_active} active units need a larger world.size")
        return 2 * winners(patterns, self.n_active) - 1

    @abstractmethod
    def store(self, codes: Tensor) -> State:
        """What a blank memory holds once it has met these, in order."""

    @abstractmethod
    def recall(self, held: State, cues: Tensor) -> Tensor:
        """A code for each cue. It changes nothing."""

    @abstractmethod
    def familiarity(self, held: State, codes: Tensor) -> Tensor:
        """(subject, item), higher for what seems to have been met."""


def check_room(n_weights: int) -> None:
    if n_weights > MAX_ENTRIES:
        raise SettingError(f"there would be over {MAX_ENTRIES:,} weights. Lower data.batch_size")


def signs(x: Tensor) -> Tensor:
    return torch.where(x > 0, 1.0, -1.0)


def some_items(codes: Tensor) -> Tensor:
    n = codes.shape[1]
    return codes[:, torch.linspace(0, n - 1, min(n, N_CUED)).round().long()]


def agreement(a: Tensor, b: Tensor, where: Tensor) -> Tensor:
    """(subject, item) r between two codes over the units `where`; 0 if either is constant there."""
    n = where.sum(dim=-1, keepdim=True).clamp(min=1)
    a, b = (where * (x - (x * where).sum(dim=-1, keepdim=True) / n) for x in (a, b))
    return nn.functional.cosine_similarity(a, b, dim=-1)


def half_hidden(codes: Tensor) -> Tensor:
    """Cues, each with its own random half of the units."""
    return codes * winners(torch.rand_like(codes), codes.shape[-1] // 2)


def completion(memory: Memory, held: State, codes: Tensor) -> Tensor:
    """(subject, item) r over the half that the cue left out, so that an echo of it scores 0."""
    cues = half_hidden(codes)
    return agreement(memory.recall(held, cues), codes, cues == 0)


class ListModel(Model):
    """Takes an `envs.tasks.patterns.PatternSpec`. Nothing is carried from one list to the next,
    so the probes have it learn their lists afresh, and training is one trial run."""

    world_kinds = ("patterns",)
    batch_words = "subjects"
    test_words = "Each subject learns a new list, from a blank memory, and is tested."

    def training_data(
        self, world: World, schedule: Schedule, seed: int, rank: int = 0, start: int = 0
    ) -> Iterator[AnyBatch]:
        return fixed_batches(world, schedule, seed)


class Memories(ListModel):
    """Memories that are compared on the same lists, by name."""

    def __init__(self, networks: Mapping[str, Memory]) -> None:
        super().__init__()
        self.networks = dict(networks)
        self.modules_by_name = nn.ModuleDict(networks)

    def learning_step(self, batch: PatternBatch, step: Step) -> tuple[Metrics, State]:
        """The loss is 1 less the first one's completion."""
        terms: Metrics = {}
        for name, memory in self.networks.items():
            codes = memory.code(batch.inputs.patterns)
            score = completion(memory, memory.store(codes), some_items(codes)).mean()
            terms.setdefault("loss", (1 - score).clamp(min=0))
            terms[f"{name}_completion"] = score
        return terms, {}
