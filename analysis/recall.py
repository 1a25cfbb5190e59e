"""The order of free recall. `recalls` is (subject, output) places in the list, none twice."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Ints = NDArray[np.int64]


def _choices(recalls: Ints, length: int) -> tuple[Ints, NDArray[np.bool_], Ints]:
    """For each (subject, transition): every item's lag, whether it was left, and the lag taken."""
    items = np.arange(length)
    is_left = (recalls[:, :-1, None] == items).cumsum(axis=1) == 0
    return items - recalls[:, :-1, None], is_left, np.diff(recalls)


def lag_crp(recalls: Ints, length: int) -> pd.Series:
    """By lag, how often it was taken of the times that it could have been (Kahana 1996)."""
    lags, is_left, taken = _choices(recalls, length)
    made, possible = (
        pd.Series(np.bincount(x + length - 1, minlength=2 * length - 1), range(1 - length, length))
        for x in (taken.ravel(), lags[is_left])
    )
    return (made / possible).rename_axis("lag")


def temporal_factor(recalls: Ints, length: int) -> float:
    """The share of the other items left that lay farther off than the one recalled next, with ties
    as a half (Polyn et al. 2009). Chance is 0.5."""
    lags, is_left, taken = _choices(recalls, length)
    others = is_left.sum(axis=-1) - 1
    balance = (np.sign(abs(lags) - abs(taken)[..., None]) * is_left).sum(axis=-1)
    return float(0.5 + 0.5 * (balance[others > 0] / others[others > 0]).mean())
