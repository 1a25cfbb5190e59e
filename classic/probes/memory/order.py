"""In what order does a list come back, when nothing cues it?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from torch import Tensor

from analysis.behaviour.recall import lag_crp, temporal_factor
from analysis.plots.line_figures import Lines, lines
from classic.memory.context import TemporalContext
from classic.probes.memory.lists import ListProbe, ListRecord
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Names, Panel
from envs.tasks.patterns import Patterns

LAGS = 5  # that are drawn, each way


class Order(ListProbe):
    """Recency alone makes recalls neighbours. The control for that is each subject's own recalls in
    a shuffled order."""

    writes = ("lag_crp.csv",)
    model_class = TemporalContext
    metrics = (
        Metric(
            "{condition}/recency",
            "index, 0 to 1",
            "The mean place in the list of the item that is recalled first: 0 is the start, and 1 "
            "the end.",
            headline=True,
        ),
        Metric(
            "{condition}/contiguity",
            "index, 0 to 1",
            "The share of the remaining items that lay farther off in the list than the one "
            "recalled next (Polyn et al. 2009). Chance is 0.5.",
            controls=("shuffled",),
            headline=True,
        ),
        Metric(
            "{condition}/forward_bias",
            "index, 0 to 1",
            "The probability of recalling the next item of the list, over that of recalling "
            "either neighbour. It is 0.5 with no bias.",
        ),
    )
    controls = (Control("shuffled", "Each subject's own recalls in a random order."),)

    def placeholders(self, model: TemporalContext, world: Patterns) -> Names:
        return {"condition": model.conditions}

    def test(
        self, model: TemporalContext, studied: Tensor, related: Tensor, unrelated: Tensor
    ) -> dict[str, dict[str, Any]]:
        return {name: {"recalls": x} for name, x in model.recall_freely(studied).items()}

    def measure(self, record: ListRecord) -> Findings:
        findings, length = Findings({}), record.length
        rng = np.random.default_rng(record.seed)
        curves: dict[str, dict[str, pd.Series]] = {"first recall": {}, "recall": {}, "lag-CRP": {}}
        for name, own in record.scores.items():
            recalls = own["recalls"]
            for title, said in {"first recall": recalls[:, 0], "recall": recalls.ravel()}.items():
                shares = np.bincount(said, minlength=length) / len(recalls)
                curves[title][name] = pd.Series(
                    shares, pd.RangeIndex(1, length + 1, name="position")
                )
            crp = lag_crp(recalls, length)
            curves["lag-CRP"][name] = crp.loc[-LAGS:LAGS]
            findings.metrics |= {
                f"{name}/recency": recalls[:, 0].mean() / (length - 1),
                f"{name}/contiguity": temporal_factor(recalls, length),
                f"{name}/forward_bias": crp[1] / ((crp[1] + crp[-1]) or np.nan),
            }
            shuffled = temporal_factor(rng.permuted(recalls, axis=1), length)
            findings.baselines[f"shuffled/{name}/contiguity"] = shuffled
        findings.details = {title: pd.DataFrame(each) for title, each in curves.items()}
        findings.tables["lag_crp"] = findings.details["lag-CRP"].reset_index()
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        yield Panel(
            "order",
            "Free recall",
            "Left and middle: the chance that each item of the list is recalled first, and at all. "
            "Right: the chance that the next recall lies at each lag, where it could.",
            lines(
                {
                    title: Lines(table, "probability", gaps=True)
                    for title, table in own.details.items()
                }
            ),
            shows=(*own.metrics, *own.baselines),
        )
