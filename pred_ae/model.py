"""The cortico-hippocampal model (Gluck, Myers and Meeter 2005), under the model contract."""

import bisect
import zlib
from collections import defaultdict
from typing import Annotated, Any, ClassVar, get_args

import torch
from pydantic import BeforeValidator, Field, NonNegativeFloat
from torch import Tensor

from cogmaps.modeling import (
    Metrics,
    Output,
    SelfUpdatingModel,
    SettingError,
    Silence,
    State,
    known_layers,
)
from envs.conditioning.world import TrialBatch, TrialInputs, TrialSpec
from pred_ae import settings
from pred_ae.cohort import Cohort, Condition, Named, TrialLog

MAX_DOSE = 10_000


def _listed(given: Any) -> list[Any]:
    conditions, names = given if isinstance(given, list) else [given], get_args(Named)
    for condition in conditions:
        is_dose = type(condition) in (int, float) and 0 <= condition <= MAX_DOSE
        if not (is_dose or condition in names):
            raise ValueError(f"choose from {', '.join(names)}, or a dose from 0 to {MAX_DOSE:,}")
    return conditions


Conditions = Annotated[
    list[Condition], Field(min_length=1, max_length=20), BeforeValidator(_listed)
]


class CorticoHippocampal(SelfUpdatingModel):
    """Each condition has subjects of its own, and all get the same trials. An update takes them
    through a chunk, a trial at a time. Each row of a batch is a subject with its own weights."""

    layer_meanings: ClassVar = {
        "hippocampus": "hippocampus stands for the hippocampal region: a code that compresses "
        "cues that occur together and separates those that predict different "
        "outcomes.",
        "cerebellum": "cerebellum stands for the cerebellum: the hidden layer from which the "
        "conditioned response is learned.",
        "entorhinal": "entorhinal stands for entorhinal cortex: competing cells that compress "
        "cues that occur together.",
        "dentate": "dentate stands for the dentate gyrus: a second layer of competing cells, with "
        "input from entorhinal cortex.",
    }
    world_kinds = ("conditioning",)
    learns = "one_world"
    batch_words = "subjects a group"
    test_words = "Tests with frozen weights, after each block of trials."

    def __init__(
        self,
        spec: TrialSpec,
        conditions: Conditions,
        context: settings.ContextSettings,
        hippocampus: settings.HippocampusSettings,
        cerebellum: settings.CerebellumSettings,
        entorhinal: settings.CompetitiveSettings,
        dentate: settings.CompetitiveSettings,
        acetylcholine: settings.AcetylcholineSettings,
        rescorla_wagner_rate: NonNegativeFloat,
    ) -> None:
        super().__init__()
        anatomy = settings.Anatomy(
            context=context,
            hippocampus=hippocampus,
            cerebellum=cerebellum,
            entorhinal=entorhinal,
            dentate=dentate,
            acetylcholine=acetylcholine,
            rescorla_wagner_rate=rescorla_wagner_rate,
        )
        self.spec, self.n_trials = spec, 0  # so far
        self.names = [c if isinstance(c, str) else f"dose_{c:g}" for c in conditions]
        if len(set(self.names)) < len(self.names):
            raise SettingError("conditions lists one condition twice")
        seed = int(torch.randint(2**30, ()))
        self.cohorts: dict[str, Cohort] = {}
        for name, condition in zip(self.names, conditions, strict=True):
            # So that a condition's subjects are the same whichever others are listed.
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(zlib.crc32(name.encode(), seed))
                self.cohorts[name] = Cohort(spec, condition, anatomy)
            self.add_module(name.replace(".", "_"), self.cohorts[name])

    def get_extra_state(self) -> Tensor:
        return torch.tensor(self.n_trials)

    def set_extra_state(self, state: Tensor) -> None:
        self.n_trials = int(state)

    def initial_state(self, batch_size: int) -> State:
        if batch_size != self.spec.n_subjects:
            raise ValueError(f"a batch has a row for each of the {self.spec.n_subjects} subjects")
        return {}

    def forward(self, inputs: TrialInputs, state: State, silence: Silence | None = None) -> Output:
        """(subject, trial, condition, outcome) responses, with no learning. A layer, named after
        its condition, is the code that they are read from."""
        silence, layers, responses = known_layers(silence, *self.names), {}, []
        for name, cohort in self.cohorts.items():
            code = cohort.responder(cohort.shown(inputs.stimuli))
            layers[name] = code * ~silence[name] if name in silence else code
            responses.append(cohort.responder.respond(layers[name]))
        return Output(torch.stack(responses, dim=2), layers, state)

    def update(self, output: Output, batch: TrialBatch, step: int) -> Metrics:
        """The loss is the squared error of the responses before the chunk. Nothing is learned past
        the protocol's end."""
        ends, first = self.spec.block_ends, self.n_trials
        self.n_trials = min(first + batch.inputs.stimuli.shape[1], ends[-1])
        kinds = torch.arange(self.spec.n_outcomes, device=output.predictions.device)
        outcomes = (batch.truth.outcomes[..., None] == kinds).to(output.predictions.dtype)
        rows: dict[str, list[Tensor]] = defaultdict(list)
        for name, cohort in self.cohorts.items():
            inputs = cohort.shown(batch.inputs.stimuli)
            for t, trial in enumerate(range(first, self.n_trials)):
                block = bisect.bisect_right(ends, trial)
                terms = cohort.learn(inputs[:, t, None], outcomes[:, t, None], trial, block)
                for term, values in terms.items():
                    rows[f"{name}_{term}"].append(values)
                if trial + 1 == ends[block]:
                    cohort.test(block + 1)
        loss = (output.predictions - outcomes[:, :, None]).square().sum(dim=-1).mean()
        return {"loss": loss} | {term: torch.stack(values).mean() for term, values in rows.items()}

    def trial_logs(self) -> dict[str, TrialLog]:
        ends = torch.tensor([0, *self.spec.block_ends])
        lengths = ends.diff()[ends[1:] <= self.n_trials]
        return {name: cohort.log(lengths) for name, cohort in self.cohorts.items()}
