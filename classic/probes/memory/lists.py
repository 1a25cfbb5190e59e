"""What the probes of memory share."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor

from cogmaps.evaluation.probe import Names, Probe
from cogmaps.evaluation.protocols import (
    Record,
)
from cogmaps.modeling.memories import Memories
from envs.tasks.patterns import Patterns

RECALLED = 0.9  # r with the pattern, from which it counts as recalled


@dataclass
class ListRecord(Record):
    length: int  # of the list
    scores: dict[str, dict[str, np.ndarray]]  # by network or condition, then by the score's name


class ListProbe(Probe[ListRecord]):
    world_kinds = ("patterns",)
    model_class: ClassVar[type] = Memories
    has_untrained_control = False  # a memory learns each list afresh

    def __init__(self) -> None:
        self.protocol = self._study

    def placeholders(self, model: Any, world: Patterns) -> Names:
        return {"network": model.networks}

    def _study(
        self, model: Any, world: Patterns, rng: np.random.Generator, device: torch.device
    ) -> ListRecord:
        self.world, n, length = world, self.config.data.batch_size, world.trial_length
        studied, related = world.sample(n, 2 * length, rng).inputs.patterns.split(length, dim=1)
        unrelated = world.sample(n, length, rng).inputs.patterns
        with torch.no_grad():
            found = self.test(model, *(x.to(device) for x in (studied, related, unrelated)))
        scores = {
            name: {k: torch.as_tensor(x).cpu().numpy() for k, x in own.items()}
            for name, own in found.items()
        }
        return ListRecord(length, scores)

    @abstractmethod
    def test(
        self, model: Any, studied: Tensor, related: Tensor, unrelated: Tensor
    ) -> dict[str, dict[str, Any]]:
        """Each condition's scores. The other patterns are new: of the list's families, and not."""


def area_under_roc(old: np.ndarray, new: np.ndarray) -> float:
    """The chance that one of a subject's (subject, item) old items outscores one of its new."""
    is_old = np.arange(old.shape[1] + new.shape[1]) < old.shape[1]
    return float(np.mean([roc_auc_score(is_old, own) for own in np.hstack([old, new])]))
