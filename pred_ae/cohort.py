"""Every group's subjects in one condition, with the record of their tests."""

from typing import Literal, NamedTuple

import torch
from einops import rearrange, repeat
from torch import Tensor, nn

from cogmaps.modeling import Floats
from envs.conditioning.world import TrialSpec
from pred_ae.cerebellum import Cerebellum, RescorlaWagner
from pred_ae.regions import Cortical, Hippocampal
from pred_ae.settings import Anatomy

Named = Literal[
    "intact",
    "lesion",
    "selective_lesion",
    "dentate_spared",
    "septal_lesion",
    "anticholinergic",
    "agonist",
    "rescorla_wagner",
]
Condition = Named | float  # a number is a dose


class TrialLog(NamedTuple):
    """Tests change no weight. One comes before the first block and one after each, so far."""

    responses: Floats  # (subject, test, stimulus, outcome) from 0 to 1
    distances: dict[str, Floats]  # layer -> (subject, test, pair) between two stimuli's codes
    overlaps: dict[str, Floats]  # likewise, the cosine between them
    errors: Floats | None  # (subject, block) the hippocampus's squared error, a trial


class Cohort(nn.Module):
    stimuli: Tensor  # (subject, stimulus, input) cues are 0 or 1; a context is a random pattern
    pairs: Tensor  # (2, pair)
    responses: Tensor  # (subject, test, stimulus, outcome)
    likeness: Tensor  # (subject, test, pair, layer, distance | overlap)
    errors: Tensor  # (subject, block) sums over its trials

    def __init__(self, spec: TrialSpec, condition: Condition, anatomy: Anatomy) -> None:
        super().__init__()
        n, n_outcomes, context = spec.n_subjects, spec.n_outcomes, anatomy.context
        cues = torch.tensor([[k in s.cues for k in range(spec.n_cues)] for s in spec.stimuli])
        contexts = torch.rand(n, spec.n_contexts, context.n_units)
        parts = repeat(cues, "s c -> n s c", n=n), contexts[:, [s.context for s in spec.stimuli]]
        self.register_buffer("stimuli", torch.cat(parts, dim=-1))
        n_inputs = self.stimuli.shape[-1]
        scales = torch.tensor([1.0] * spec.n_cues + [context.spread] * (context.n_units + 1))

        self.responder: Cerebellum | RescorlaWagner
        self.region: Hippocampal | Cortical | None = None
        own = anatomy.cerebellum
        self.rate, self.adoption_rate = own.rate, own.adoption_rate
        if condition == "rescorla_wagner":
            self.responder = RescorlaWagner(n, n_inputs, n_outcomes)
            self.rate = anatomy.rescorla_wagner_rate
        else:
            self.responder = Cerebellum(n, own.spread * scales, own.n_units, n_outcomes)
        doses = {"intact": 1.0} | anatomy.acetylcholine.model_dump()
        if condition in ("selective_lesion", "dentate_spared"):
            self.region = Cortical(n, n_inputs, anatomy, dentate=condition == "dentate_spared")
        elif not isinstance(condition, str) or condition in doses:
            dose = doses[condition] if isinstance(condition, str) else condition
            self.region = Hippocampal(n, scales, n_outcomes, anatomy, dose)
        self.requires_grad_(False)

        self.layers, n_tests = list(self._codes(self.stimuli[:, :1])), len(spec.block_ends) + 1
        pairs = torch.tensor(spec.pairs, dtype=torch.long).view(-1, 2).T
        self.register_buffer("pairs", pairs, persistent=False)
        self.register_buffer("responses", torch.zeros(n, n_tests, len(spec.stimuli), n_outcomes))
        self.register_buffer("likeness", torch.zeros(n, n_tests, len(spec.pairs), 3, 2))
        self.register_buffer("errors", torch.zeros(n, n_tests - 1))
        self.test(0)

    def _codes(self, x: Tensor) -> dict[str, Tensor]:
        own = {"cerebellum": self.responder(x)} if isinstance(self.responder, Cerebellum) else {}
        return (self.region(x) if self.region else {}) | own

    def shown(self, stimuli: Tensor) -> Tensor:
        """(subject, trial) rows of the table, as (subject, trial, input)."""
        return self.stimuli.take_along_dim(stimuli.long()[..., None], dim=1)

    def learn(self, x: Tensor, outcomes: Tensor, trial: int, block: int) -> dict[str, Tensor]:
        """One trial. Every network answers before any has learned from it."""
        code = self.responder(x)
        self.responder.learn(code, outcomes, self.rate)
        if not (self.region and isinstance(self.responder, Cerebellum)):
            return {}
        target, terms = self.region.learn(x, outcomes, trial)
        self.responder.adopt(x, code, target, self.adoption_rate)
        if "error" in terms:
            self.errors[:, block] += terms["error"]
        return terms

    def test(self, number: int) -> None:
        self.responses[:, number] = self.responder.respond(self.responder(self.stimuli))
        codes = self._codes(self.stimuli.index_select(1, self.pairs.flatten()))
        for k, code in enumerate(codes.values()):
            a, b = rearrange(code, "s (two pair) unit -> two s pair unit", two=2)
            self.likeness[:, number, :, k, 0] = (a - b).norm(dim=-1)
            self.likeness[:, number, :, k, 1] = nn.functional.cosine_similarity(a, b, dim=-1)

    def log(self, block_lengths: Tensor) -> TrialLog:
        """Up to the end of these blocks."""
        n = len(block_lengths)
        likeness = self.likeness[:, : n + 1].cpu().numpy()
        distances, overlaps = (
            {layer: likeness[..., k, kind] for k, layer in enumerate(self.layers)}
            for kind in (0, 1)
        )
        errors = (self.errors[:, :n].cpu() / block_lengths).numpy()
        responses = self.responses[:, : n + 1].cpu().numpy()
        return TrialLog(
            responses, distances, overlaps, errors if "hippocampus" in distances else None
        )
