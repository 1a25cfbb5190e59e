"""Tuning to head direction, to speed, and to the vector from an object.

Each class prepares once, and then scores the units with behaviour moved round by any `shift`.
"""

import numpy as np
from scipy import ndimage, sparse

from analysis.spatial.correlation import map_correlation, standardise
from analysis.spatial.rate_maps import (
    Counts,
    Floats,
    Ints,
    Space,
    arena_space,
    split_totals,
    to_rates,
)
from analysis.stats.nulls import Shift, shifted

DIRECTION_BINS = 36
RATE_SMOOTHING = 0.25  # seconds, s.d.


class HeadDirection:
    def __init__(self, counts: Counts, dwell: Floats, heading: Floats) -> None:
        """`heading` is in radians, and NaN where unknown."""
        self.counts, self.dwell, self.unknown = counts, dwell, np.isnan(heading).astype(int)
        turns = np.nan_to_num(heading) / (2 * np.pi)
        self.index = np.floor(turns * DIRECTION_BINS).astype(int) % DIRECTION_BINS

    def curves(self, shift: Shift = 0) -> Floats:
        """(unit, direction) rates, from 0 to 360 degrees."""
        return _filled(*self._totals(self.counts, shift))

    def _totals(self, counts: Counts, shift: Shift) -> tuple[Floats, Floats]:
        index, unknown = shifted(self.index, shift), shifted(self.unknown, shift)
        return split_totals(counts, self.dwell, index, unknown, DIRECTION_BINS, 1)[0]

    def vectors(self, shift: Shift = 0) -> np.ndarray:
        """Complex mean vectors: the length is the score, and the angle the preferred direction.

        Undefined if 30 degrees on end were never faced, as a flat curve would then seem tuned.
        """
        return _mean_vectors(self.curves(shift))

    def surplus(self, rates: Floats, places: Ints) -> np.ndarray:
        """`vectors`, less those that (unit, place) `rates` alone would give, where some places are
        mostly crossed one way (Muller et al. 1994)."""
        n = len(places)
        visits = sparse.csr_array((self.dwell, places, np.arange(n + 1)), (n, rates.shape[1]))
        dwell, occupancy = self._totals(visits, 0)  # (place, direction)
        expected = _mean_vectors(_filled(np.nan_to_num(rates) @ dwell, occupancy))
        return np.asarray(self.vectors() - expected)


def _filled(sums: Floats, occupancy: Floats) -> Floats:
    """Headings saved in coarse steps leave single bins empty: those take their neighbours'."""
    near = (ndimage.convolve1d(x, [1, 1, 1], axis=-1, mode="wrap") for x in (sums, occupancy))
    return np.where(occupancy > 0, to_rates(sums, occupancy), to_rates(next(near), next(near)))


def _mean_vectors(curves: Floats) -> np.ndarray:
    directions = np.exp(2j * np.pi * (np.arange(DIRECTION_BINS) + 0.5) / DIRECTION_BINS)
    total = curves.sum(axis=1)
    defined = (total > 0) & (curves >= -1e-9 * total[:, None]).all(axis=1)
    return np.where(defined, curves @ directions / np.where(defined, total, 1), np.nan)


class Speed:
    def __init__(self, counts: Counts, dwell: Floats, speed: Floats) -> None:
        sigma = RATE_SMOOTHING / np.median(dwell)

        def smooth(values: Floats) -> Floats:
            smoothed: Floats = ndimage.gaussian_filter1d(values, sigma, mode="wrap")
            return smoothed

        # Smoothing is symmetric, so it can be done to the speed once, not to every unit each time.
        self.counts, self.dwell = counts, dwell
        self.weights = smooth(standardise(speed[None])[0]) / len(speed)
        columns = sparse.csc_array(counts).T if sparse.issparse(counts) else counts.T
        self.spread = np.full(counts.shape[1], np.nan)
        for unit in range(counts.shape[1]):
            rate = smooth(columns[[unit]].sum(axis=0) / dwell)  # dense, whether `counts` is or not
            if np.isfinite(standardise(rate[None])).all():
                self.spread[unit] = rate.std()

    def scores(self, shift: Shift = 0) -> Floats:
        """r between running speed and each unit's smoothed rate."""
        r: Floats = (shifted(self.weights, shift) / self.dwell) @ self.counts / self.spread
        return r


class ObjectVector:
    """A vector cell's field follows an object when it is moved (Høydal et al. 2019)."""

    def __init__(self, counts: Counts, dwell: Floats, space: Space, objects: Floats) -> None:
        """`objects` is (time, xy), and NaN while there is none."""
        self.counts, self.dwell, self.room = counts, dwell, space
        present = np.isfinite(objects[:, 0] + objects[:, 1])
        offsets = np.where(present[:, None], space.positions[space.index] - objects, 0)
        self.centred = arena_space(offsets, space.bin_size, space.smoothing)
        # Part 0: the object is where it first stood. 1: it was moved. 2: there is none.
        away = np.linalg.norm(objects - objects[present.argmax()], axis=1) > 2 * space.bin_size
        self.part = np.where(present, away, 2)

    def _rates(self, space: Space, shift: Shift) -> list[Floats]:
        index, part = shifted(space.index, shift), shifted(self.part, shift)
        parts = split_totals(self.counts, self.dwell, index, part, len(space.positions), 2)
        return [to_rates(*sums, space) for sums in parts]

    def scores(self, shift: Shift = 0) -> Floats:
        """r between object-centred maps before and after the move."""
        return map_correlation(*self._rates(self.centred, shift))

    def room_scores(self) -> Floats:
        """The same in the room's frame, which a place cell passes better."""
        return map_correlation(*self._rates(self.room, 0))

    def vectors(self) -> Floats:
        """(unit, xy) from the object to the field's peak; NaN if the object never moved."""
        both = np.add(*self._rates(self.centred, 0))
        peaks = self.centred.positions[np.nan_to_num(both, nan=-np.inf).argmax(axis=1)]
        return np.where(np.isfinite(self.scores())[:, None], peaks, np.nan)
