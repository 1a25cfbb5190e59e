"""Prediction accuracy on chosen steps, and against how much of a world was seen."""

import numpy as np

from analysis.spatial.rate_maps import Bools, Floats, Ints


def accuracy(correct: Floats, events: Bools) -> float:
    """Mean of `correct` over `events`; NaN when there is none."""
    return float(correct[events].mean()) if events.any() else float("nan")


def tenths_seen(is_new: Bools, totals: Ints) -> Ints:
    """(walk, time): in which tenth, 0 to 9, the share seen *before* each step lies."""
    seen: Ints = np.cumsum(is_new, axis=1) - is_new
    tenth: Ints = np.minimum(10 * seen // totals[:, None], 9)
    return tenth
