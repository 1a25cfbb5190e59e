"""Judging metrics against an experiment's bounds."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cogmaps.config.settings import Bound

Metrics = Mapping[str, float | None]


@dataclass(frozen=True)
class Verdict:
    metric: str
    bound: Bound
    values: tuple[float | None, ...]  # one for each seed
    measured: bool  # false when the probe that gives the metric was left out

    @property
    def value(self) -> float | None:
        """The median. It is undefined if any seed is: leaving that seed out would flatter it."""
        defined = [value for value in self.values if value is not None]
        return statistics.median(defined) if len(defined) == len(self.values) else None

    @property
    def holds(self) -> bool:
        """A metric with no limits is only reported."""
        low, high, value = self.bound.min, self.bound.max, self.value
        return not self.condition or (
            value is not None and (low is None or value >= low) and (high is None or value <= high)
        )

    @property
    def word(self) -> str:
        if not self.condition:
            return "reported"
        return "holds" if self.holds else "MISS" if self.measured else "unmeasured"

    @property
    def condition(self) -> str:
        limits = ((">=", self.bound.min), ("<=", self.bound.max))
        return " and ".join(f"{sign} {limit:g}" for sign, limit in limits if limit is not None)


def judge(expect: Mapping[str, Bound], runs: Sequence[Metrics]) -> list[Verdict]:
    return [
        Verdict(metric, bound, tuple(run.get(metric) for run in runs), metric in runs[0])
        for metric, bound in expect.items()
    ]


def show(value: float | None) -> str:
    if value is None:
        return "undefined"
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 1000 else f"{value:.4f}"
