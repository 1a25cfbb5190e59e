"""How soon subjects learn, and whether groups of them differ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats

from analysis.spatial.rate_maps import Bools, Floats, Ints

LEAST_D = 0.5
ROUNDING = 1e-6  # of float32 responses: a smaller difference is none


def blocks_to_criterion(passes: Bools, in_a_row: int) -> tuple[Ints, Bools]:
    """From (subject, test) passes, with test k after k blocks: the first of `in_a_row` passes, or
    of those that last to the end, and whether there is one. A subject with none counts as needing
    every block."""
    n_tests = passes.shape[1]
    padded = np.pad(passes, ((0, 0), (0, min(in_a_row, n_tests) - 1)), constant_values=True)
    runs = np.asarray(sliding_window_view(padded, min(in_a_row, n_tests), axis=1).all(axis=2))
    reached: Bools = np.asarray(runs.any(axis=1))
    return np.where(reached, runs.argmax(axis=1), n_tests - 1), reached


class Difference(NamedTuple):
    """Two readings, each (subject,). If `paired`, they come from the same subjects."""

    higher: Floats
    lower: Floats
    paired: bool = False

    @property
    def terms(self) -> list[Floats]:
        """Independent samples whose means add up to the difference."""
        return [self.higher - self.lower] if self.paired else [self.higher, -self.lower]


class EffectSize(NamedTuple):
    difference: float
    low: float  # the ends of its 95% interval
    high: float
    d: float

    @property
    def verdict(self) -> float:
        """1 if present, -1 if reversed, 0 if absent, and NaN if undefined."""
        if np.isnan(self.low):
            return np.nan
        is_clear = (self.low > 0 or self.high < 0) and abs(self.d) >= LEAST_D
        return int(np.sign(self.d)) if is_clear else 0


def effect_size(effect: Difference, less: Difference | None = None) -> EffectSize:
    """A difference of means, or the gap between two such differences in other subjects.

    The interval is Student's, by Welch and Satterthwaite. Cohen's d divides by the pooled s.d. of
    the readings themselves, also when they are paired, so that pairing does not inflate it.
    """
    terms = [*effect.terms, *(-term for term in (less.terms if less else []))]
    readings: Sequence[Floats] = [*effect[:2], *(less[:2] if less else ())]
    mean, n = sum(float(term.mean()) for term in terms), len(effect.higher)
    if n < 2 or np.isnan(mean):
        return EffectSize(mean, np.nan, np.nan, np.nan)
    if abs(mean) < ROUNDING:
        mean = 0.0
    errors = np.array([term.var(ddof=1) / len(term) for term in terms], dtype=float)
    half, sd = 0.0, np.sqrt(np.mean([x.var(ddof=1) for x in readings]))
    if errors.any():
        freedom = 1 / ((errors / errors.sum()) ** 2 / [len(x) - 1 for x in terms]).sum()
        half = stats.t.ppf(0.975, freedom) * np.sqrt(errors.sum())
    d = mean / sd if sd else np.copysign(np.inf, mean) if mean else 0.0
    return EffectSize(mean, mean - half, mean + half, float(d))
