"""What the trainer asks of a world of any kind."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from typing_extensions import Self

from envs.batch import AnyBatch
from envs.errors import WorldError
from envs.schedule import Schedule


class World(ABC):
    kind: ClassVar[str]  # models and probes name the kinds that they take
    spec: Any  # all that a model may know of it
    vectors: np.ndarray | None = None  # (symbol, feature), if symbols are seen as vectors
    trial_length = 0  # steps, in a world that has trials
    most_updates: int | None = None  # in a world whose training comes to an end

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

    def training_schedule(self, asked: Schedule) -> Schedule:
        """How its walks are cut into batches, given what the settings ask for."""
        return asked

    def set_walk_length(self, length: int) -> None:  # noqa: B027 (most worlds need not know)
        """Told the length of the longest walk in training."""

    def set_group_size(self, group_size: int) -> None:  # noqa: B027 (most worlds need not know)
        """Told the batch size, before a model is built from `spec`."""

    def as_seen(self, nodes: bool, floor: bool) -> Self:
        """This world for a model that sees which node it is at, or the floor under it."""
        return self

    def receive(self, trained_in: Self, one_world: bool = False, by_name: bool = False) -> None:
        """Get ready for a model from another world of this kind, or refuse it. The model may have
        learned `one_world` alone, and may know symbols `by_name`. It is then rebuilt from `spec`,
        with the weights that it had."""
        raise WorldError("this model learns one world, so it can be evaluated only there")

    def single(self, rng: np.random.Generator) -> Self:
        """One world of this family, for models that learn one."""
        return self

    def for_testing(self) -> Self:
        """A world made of data keeps some from training. Any other just draws new walks."""
        return self

    def check_testable(self) -> None:  # noqa: B027 (most worlds can always draw more)
        """Refuse, before training, data that leave too little to test on."""
