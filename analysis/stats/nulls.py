"""Circular shifts, and p-values against any null."""

import numpy as np
from numpy.typing import ArrayLike

from analysis.spatial.rate_maps import Floats, Ints

ALPHA = 0.05
MIN_SHUFFLES = 20  # with fewer, no p-value can fall below ALPHA
MARGIN = 0.05  # of the recording: a smaller shift would leave activity near its own behaviour


def circular_shifts(n_samples: int, n_shuffles: int, rng: np.random.Generator) -> Ints:
    """Shifts in samples. Rolling samples keeps every spike inside the recording and out of its
    gaps, and keeps the time course of both activity and behaviour."""
    least = max(round(MARGIN * n_samples), 1)
    return rng.integers(least, max(n_samples - least, least), n_shuffles, endpoint=True)


def p_values(observed: ArrayLike, null: ArrayLike) -> Floats:
    """The share of (shuffle, ...) `null` at or above `observed`, which counts as one of them."""
    observed = np.asarray(observed, dtype=float)
    null = np.reshape(null, (-1, *observed.shape))
    n = np.isfinite(null).sum(axis=0)
    p = (1 + (null >= observed - 1e-9).sum(axis=0)) / (1 + n)
    return np.where(np.isfinite(observed) & (n > 0), p, np.nan)
