"""Plane waves in maps: one makes stripes, and three in step make a triangular lattice."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from analysis.spatial.correlation import standardise
from analysis.spatial.rate_maps import Floats

STEPS = 4  # frequencies tried for each cycle across the map
FINEST = 0.3  # cycles a bin
MOST_CYCLES = 24
N_PEAKS = 4  # of the spectrum, each tried as a lattice's first wave
WIDEST_SEARCH = 1.6  # ellipticity
FEW_CYCLES, FEW_CYCLES_POWER = 5, 0.3


class Triple(NamedTuple):
    score: Floats  # (unit,)
    waves: np.ndarray  # (unit, 2) wave vectors as x + iy, in radians a bin; the third closes them
    phases: Floats  # (unit, 2) at the middle of the map


class Spectrum:
    """Fourier amplitudes of z-scored (unit, y, x) maps, over the visited bins."""

    def __init__(self, maps: Floats) -> None:
        z = standardise(maps)
        self.n_bins = np.isfinite(z).sum(axis=(1, 2))
        self.shape = maps.shape[1:]
        self.cycles, along_y, along_x = _bases(*self.shape)
        scaled = np.nan_to_num(z) / np.maximum(self.n_bins, 1)[:, None, None]
        # Only ky >= 0 is kept, as the other half mirrors it.
        self.values = along_y @ scaled.astype(np.complex64) @ along_x
        self.amplitudes = abs(self.values)

    def band_scores(self) -> Floats:
        """The share of a map's variance in its strongest plane wave: about 1 for stripes, 1/2 for a
        square lattice and 1/3 for a hexagonal one. Only waves that repeat twice across it count."""
        height, width = self.shape
        repeats = np.hypot(self.cycles.real * width, self.cycles.imag * height) / max(self.shape)
        strongest = (self.amplitudes * (repeats >= 2)).max(axis=(1, 2))
        return np.where(self.n_bins > 0, np.minimum(2 * strongest.astype(float) ** 2, 1), np.nan)

    def best_triple(self) -> Triple:
        """The three waves, summing to zero and roughly 120 degrees apart, with the largest
        bispectrum Re(F1 F2 F3). It is scaled so that three equal cosines in step score 1, or less
        if they are long: any uneven map has strong long waves."""
        first = self._peaks()[:, :, None]  # (unit, peak, shape)
        second = np.round(STEPS * first * _shapes()) / STEPS
        f1, f2, f3 = (self._at(k) for k in (first, second, -first - second))
        products = (f1 * f2 * f3).real.reshape(len(first), -1)
        units, best = np.arange(len(first)), products.argmax(axis=1)
        peak, shape = np.unravel_index(best, second.shape[1:])
        score = np.where(self.n_bins > 0, 6**0.5 * np.cbrt(products[units, best]), np.nan)
        cycles = np.stack([first[units, peak, 0], second[units, peak, shape]], axis=1)
        phases = np.angle([f1[units, peak, 0], f2[units, peak, shape]]).T
        return Triple(score.astype(float), 2 * np.pi * cycles / max(self.shape), phases)

    def _peaks(self) -> np.ndarray:
        a = self.amplitudes * _weights(self.cycles).astype(np.float32)
        is_peak = np.ones(a.shape, dtype=bool)
        is_peak[:, 1:] &= a[:, 1:] >= a[:, :-1]
        is_peak[:, :-1] &= a[:, :-1] >= a[:, 1:]
        is_peak[:, :, 1:] &= a[:, :, 1:] >= a[:, :, :-1]
        is_peak[:, :, :-1] &= a[:, :, :-1] >= a[:, :, 1:]
        heights = (a * is_peak).reshape(len(a), -1)
        highest = np.argpartition(-heights, N_PEAKS, axis=1)[:, :N_PEAKS]
        peaks: np.ndarray = self.cycles.ravel()[highest]
        return peaks

    def _at(self, cycles: np.ndarray) -> np.ndarray:
        """F at (unit, peak, shape) frequencies; 0 beyond those kept."""
        mirrored, reach = cycles.imag < 0, self.values.shape[1] - 1
        steps = np.round(STEPS * np.where(mirrored, -cycles, cycles))
        y, x = steps.imag.astype(int), steps.real.astype(int)
        units = np.arange(len(cycles))[:, None, None]
        found = self.values[units, y.clip(0, reach), x.clip(-reach, reach) + reach]
        kept = (y <= reach) & (abs(x) <= reach)
        return np.where(kept, np.where(mirrored, found.conj(), found) * _weights(cycles), 0)


def _weights(cycles: np.ndarray) -> Floats:
    size = abs(cycles)
    weights: Floats = (size >= 1) * np.minimum(size / FEW_CYCLES, 1) ** FEW_CYCLES_POWER
    return weights


@lru_cache(maxsize=4)
def _bases(height: int, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(ky, kx) cycles across the longer side, and the two factors of the transform."""
    side = max(height, width)
    reach = int(STEPS * np.clip(FINEST * side, 2, MOST_CYCLES))
    cycles = np.arange(-reach, reach + 1) / STEPS

    def basis(n: int) -> np.ndarray:
        turns = np.outer(np.arange(n) - (n - 1) / 2, cycles) / side
        return np.asarray(np.exp(-2j * np.pi * turns), np.complex64)

    return cycles + 1j * cycles[reach:, None], basis(height)[:, reach:].T.copy(), basis(width)


@lru_cache(maxsize=1)
def _shapes() -> np.ndarray:
    """Second waves, as multiples of the first, for every shape of lattice that is searched."""
    steps = np.arange(-12, 13) * 0.05
    second = np.exp(2j * np.pi / 3) + (steps + 1j * steps[:, None]).ravel()
    kept: np.ndarray = second[ellipticity(np.ones(len(second)), second) <= WIDEST_SEARCH]
    return kept


def ellipticity(first: np.ndarray, second: np.ndarray) -> Floats:
    """Long over short axis of the ellipse through a lattice's three waves, given two as x + iy.
    The ellipse through a field's six neighbours has the same."""
    waves = np.stack([first, second, -first - second])
    size, bias = (abs(waves) ** 2).sum(axis=0), abs((waves**2).sum(axis=0))
    ratio: Floats = np.sqrt((size + bias) / np.maximum(size - bias, 1e-12 * size + 1e-300))
    return ratio
