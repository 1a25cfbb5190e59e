"""How many patterns can a memory complete, hold, and know for old?"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import torch
from pydantic import PositiveFloat
from torch import Tensor

from analysis.plots.line_figures import Lines, lines
from classic.probes.memory.lists import RECALLED, ListProbe, ListRecord, area_under_roc
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel
from cogmaps.modeling import State
from cogmaps.modeling.memories import Memories, Memory, agreement, completion, some_items

KEPT = 0.9  # of the patterns must be stable, within capacity
N_LOADS = 14
CURVES = {
    "completion": "r over the hidden half",
    "stable": "share",
    "familiarity": "area under ROC",
}


def stable_share(memory: Memory, held: State, codes: Tensor) -> float:
    """Of whole patterns, those that recall themselves."""
    r = agreement(memory.recall(held, codes), codes, torch.ones_like(codes))
    return float((r >= RECALLED).float().mean())


def capacity(memory: Memory, codes: Tensor, counts: list[int], shares: list[float]) -> float:
    """Patterns a unit, by bisection between the first count that fails and the one before. It is
    NaN if none does."""
    failed = [count for count, share in zip(counts, shares, strict=True) if share < KEPT]
    if not failed:
        return math.nan
    low, high = max((count for count in counts if count < failed[0]), default=0), failed[0]
    while high - low > max(1, 0.01 * high):
        some = codes[:, : (middle := (low + high) // 2)]
        holds = stable_share(memory, memory.store(some), some_items(some)) >= KEPT
        low, high = (middle, high) if holds else (low, middle)
    return low / codes.shape[-1]


class Capacity(ListProbe):
    """The load is the number of patterns for each unit. It rises from `light` to the whole list."""

    writes = ("loads.csv",)
    metrics = (
        Metric(
            "{network}/completion",
            "correlation",
            "How well the hidden half of a stored pattern is recalled from the other half, at the "
            "lightest load.",
            controls=("unstored",),
            headline=True,
        ),
        Metric(
            "{network}/full_completion",
            "correlation",
            "How well the hidden half of a stored pattern is recalled, with the whole list stored.",
        ),
        Metric(
            "{network}/full_familiarity",
            "area under ROC",
            "The chance that a stored pattern seems more familiar than a new one, with the whole "
            "list stored. Chance is 0.5.",
        ),
        Metric(
            "{network}/capacity",
            "patterns per unit",
            "The greatest load at which nine in ten stored patterns recall themselves. It is "
            "undefined if the whole list does.",
            headline=True,
        ),
    )
    controls = (Control("unstored", "The same test with new patterns, which were never stored."),)

    def __init__(self, light: PositiveFloat = 0.05) -> None:
        super().__init__()
        self.light = light

    def test(
        self, model: Memories, studied: Tensor, related: Tensor, unrelated: Tensor
    ) -> dict[str, dict[str, Any]]:
        _, length, size = studied.shape
        fewest = np.clip(self.light * size, 1, length)
        counts = np.unique(np.geomspace(fewest, length, N_LOADS).round().astype(int)).tolist()
        found = {}
        for name, memory in model.networks.items():
            codes, rows = memory.code(studied), []
            new = memory.code(some_items(related))
            for count in counts:
                held, old = memory.store(codes[:, :count]), some_items(codes[:, :count])
                scores = [memory.familiarity(held, x).cpu().numpy() for x in (old, new)]
                rows.append(
                    {
                        "load": count / size,
                        "completion": float(completion(memory, held, old).mean()),
                        "unstored": float(completion(memory, held, new).mean()),
                        "stable": stable_share(memory, held, old),
                        "familiarity": area_under_roc(*scores),
                    }
                )
            table = pd.DataFrame(rows).to_dict("list")
            found[name] = {str(k): x for k, x in table.items()} | {
                "capacity": capacity(memory, codes, counts, table["stable"]),
            }
        return found

    def measure(self, record: ListRecord) -> Findings:
        findings, tables = Findings({}), []
        for name, known in record.scores.items():
            findings.metrics |= {
                f"{name}/completion": known["completion"][0],
                f"{name}/full_completion": known["completion"][-1],
                f"{name}/full_familiarity": known["familiarity"][-1],
                f"{name}/capacity": float(known["capacity"]),
            }
            findings.baselines[f"unstored/{name}/completion"] = known["unstored"][0]
            columns = {k: x for k, x in known.items() if x.ndim}
            tables.append(pd.DataFrame({"network": name} | columns))
        findings.tables["loads"] = pd.concat(tables)
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        panels = {}
        for score, what in CURVES.items():
            table = own.tables["loads"].pivot(index="load", columns="network", values=score)
            panels[score] = Lines(table, what, "log", y_range=(0, 1))
        yield Panel(
            "capacity",
            "Capacity",
            "Against the patterns stored for each unit. Left: completion from a half. Middle: "
            f"whole patterns that recall themselves with r ≥ {RECALLED}. Right: how well "
            "familiarity tells old patterns from new ones.",
            lines(panels),
            shows=(*own.metrics, *own.baselines),
        )
