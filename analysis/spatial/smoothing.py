"""Gaussian smoothing of rate maps, by a width that each unit's own activity chooses."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Floats = NDArray[np.floating]

WIDTHS = (2.0, 1.4, 1.0, 0.7)  # s.d. in bins: the usual one, and then finer ones
GOOD_ENOUGH = 0.85  # of the variance that the best width predicts


def smooth(maps: Floats, widths: float | Floats) -> Floats:
    """(..., y, x) maps by one width, or (unit, y, x) maps by a width each."""
    if np.ndim(widths) == 0:
        smoothed: Floats = ndimage.gaussian_filter(maps, widths, mode="constant", axes=(-2, -1))
        return smoothed
    smoothed = np.empty((np.size(widths), *maps.shape[1:]))
    for width in np.unique(widths):
        own = widths == width
        smoothed[own] = smooth(maps if len(maps) == 1 else maps[own], width)
    return smoothed


def choose_widths(sums: Sequence[Floats], dwell: Sequence[Floats]) -> Floats:
    """For each unit, the first of `WIDTHS` with which either half of the data predicts the other
    nearly as well as with the best. Each half's sums and dwell are (unit or 1, y, x)."""
    counts, time = np.stack(sums), np.stack(dwell)  # (half, unit or 1, y, x)
    mean = counts.sum(axis=(0, 2, 3)) / np.maximum(time.sum(axis=(0, 2, 3)), 1e-300)
    excess = counts - mean[:, None, None] * time
    scale = abs(excess).max(axis=(0, 2, 3), keepdims=True) / time.max()
    excess, time = (x.astype(np.float32) for x in (excess / np.where(scale > 0, scale, 1), time))
    gains = np.empty((len(WIDTHS), len(mean)))
    for k, width in enumerate(WIDTHS):
        guess = smooth(excess, width) / np.maximum(smooth(time, width), 1e-30)
        # The fall in the other half's squared error, from that of a flat map.
        gains[k] = (guess * (2 * excess[::-1] - guess * time[::-1])).sum(axis=(0, 2, 3))
    best = gains.max(axis=0)
    widths: Floats = np.take(WIDTHS, ((gains >= GOOD_ENOUGH * best) | (best <= 0)).argmax(axis=0))
    return widths
