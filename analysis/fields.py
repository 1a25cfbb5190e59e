"""Firing fields and spatial information."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse, special
from scipy.sparse import csgraph

from analysis.correlation import standardise
from analysis.rate_maps import Floats, Ints

FIELD_LEVEL = 0.5  # share of the way from a map's lowest bin to its highest


def count_fields(maps: Floats) -> Floats:
    """Connected patches above `FIELD_LEVEL` in each (unit, y, x) map; 0 in a constant one."""
    return np.array([ndimage.label(inside)[1] for inside in _in_fields(maps)], dtype=float)


def count_fields_on_graph(rates: Floats, edges: Ints) -> Floats:
    """As `count_fields`, for (unit, place) rates whose places are joined by (2, edge) `edges`.

    A picture of a graph would cut a field wherever it draws neighbours apart.
    """
    counts = np.zeros(len(rates))
    for unit, inside in enumerate(_in_fields(rates)):
        links = edges[:, inside[edges].all(axis=0)]
        graph = sparse.coo_array((np.ones(links.shape[1]), links), shape=(len(inside),) * 2)
        counts[unit] = csgraph.connected_components(graph, directed=False)[0] - (~inside).sum()
    return counts


def _in_fields(maps: Floats) -> NDArray[np.bool_]:
    z = standardise(maps)
    space = tuple(range(1, z.ndim))
    low, high = np.fmin.reduce(z, space, keepdims=True), np.fmax.reduce(z, space, keepdims=True)
    inside: NDArray[np.bool_] = z > low + FIELD_LEVEL * (high - low)
    return inside


def spatial_information(rates: Floats, dwell: Floats) -> Floats:
    """Bits per spike (Skaggs et al. 1993) of (unit, place) rates, given each place's dwell.

    It is undefined for a unit that is silent or ever negative.
    """
    rates, share = rates[:, dwell > 0], dwell[dwell > 0] / dwell.sum()
    mean = rates @ share
    ratio = rates / np.where((mean > 0) & (rates >= 0).all(axis=1), mean, np.nan)[:, None]
    bits: Floats = np.maximum(special.xlogy(ratio, ratio) @ share / np.log(2), 0)
    return bits
