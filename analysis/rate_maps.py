"""Mean activity by place. Unvisited is not silent: it stays NaN."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]

BINS_PER_STEP = 3
REACH = 0.6  # in steps: covers a square or hexagonal cell at 3 bins a step, and leaves walls blank


def mean_by_place(activity: Floats, places: Ints, n_places: int) -> Floats:
    """Average (time, unit) activity over the visits to each place, as (unit, place)."""
    visits = sparse.csr_array(
        (np.ones(len(places)), (places, np.arange(len(places)))), shape=(n_places, len(places))
    )
    dwell = visits.sum(axis=1)
    rates: Floats = (visits @ activity).T / np.where(dwell > 0, dwell, np.nan)
    return rates


def nearest_place(positions: Floats, step: float) -> Ints:
    """A (y, x) picture, y ascending, of the place nearest to each square bin; -1 off the graph.

    Bins are `step / BINS_PER_STEP` wide and centred on the middle of the bounding box.
    """
    width = step / BINS_PER_STEP
    low, high = positions.min(axis=0), positions.max(axis=0)
    n_bins = np.ceil((high - low + step) / width - 1e-6).astype(int)
    xs, ys = (
        centre + width * (np.arange(n) - (n - 1) / 2)
        for centre, n in zip((low + high) / 2, n_bins, strict=True)
    )
    bins = np.stack(np.meshgrid(xs, ys), axis=-1)
    # A bin midway between two places must go the same way everywhere, not as rounding falls.
    bins += step * np.array([1e-6, 2e-6])
    distance, place = KDTree(positions).query(bins)
    return np.where(distance <= REACH * step, place, -1)


def to_maps(rates: Floats, picture: Ints) -> Floats:
    """Spread (unit, place) rates over the bins of `nearest_place`, as (unit, y, x)."""
    return np.where(picture >= 0, rates[:, picture], np.nan)
