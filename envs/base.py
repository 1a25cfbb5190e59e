"""What the trainer asks of a world of any kind."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from typing_extensions import Self

from envs.batch import AnyBatch


class World(ABC):
    kind: ClassVar[str]  # models and probes name the kinds that they take
    spec: Any  # all that a model may know of it
    vectors: np.ndarray | None = None  # (symbol, feature), if symbols are seen as vectors
    trial_length = 0  # steps, in a world that has trials

    @abstractmethod
    def describe(self) -> str:
        """One line."""

    def kind_in_words(self) -> str:
        return f"{'an' if self.kind[0] in 'aeiou' else 'a'} {self.kind} world"

    def facts(self) -> dict[str, str]:
        """More lines for the report, by heading."""
        return {}

    @abstractmethod
    def sample(self, n_walks: int, length: int, rng: np.random.Generator) -> AnyBatch:
        """Whole walks."""

    def set_group_size(self, group_size: int) -> None:  # noqa: B027 (most worlds need not know)
        """Told the batch size, before a model is built from `spec`."""

    def single(self, rng: np.random.Generator) -> Self:
        """One world of this family, for models that learn one."""
        return self

    def for_testing(self) -> Self:
        """A world made of data keeps some from training. Any other just draws new walks."""
        return self
