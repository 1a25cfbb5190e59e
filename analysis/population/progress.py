"""Progress from one item of a lap to the next, and tuning to it (El-Gaby et al. 2024)."""

from typing import NamedTuple

import numpy as np

from analysis.spatial.rate_maps import Floats, Ints, to_rates, totals

N_BINS = 4  # of progress between two items


class Timing(NamedTuple):
    """Each is (trial, time)."""

    elapsed: Ints  # steps since the last item
    gap: Ints  # steps from that item to the next; -1 if the trial ends first
    progress: Ints  # the bin of elapsed / gap; -1 likewise


def timing(is_item: np.ndarray) -> Timing:
    """Every trial starts with an item."""
    time = np.arange(is_item.shape[1])
    last = np.maximum.accumulate(np.where(is_item, time, 0), axis=1)
    later = np.where(np.roll(is_item, -1, axis=1) & (time < time[-1]), time + 1, 2 * len(time))
    following = np.minimum.accumulate(later[:, ::-1], axis=1)[:, ::-1]
    gap = np.where(following < len(time), following - last, -1)
    return Timing(time - last, gap, np.where(gap > 0, N_BINS * (time - last) // gap, -1))


def tuning(activity: Floats, labels: Ints, n_labels: int) -> tuple[Floats, Floats]:
    """From (sample, unit): each unit's mean for each label, and the share of its variance that
    those explain, adjusted for their number. That is NaN for a unit that never changes."""
    means = to_rates(*totals(activity, np.ones(len(labels)), labels, n_labels))
    left = ((activity - means.T[labels]) ** 2).sum(axis=0) / max(len(labels) - len(set(labels)), 1)
    variance = activity.var(axis=0, ddof=1)
    return means, 1 - left / np.where(variance > 1e-12, variance, np.nan)
