"""Firing fields and spatial information."""

import numpy as np
from scipy import ndimage, special

from analysis.correlation import standardise
from analysis.rate_maps import Floats

FIELD_LEVEL = 0.5  # share of the way from a map's lowest bin to its highest


def count_fields(maps: Floats) -> Floats:
    """Connected patches above `FIELD_LEVEL` in each (unit, y, x) map; 0 in a constant one."""
    counts = np.zeros(len(maps))
    for unit, z in enumerate(standardise(maps)):
        if np.isfinite(z).any():
            low, high = np.nanmin(z), np.nanmax(z)
            counts[unit] = ndimage.label(z > low + FIELD_LEVEL * (high - low))[1]
    return counts


def spatial_information(rates: Floats, dwell: Floats) -> Floats:
    """Bits per spike (Skaggs et al. 1993) of (unit, place) rates, given each place's dwell.

    It is undefined for a unit that is silent or ever negative.
    """
    rates, share = rates[:, dwell > 0], dwell[dwell > 0] / dwell.sum()
    mean = rates @ share
    ratio = rates / np.where((mean > 0) & (rates >= 0).all(axis=1), mean, np.nan)[:, None]
    bits: Floats = np.maximum(special.xlogy(ratio, ratio) @ share / np.log(2), 0)
    return bits
