"""The order of free recall. `recalls` is (subject, output) places in the list, none twice."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Ints = NDArray[np.int64]


def _choices(recalls: Ints, length: int) -> Iterator[tuple[Ints, NDArray[np.bool_], Ints]]:
    """At each transition: every (subject, item) lag, whether that item is left, and the lag
    taken."""
    is_left = np.ones((len(recalls), length), bool)
    for last, following in zip(recalls.T, recalls.T[1:], strict=False):
        lags = np.arange(length) - last[:, None]
        is_left = is_left & (lags != 0)
        yield lags, is_left, following - last


def lag_crp(recalls: Ints, length: int) -> pd.Series:
    """By lag, how often it was taken of the times that it could have been (Kahana 1996)."""
    made, possible = np.zeros((2, 2 * length - 1))
    for lags, is_left, taken in _choices(recalls, length):
        made += np.bincount(taken + length - 1, minlength=len(made))
        possible += np.bincount(lags[is_left] + length - 1, minlength=len(made))
    return pd.Series(made, pd.RangeIndex(1 - length, length, name="lag")) / possible


def temporal_factor(recalls: Ints, length: int) -> float:
    """The share of the other items left that lay farther off than the one recalled next, with ties
    as a half (Polyn et al. 2009). Chance is 0.5."""
    balances = [
        (np.sign(abs(lags) - abs(taken)[:, None]) * is_left).sum(axis=1).mean() / others
        for lags, is_left, taken in _choices(recalls, length)
        if (others := is_left[0].sum() - 1)
    ]
    return float(0.5 + 0.5 * np.mean(balances))
