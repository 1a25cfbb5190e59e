"""Grid score, grid spacing, and the rule for calling a unit a grid cell."""

import numpy as np
from einops import rearrange
from numpy.typing import NDArray
from scipy import ndimage

from analysis.rate_maps import Floats

MIN_SCORE = 0.8
MIN_FIELDS = 3
MIN_STABILITY = 0.5
MIN_PEAK = 0.1  # r
PEAK_SMOOTHING = 1.5  # bins


def grid_scores(autocorrelograms: Floats) -> Floats:
    """min(r60, r120) - max(r30, r90, r150) on the best of ten fixed rings (Banino et al. 2018).

    The rings run from 0.2 n to between 0.4 n and n bins, n being the map's shorter side.
    Undefined shifts count as 0, and a map with no defined shift has no score.
    """
    _, height, width = autocorrelograms.shape
    n = (min(height, width) + 1) // 2
    square = autocorrelograms[
        :, height // 2 - n + 1 : height // 2 + n, width // 2 - n + 1 : width // 2 + n
    ]
    known = np.nan_to_num(square)
    radius = np.hypot(*np.ogrid[1 - n : n, 1 - n : n]).ravel()[:, None]
    rings = (radius > 0.2 * n) & (radius <= np.linspace(0.4, 1, 10) * n)  # (shift, ring)
    weights = rings / np.maximum(rings.sum(axis=0), 1)

    flat = rearrange(known, "unit y x -> unit (y x)")
    mean = flat @ weights
    variance = flat**2 @ weights - mean**2
    # A quarter turn is exact, so two interpolations give all five angles.
    copies = {a: ndimage.rotate(known, a, axes=(1, 2), reshape=False) for a in (30, 60)} | {
        0: known
    }
    r = {}
    for angle in (30, 60, 90, 120, 150):
        turned = np.rot90(copies[angle % 90], angle // 90, axes=(1, 2)).reshape(flat.shape)
        # Both sides are centred on the unrotated mean, as in the published scorer.
        r[angle] = ((flat * turned) @ weights - mean * (turned @ weights)) / (variance + 1e-5)
    scores = np.minimum(r[60], r[120]) - np.maximum.reduce([r[30], r[90], r[150]])
    return np.where(np.isfinite(square).any(axis=(1, 2)), scores.max(axis=1), np.nan)


def grid_spacings(autocorrelograms: Floats) -> Floats:
    """Median distance in bins to the six peaks nearest the centre; NaN with fewer than six."""
    spacings = np.full(len(autocorrelograms), np.nan)
    centre = (np.array(autocorrelograms.shape[1:]) - 1) / 2
    for unit, raw in enumerate(np.nan_to_num(autocorrelograms)):
        # Unsmoothed, the peaks of a graph's map snap to its nodes, which biases the spacing by 5%.
        r = ndimage.gaussian_filter(raw, PEAK_SMOOTHING)
        is_peak = (r == ndimage.maximum_filter(r, size=3)) & (raw > MIN_PEAK)
        y, x = np.add(np.nonzero(is_peak[1:-1, 1:-1]), 1)
        if len(y) > 6:
            dy = y + _vertex(r[y - 1, x], r[y, x], r[y + 1, x]) - centre[0]
            dx = x + _vertex(r[y, x - 1], r[y, x], r[y, x + 1]) - centre[1]
            spacings[unit] = np.median(np.sort(np.hypot(dy, dx))[1:7])
    return spacings


def _vertex(before: Floats, peak: Floats, after: Floats) -> Floats:
    """Where the parabola through three neighbouring bins peaks, from the middle one."""
    offset: Floats = (after - before) / np.maximum(2 * (2 * peak - before - after), 1e-12)
    return offset


def is_grid_cell(scores: Floats, n_fields: Floats, stability: Floats) -> NDArray[np.bool_]:
    """One or two bumps and smooth noise can all score well, so the score alone is not enough."""
    return (scores > MIN_SCORE) & (n_fields >= MIN_FIELDS) & (stability > MIN_STABILITY)
