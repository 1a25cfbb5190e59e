"""Which does a memory keep better: the start of a list, or its end?"""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import torch
from pydantic import PositiveInt
from torch import Tensor

from analysis.plots.line_figures import Lines, lines
from analysis.stats.intervals import mean_interval
from classic.probes.memory.lists import ListProbe, ListRecord
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel
from cogmaps.modeling.memories import Memories, completion, some_items


class Ages(ListProbe):
    """The list is cut into `n_parts`. Recent is the last one, and remote the list's first half."""

    writes = ("ages.csv",)
    metrics = (
        Metric(
            "{network}/recent",
            "correlation",
            "How well the hidden half of a pattern is recalled from the other half, for the last "
            "part of the list.",
            headline=True,
        ),
        Metric(
            "{network}/remote",
            "correlation",
            "How well the hidden half of a pattern is recalled from the other half, for the first "
            "half of the list.",
            controls=("unstored",),
            headline=True,
        ),
    )
    controls = (Control("unstored", "The same test with new patterns, which were never stored."),)

    def __init__(self, n_parts: PositiveInt = 20) -> None:
        super().__init__()
        self.n_parts = n_parts

    def test(
        self, model: Memories, studied: Tensor, related: Tensor, unrelated: Tensor
    ) -> dict[str, dict[str, Any]]:
        found = {}
        for name, memory in model.networks.items():
            codes, new = memory.code(studied), memory.code(some_items(related))
            with torch.random.fork_rng([codes.device] * codes.is_cuda):  # the same luck for each
                held = memory.store(codes)
                old, unstored = (completion(memory, held, x) for x in (codes, new))
            found[name] = {"old": old, "new": unstored}
        return found

    def measure(self, record: ListRecord) -> Findings:
        findings, length = Findings({}), record.length
        ages = pd.Series(range(length - 1, -1, -1))
        parts = (ages * self.n_parts // length).rename("age")
        means, errors = {}, {}
        for name, own in record.scores.items():
            items = pd.DataFrame(own["old"].T)
            curves = items.groupby(parts).mean()
            interval = mean_interval(curves.to_numpy().T)
            means[name], errors[name] = interval.mean, interval.high - interval.mean
            findings.metrics[f"{name}/recent"] = float(interval.mean[0])
            findings.metrics[f"{name}/remote"] = float(items[: length // 2].mean().mean())
            findings.baselines[f"unstored/{name}/remote"] = float(own["new"].mean())
        findings.tables["ages"] = pd.DataFrame(means, curves.index).reset_index()
        findings.details["errors"] = pd.DataFrame(errors, curves.index)
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        table, errors = own.tables["ages"].set_index("age"), own.details["errors"]
        yield Panel(
            "ages",
            "Memory by age",
            "Completion from a half, once the whole list has been met. It is cut into "
            f"{len(table)} parts, and the last has age 0. Bands are 95% intervals over subjects.",
            lines(
                {
                    "completion": Lines(
                        table, "r over the hidden half", errors=errors, y_range=(0, 1)
                    )
                }
            ),
            shows=(*own.metrics, *own.baselines),
        )
