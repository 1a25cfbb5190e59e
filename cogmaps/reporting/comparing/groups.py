"""Runs that differ only in their seed, and which groups may be set against each other."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from analysis.stats.intervals import mean_interval
from cogmaps.reporting.comparing.runs import Stored, what_differs

FEW = 3  # settings, which fit in a legend


@dataclass
class Group:
    name: str  # its number in the table
    differences: dict[str, Any]
    runs: list[Stored]
    # Why its figures are not comparable with the reference group's: section -> reason. A section
    # is "world", "learns", or a probe's name.
    unlike: dict[str, str] = field(default_factory=dict)
    telling: Sequence[str] = ()  # the few settings that are enough to tell all groups apart

    @property
    def label(self) -> str:
        shown = {key: self.differences[key] for key in self.telling if key in self.differences}
        words = [
            str(value) if key in ("model", "world") else f"{key.split('.', 1)[-1]}={value}"
            for key, value in shown.items()
        ]
        words += ["…"] * (len(shown) < len(self.differences))
        return f"{self.name}: {', '.join(words)}" if words else self.name

    def mark(self, probe: str) -> str:
        return "†" if self.unlike.keys() & {"world", "learns", probe} else ""

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """(seed, metric)."""
        return pd.DataFrame([run.metrics for run in self.runs], dtype=float).drop(columns="step")

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """(metric, mean | low | high)."""
        return pd.DataFrame(mean_interval(self.metrics.to_numpy())._asdict(), self.metrics.columns)

    def basis(self) -> dict[str, dict[str, Any]]:
        """What was measured and how, by section."""
        run = self.runs[0]
        basis: dict[str, dict[str, Any]] = {
            "learns": {"learns": run.record.get("learns", "across_worlds")}
        }
        for key, value in run.settings.items():
            first, *rest = key.split(".")
            if first == "world" or (first == "probe" and rest):
                basis.setdefault("world" if first == "world" else rest[0], {})[key] = value
        return basis


def form_groups(runs: Sequence[Stored]) -> tuple[list[Group], list[tuple[Stored, str]]]:
    """The groups, and the runs that are left out, each with the reason."""
    left_out = [(run, _why_not(run)) for run in runs if not run.metrics]
    scored = [run for run in runs if run.metrics]
    groups: dict[str, Group] = {}
    for run, (_, row) in zip(scored, what_differs(scored).iterrows(), strict=True):
        differences = {str(key): value for key, value in row.dropna().items()}
        # A run of one seed twice is no second sample.
        recipe = sorted((k, repr(v)) for k, v in run.settings.items() if k != "seed")
        group = groups.setdefault(repr(recipe), Group(str(len(groups) + 1), differences, []))
        twins = [other for other in group.runs if other.settings["seed"] == run.settings["seed"]]
        if twins:
            left_out.append((run, f"the same settings and seed as {twins[0].folder.path}"))
        else:
            group.runs.append(run)
    _mark(list(groups.values()))
    telling = _telling([group.differences for group in groups.values()])
    for group in groups.values():
        group.telling = telling
    return list(groups.values()), left_out


def _telling(differences: Sequence[dict[str, Any]]) -> list[str]:
    """All the settings that differ if they are few. Otherwise the kinds of model and world, and
    then whichever tells the most groups apart, until all are."""
    keys = list(dict.fromkeys(key for own in differences for key in own))

    def n_told(chosen: list[str]) -> int:
        return len({repr([own.get(key) for key in chosen]) for own in differences})

    chosen = [key for key in keys if len(keys) <= FEW or key in ("model", "world")]
    while n_told(chosen) < n_told(keys):
        chosen.append(max(keys, key=lambda key: n_told([*chosen, key])))
    return chosen


def _why_not(run: Stored) -> str:
    if run.status == "finished":
        return "not evaluated"
    return f"{run.status}: {run.error}" if run.error else run.status


def _mark(groups: list[Group]) -> None:
    """Each section is held against the first group that has its commonest settings."""
    bases = [group.basis() for group in groups]
    for section in dict.fromkeys(section for basis in bases for section in basis):
        having = [
            (g, basis[section]) for g, basis in zip(groups, bases, strict=True) if section in basis
        ]
        usual = Counter(repr(sorted(own.items())) for _, own in having).most_common(1)[0][0]
        reference, wanted = next(x for x in having if repr(sorted(x[1].items())) == usual)
        for group, own in having:
            if keys := [key for key in wanted | own if own.get(key) != wanted.get(key)]:
                key = keys[0]
                group.unlike[section] = (
                    f"{key} is {own.get(key)}, and in group {reference.name} {wanted.get(key)}"
                )
