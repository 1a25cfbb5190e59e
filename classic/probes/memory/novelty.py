"""Are like patterns kept apart, and does a mismatch switch the circuit from recall to storing?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from analysis.plots.figures import grouped_bars
from classic.memory.circuit import Circuit
from classic.probes.memory.lists import RECALLED, ListProbe, ListRecord
from cogmaps.evaluation.metrics import Metric
from cogmaps.evaluation.probe import Findings, Names, Panel
from cogmaps.modeling.memories import Memories, completion, half_hidden, some_items
from envs.tasks.patterns import Patterns

KINDS = ("old", "partial", "lure", "new")


class Novelty(ListProbe):
    """A lure is a new pattern of a studied family. Overlap is measured in a blank circuit, between
    patterns of one family."""

    metrics = (
        Metric(
            "{network}/recalled",
            "share of patterns",
            "Stored patterns whose hidden half comes back from the other half with a correlation "
            "of 0.9 or more.",
            headline=True,
        ),
        Metric(
            "{network}/{cue}_mismatch",
            "index, 0 to 1",
            "The mean mismatch between a cue and what it recalls. The cue is old (stored), "
            "partial (half of that), a lure (new, of a stored family) or new.",
        ),
        Metric(
            "{network}/{cue}_acetylcholine",
            "index, 0 to 1",
            "The mean level of acetylcholine that an old, partial, lure or new cue evokes. At 1 "
            "the circuit only stores, and at 0 it only recalls.",
        ),
        Metric(
            "{network}/{region}_overlap",
            "cosine",
            "How alike a region's codes are for two patterns of one family. Pattern separation "
            "lowers it.",
        ),
    )

    def placeholders(self, model: Memories, world: Patterns) -> Names:
        return {**super().placeholders(model, world), "cue": KINDS}

    def test(
        self, model: Memories, studied: Tensor, related: Tensor, unrelated: Tensor
    ) -> dict[str, dict[str, Any]]:
        found: dict[str, dict[str, Any]] = {}
        step = self.world.n_families
        for name, memory in model.networks.items():
            codes = memory.code(studied)
            held, old = memory.store(codes), some_items(codes)
            own = found[name] = {"recalled": completion(memory, held, old) >= RECALLED}
            if not isinstance(memory, Circuit):
                continue
            lure, new = (memory.code(some_items(x)) for x in (related, unrelated))
            for kind, cues in zip(KINDS, (old, half_hidden(old), lure, new), strict=True):
                response = memory.respond(held, cues)
                own[f"{kind}_mismatch"] = response.mismatch
                own[f"{kind}_acetylcholine"] = response.acetylcholine
            both = torch.cat([codes, memory.code(related[:, :step])], dim=1)
            for layer, x in memory.respond(memory.store(codes[:, :0]), both).layers.items():
                own[f"{layer}_overlap"] = torch.cosine_similarity(x[:, step:], x[:, :-step], dim=-1)
        return found

    def measure(self, record: ListRecord) -> Findings:
        return Findings(
            {
                f"{name}/{score}": float(values.mean())
                for name, own in record.scores.items()
                for score, values in own.items()
            },
            details={"names": list(record.scores)},
        )

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        names, scores = own.details["names"], own.metrics
        overlaps = dict.fromkeys(k.partition("/")[2] for k in scores if k.endswith("_overlap"))
        columns = ["recalled", *overlaps]
        bars = {name: [scores.get(f"{name}/{k}", np.nan) for k in columns] for name in names}
        yield Panel(
            "separation",
            "Recall and separation",
            f"Recalled: half cues whose hidden half comes back with r ≥ {RECALLED}. Overlap: the "
            "share of active cells that two patterns of one family have in common.",
            grouped_bars(bars, [k.replace("_", " ") for k in columns], "share"),
            shows=tuple(f"{name}/{k}" for name in names for k in columns),
        )
        if f"{names[0]}/old_mismatch" in scores:
            keys = {
                k: [f"{names[0]}/{kind}_{k}" for kind in KINDS]
                for k in ("mismatch", "acetylcholine")
            }
            yield Panel(
                "novelty",
                "Mismatch and acetylcholine",
                f"In the {names[0]} circuit: for studied patterns, halves of them, new patterns of "
                "their families (lures), and unrelated ones.",
                grouped_bars(
                    {k: [scores[x] for x in row] for k, row in keys.items()}, KINDS, "level"
                ),
                shows=tuple(x for row in keys.values() for x in row),
            )
