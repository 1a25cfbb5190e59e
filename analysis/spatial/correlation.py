"""Pearson correlations of maps, over the bins that both sides visited."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from analysis.spatial.rate_maps import Floats

MAX_DIRECT = 10_000  # bins; direct sums grow with their square
FLAT = 1e-5  # a map whose s.d. is under this share of its size is constant but for rounding


def standardise(maps: Floats) -> Floats:
    """Z-score each unit over its finite entries. A constant or empty map becomes all NaN."""
    flat = maps.reshape(len(maps), int(np.prod(maps.shape[1:]))).astype(np.float64)
    known = np.isfinite(flat)
    values, n = np.where(known, flat, 0), np.maximum(known.sum(axis=1, keepdims=True), 1)
    centred = flat - values.sum(axis=1, keepdims=True) / n
    spread = np.sqrt(np.where(known, centred**2, 0).sum(axis=1, keepdims=True) / n)
    varies = spread > FLAT * abs(values).max(axis=1, keepdims=True, initial=0)
    scores: Floats = centred / np.where(varies, spread, np.nan)
    return scores.reshape(maps.shape)


def map_correlation(first: Floats, second: Floats) -> Floats:
    """One r for each unit of two (unit, ...) stacks; NaN where it has no meaning."""
    both = np.isfinite(first) & np.isfinite(second)
    products = standardise(np.where(both, first, np.nan)) * standardise(
        np.where(both, second, np.nan)
    )
    space = tuple(range(1, both.ndim))
    n = np.isfinite(products).sum(axis=space)
    return np.where(n > 2, np.nansum(products, axis=space) / np.maximum(n, 1), np.nan)


def pearson(first: Floats, second: Floats) -> float:
    return float(map_correlation(np.ravel(first)[None], np.ravel(second)[None])[0])


class Shifts:
    """Sums over the overlap of two (..., y, x) arrays at every shift, by FFT."""

    def __init__(self, height: int, width: int) -> None:
        self.height, self.width = height, width
        self.shape = (
            fft.next_fast_len(2 * height - 1),
            fft.next_fast_len(2 * width - 1, real=True),
        )

    def spectrum(self, values: np.ndarray) -> np.ndarray:
        spectrum: np.ndarray = fft.rfft2(values.astype(float, copy=False), self.shape)
        return spectrum

    def sums(self, cross_spectrum: np.ndarray) -> Floats:
        """For spectrum(a) * conj(spectrum(b)): the sum of a(x + shift) b(x), no shift central."""
        dy, dx = np.ogrid[1 - self.height : self.height, 1 - self.width : self.width]
        wrapped: Floats = fft.irfft2(cross_spectrum, self.shape)
        centred: Floats = wrapped.take(dy[:, 0], axis=-2).take(dx[0], axis=-1)
        return centred


def min_overlap(height: int, width: int) -> int:
    """Bins needed for a correlation: 20, or fewer where that would cut into a small map's rings."""
    return max(min(20, min(height, width) // 3), 3)


def autocorrelograms(maps: Floats) -> Floats:
    """r between each (unit, y, x) map and itself at every shift, as (unit, 2y - 1, 2x - 1)."""
    visited = np.isfinite(maps)
    if (visited == visited[:1]).all():  # as in one session, where all units share a path
        visited = visited[:1]
    z = np.nan_to_num(standardise(maps), copy=False)
    shifts = Shifts(*maps.shape[1:])
    mask, first = shifts.spectrum(visited).conj(), shifts.spectrum(z)

    count = np.rint(shifts.sums(abs(mask) ** 2))
    share = 1 / np.where(count >= min_overlap(*maps.shape[1:]), count, np.nan)
    mean = shifts.sums(first * mask) * share
    variance = shifts.sums(shifts.spectrum(z**2) * mask) * share - mean**2
    r = _from_moments(mean, variance, shifts.sums(first * first.conj()) * share, 1e-11)

    # An FFT cannot resolve the far tails of a narrow field, and the published scorer does.
    if maps[0].size <= MAX_DIRECT:
        size = abs(maps)
        faint = (size > 0) & (size < 1e-3 * size.max(axis=(1, 2), keepdims=True))
        flat = (variance < 1e-7).any(axis=(1, 2)) & z.any(axis=(1, 2))
        for unit in np.flatnonzero(flat & faint.any(axis=(1, 2))):  # never true if a bin is NaN
            r[unit] = _summed_directly(maps[unit] / size[unit].max(), share[unit % len(share)])
    return r


def _from_moments(mean: Floats, variance: Floats, product: Floats, floor: Floats | float) -> Floats:
    """The shifted copy's moments are those of the opposite shift."""
    spread = np.sqrt(np.where(variance > floor, variance, np.nan))
    r: Floats = (product - mean * mean[..., ::-1, ::-1]) / (spread * spread[..., ::-1, ::-1])
    return r


def _summed_directly(rates: Floats, share: Floats) -> Floats:
    """One fully visited map's autocorrelogram, with no sum taken as a difference of large ones."""
    x = rates.astype(float)
    height, width = x.shape
    moments = np.stack([x, x**2])
    for axis in (1, 2):
        ahead = np.flip(np.flip(moments, axis).cumsum(axis), axis)
        moments = np.concatenate([np.delete(moments.cumsum(axis), -1, axis), ahead], axis)
    slid = sliding_window_view(np.pad(x, ((0, 0), (width - 1, width - 1))), width, axis=1)
    rows = (slid.reshape(-1, width) @ x.T).reshape(height, -1, height)  # (row, dx, other row)
    products = np.zeros((2 * height - 1, 2 * width - 1))
    for k in range(height):
        products[height - 1 - k : 2 * height - 1 - k] += rows[:, :, k]
    mean, square = moments * share
    return _from_moments(mean, square - mean**2, products * share, 1e-12 * square + 1e-300)
