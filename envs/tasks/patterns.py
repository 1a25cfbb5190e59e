"""Lists of patterns to be remembered."""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor

from envs.base import World
from envs.batch import Batch
from envs.errors import WorldError

MAX_ENTRIES = 200_000_000  # in all the subjects' lists, or in a square of weights for each


@dataclass(frozen=True)
class PatternSpec:
    kind: str
    size: int


class PatternInputs(NamedTuple):
    patterns: Tensor  # (subject, item, feature)
    resets: Tensor


class PatternTruth(NamedTuple):
    families: Tensor  # (subject, item)


PatternBatch = Batch[PatternInputs, PatternTruth]


class Patterns(World):
    """Each subject has a list of its own. Features are standard normal, and each memory makes its
    own code of them. Items take the families in turn, and within one they correlate by
    `similarity`.
    """

    kind = "patterns"
    spec: PatternSpec

    def __init__(
        self,
        size: Annotated[int, Field(ge=16)],
        n_patterns: Annotated[int, Field(ge=4)],
        n_families: PositiveInt = 1,
        similarity: Annotated[float, Field(ge=0, lt=1)] = 0.0,
    ) -> None:
        self.spec, self.trial_length = PatternSpec(self.kind, size), n_patterns
        self.n_families, self.similarity = min(n_families, n_patterns), similarity

    def describe(self) -> str:
        alike = f"; {self.n_families} families, r = {self.similarity:g}" * (self.similarity > 0)
        return f"lists of {self.trial_length} patterns of {self.spec.size} features{alike}"

    def set_group_size(self, group_size: int) -> None:
        if group_size * self.spec.size * max(self.spec.size, self.trial_length) > MAX_ENTRIES:
            raise WorldError(
                f"the lists or their weights would hold over {MAX_ENTRIES:,} numbers. "
                "Lower data.batch_size, world.size or world.n_patterns"
            )

    def sample(self, n_walks: int, length: int, rng: np.random.Generator) -> PatternBatch:
        families = np.arange(length) % self.n_families
        shared, own = (
            rng.standard_normal((n_walks, n, self.spec.size), np.float32)
            for n in (self.n_families, length)
        )
        own *= math.sqrt(1 - self.similarity)
        own += math.sqrt(self.similarity) * shared[:, families]
        return Batch(
            PatternInputs(torch.from_numpy(own), torch.ones(n_walks, dtype=torch.bool)),
            PatternTruth(torch.from_numpy(families).repeat(n_walks, 1)),
        )
