"""Whether a cell fires earlier in the theta cycle as its field is crossed."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from analysis.spatial.rate_maps import Floats, Space

PEAK_LEVEL = 0.5  # of a map's highest rate


def progress_in_field(
    rate_map: Floats, space: Space, positions: Floats, headings: Floats
) -> Floats:
    """(time,) how far the animal is past the nearest peak of a (y, x) map, along its heading
    (after Jeewajee et al. 2014). It is negative on the way in."""
    rates = np.nan_to_num(rate_map)
    is_peak = (rates == ndimage.maximum_filter(rates, 5)) & (rates >= PEAK_LEVEL * rates.max())
    peaks = space.positions[space.picture[is_peak]]
    x, y = (positions - peaks[KDTree(peaks).query(positions)[1]]).T
    return np.asarray(x * np.cos(headings) + y * np.sin(headings))


def centred(phases: Floats, rates: Floats) -> Floats:
    """Within ±π of the mean phase of firing."""
    turns = np.exp(1j * phases)
    return np.asarray(np.angle(turns * np.conj(rates @ turns)))


def precession(progress: Floats, phases: Floats, rates: Floats) -> float:
    """r between progress and the centred phase, weighted by the rate. Precession is negative."""
    if np.count_nonzero(rates) < 3:
        return np.nan
    moments = np.cov(progress, centred(phases, rates), aweights=rates)
    return float(moments[0, 1] / np.sqrt(moments[0, 0] * moments[1, 1]))
