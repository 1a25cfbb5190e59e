"""How the same units' maps differ between two conditions. Maps are (unit, y, x), on shared bins."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analysis.spatial.correlation import pearson, standardise
from analysis.spatial.rate_maps import Floats
from analysis.stats.nulls import p_values

KEPT = 0.5  # a map is kept when its r is above this share of what noise allows
MOST = 0.7  # share of the units
SAME_RATE = 0.8  # overlap


class Tested(NamedTuple):
    value: float
    p: float
    null: Floats


def tested(value: float, null: list[float]) -> Tested:
    return Tested(value, float(p_values(value, null)), np.array(null))


class Remapping(NamedTuple):
    case: str  # unchanged, rate, partial, global or undetermined
    map_correlations: Floats  # (unit,)
    rate_overlaps: Floats  # (unit,) the lower mean rate over the higher
    map_correlation: Tested  # the mean, against units paired at random
    rate_overlap: Tested  # likewise
    population_correlation: Tested  # mean over bins of r between population vectors; likewise


def remapping(
    first: Floats, second: Floats, reliability: float = 1.0, n_shuffles: int = 200, seed: int = 0
) -> Remapping:
    """Pass spatial units only. `reliability` is the r expected with no change, given the noise."""
    both = np.isfinite(first).any(axis=0) & np.isfinite(second).any(axis=0)
    a, b = first[:, both], second[:, both]
    r = unit_correlations(a, b)
    means = [abs(x).sum(axis=1) for x in (a, b)]
    higher = np.maximum.outer(*means)
    overlap = np.minimum.outer(*means) / np.where(higher > 0, higher, np.nan)
    population = unit_correlations(a.T, b.T, paired=True)  # (unit of a, unit of b) shares of r

    rng, units = np.random.default_rng(seed), np.arange(len(a))
    orders = [rng.permutation(len(a)) for _ in range(n_shuffles)]

    def against_chance(pairs: Floats) -> Tested:
        return tested(_mean(pairs[units, units]), [_mean(pairs[units, order]) for order in orders])

    # A unit that falls silent has no r, and has not kept its map.
    own, overlaps = r[units, units], overlap[units, units]
    active = np.isfinite(standardise(a)).any(axis=1) | np.isfinite(standardise(b)).any(axis=1)
    kept = _mean((own > KEPT * reliability)[active].astype(float))
    if np.isnan(kept):
        case = "undetermined"
    elif kept >= MOST:
        case = "unchanged" if _mean(overlaps) >= SAME_RATE else "rate"
    else:
        case = "global" if kept <= 1 - MOST else "partial"
    return Remapping(case, own, overlaps, *map(against_chance, (r, overlap, population)))


def unit_correlations(a: Floats, b: Floats, paired: bool = False) -> Floats:
    """r between every row of `a` and every row of `b`.

    With `paired`, rows are bins and columns units: the result's mean diagonal, under any pairing
    of the units, is then the mean over bins of r between the two population vectors.
    """
    za, zb = standardise(a), standardise(b)
    if paired:
        usable = np.isfinite(za + zb).all(axis=1) & (a.shape[1] > 2)
        za, zb = za[usable].T, zb[usable].T
    r: Floats = za @ zb.T / (za.shape[1] or np.nan)
    return r


def grid_at_place_peak(
    grids: tuple[Floats, Floats],
    places: tuple[Floats, Floats],
    n_shuffles: int = 200,
    seed: int = 0,
) -> Tested:
    """Do place cells keep their grid phase as they remap (Whittington et al. 2018)?

    Each grid map is read at each place cell's peak in both conditions, and the two readings are
    correlated over all pairs. The null moves each place field to a random visited bin. Grid maps
    are z-scored, since cells that merely differ in rate would correlate wherever they were read.
    """
    readings = grid_readings(grids, places, np.random.default_rng(seed))
    before, after = next(readings), next(readings)
    null = [pearson(before, moved) for moved in itertools.islice(readings, n_shuffles)]
    return tested(pearson(before, after), null)


def grid_readings(
    grids: tuple[Floats, Floats], places: tuple[Floats, Floats], rng: np.random.Generator
) -> Iterator[Floats]:
    """(grid cell, place cell) readings in the first condition, then in the second, and then
    without end in the second with the place fields moved."""
    z = [standardise(maps).reshape(len(maps), -1) for maps in grids]
    for own, maps in zip(z, places, strict=True):
        yield own[:, np.nanargmax(maps.reshape(len(maps), -1), axis=1)]
    visited = np.flatnonzero(np.isfinite(places[1]).any(axis=0))
    while True:
        yield z[1][:, rng.choice(visited, len(places[1]))]


def _mean(values: Floats) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else np.nan
