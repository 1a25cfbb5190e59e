"""What the probes ask of simulated subjects, who learn as they go through a protocol."""

from abc import abstractmethod
from typing import NamedTuple

from cogmaps.modeling.contract import SelfUpdatingModel
from cogmaps.modeling.state_graphs import Floats


class TrialLog(NamedTuple):
    """Tests change no weight. One comes before the first block and one after each, so far."""

    responses: Floats  # (subject, test, stimulus, outcome) from 0 to 1
    distances: dict[str, Floats]  # layer -> (subject, test, pair) between two stimuli's codes
    overlaps: dict[str, Floats]  # likewise, the cosine between them
    errors: Floats | None  # (subject, block) the hippocampus's squared error, a trial


class Subjects(SelfUpdatingModel):
    """Takes an `envs.conditioning.world.TrialSpec`. Each row of a batch is a subject with its own
    weights, in each of some conditions."""

    world_kinds = ("conditioning",)
    learns = "one_world"
    batch_words = "subjects a group"
    test_words = "Tests with frozen weights, after each block of trials."

    @abstractmethod
    def trial_logs(self) -> dict[str, TrialLog]:
        """By condition."""
