"""Pearson correlations of maps, over the bins that both sides visited."""

import numpy as np
from scipy import fft

from analysis.rate_maps import Floats

MIN_OVERLAP = 20  # bins; a correlation over fewer is left undefined (Hafting et al. 2005)
FLAT = 1e-5  # a map whose s.d. is under this share of its size is constant but for rounding


def standardise(maps: Floats) -> Floats:
    """Z-score each unit over its finite entries. A constant or empty map becomes all NaN."""
    values = np.ma.masked_invalid(maps.reshape(len(maps), -1).astype(np.float64))
    spread = values.std(axis=1, keepdims=True)
    spread = np.ma.masked_where(spread <= FLAT * abs(values).max(axis=1, keepdims=True), spread)
    scores: Floats = ((values - values.mean(axis=1, keepdims=True)) / spread).filled(np.nan)
    return scores.reshape(maps.shape)


def map_correlation(first: Floats, second: Floats) -> Floats:
    """One r for each unit of two (unit, ...) stacks; NaN where it has no meaning."""
    both = (np.isfinite(first) & np.isfinite(second)).reshape(len(first), -1)
    a, b = (standardise(np.where(both, x.reshape(both.shape), np.nan)) for x in (first, second))
    n = both.sum(axis=1)
    defined = (n > 2) & np.isfinite(a * b).any(axis=1)
    return np.where(defined, np.nansum(a * b, axis=1) / np.maximum(n, 1), np.nan)


def autocorrelograms(maps: Floats) -> Floats:
    """r between each (unit, y, x) map and itself at every shift, as (unit, 2y - 1, 2x - 1)."""
    z = standardise(maps)
    visited = np.isfinite(z)
    z = np.where(visited, z, 0.0)
    height, width = maps.shape[1:]
    shape = (fft.next_fast_len(2 * height - 1), fft.next_fast_len(2 * width - 1, real=True))
    mask, first, second = (fft.rfft2(x, shape) for x in (visited.astype(float), z, z**2))

    def overlap_sum(a: np.ndarray, b: np.ndarray) -> Floats:
        sums = fft.irfft2(a * b.conj(), shape)
        wrapped: Floats = np.roll(sums, (height - 1, width - 1), axis=(1, 2))
        return wrapped[:, : 2 * height - 1, : 2 * width - 1]

    count = np.rint(overlap_sum(mask, mask))
    n = np.where(count >= MIN_OVERLAP, count, np.nan)
    mean = overlap_sum(first, mask) / n
    variance = overlap_sum(second, mask) / n - mean**2
    variance = np.where(variance > 1e-9, variance, np.nan)
    # The shifted copy's moments are those of the opposite shift.
    covariance = overlap_sum(first, first) / n - mean * mean[:, ::-1, ::-1]
    r: Floats = covariance / np.sqrt(variance * variance[:, ::-1, ::-1])
    return r
