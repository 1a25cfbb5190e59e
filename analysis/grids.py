"""Rotational symmetry of autocorrelograms (grid and square scores)."""

from functools import lru_cache
from typing import Literal, NamedTuple, get_args

import numpy as np
from scipy import ndimage, sparse

from analysis.spatial.correlation import autocorrelograms
from analysis.spatial.rate_maps import Floats

GridMethod = Literal["fixed_rings", "grown_ring"]
BINS_AT_ONCE = 60_000  # map bins scored together: few enough to stay in cache
ANGLES = (30, 45, 60, 90, 120, 135, 150)


class Symmetry(NamedTuple):
    """Each is one score for each unit, on its own best ring."""

    grid: Floats  # min(r60, r120) - max(r30, r90, r150)
    grid_mean: Floats  # mean(r60, r120) - mean(r30, r90, r150); stripes can pass this one
    square: Floats  # r90 - mean(r45, r135)
    method: GridMethod


def symmetry(maps: Floats, method: GridMethod = "fixed_rings") -> Symmetry:
    """Correlate each (unit, y, x) map's autocorrelogram with its rotations, on rings.

    With n the map's shorter side:

    - fixed_rings: ten rings from 0.2 n to between 0.4 n and n (Banino et al. 2018).
    - grown_ring: from the edge of the central field outwards, a bin at a time, to 0.9 n.

    Undefined shifts count as 0, and a map with no defined shift has no score.
    """
    if method not in get_args(GridMethod):
        raise ValueError(f"the grid method is one of {get_args(GridMethod)}, not {method!r}")
    parts = [_scores(autocorrelograms(maps[units]), method) for units in batches(maps)]
    grid, mean, square = np.hstack(parts)
    return Symmetry(grid, mean, square, method)


def unstretched_score(autocorrelogram: Floats, axes: np.ndarray) -> float:
    """The grid score once a lattice's stretch is undone (as in Brandon et al. 2011), on the ring
    through its six nearest fields. `axes` are two of those, 60 degrees apart, as x + iy in bins."""
    radius = np.linspace(0.5, 1.3, 12)[:, None]  # in spacings
    regular = radius * np.exp(1j * np.radians(np.arange(0, 180, 5)))
    second = regular.imag / np.sin(np.pi / 3)
    points = (regular.real - second / 2) * axes[0] + second * axes[1]
    y, x = (np.array(autocorrelogram.shape) - 1) / 2
    known = np.nan_to_num(autocorrelogram)
    ring = ndimage.map_coordinates(known, [y + points.imag, x + points.real], order=1)
    ring = (ring - np.average(ring.mean(axis=1), weights=radius[:, 0])) * np.sqrt(radius)
    # Half a turn changes nothing, so r120 is r60, and r150 is r30.
    r0, r30, r60, r90 = ((ring * np.roll(ring, k, axis=1)).sum() for k in (0, 6, 12, 18))
    return float((r60 - max(r30, r90)) / r0) if r0 > 0 else np.nan


def batches(maps: Floats) -> list[slice]:
    at_once = max(BINS_AT_ONCE // maps[0].size, 1)
    return [slice(i, i + at_once) for i in range(0, len(maps), at_once)]


def _scores(autocorrelograms: Floats, method: GridMethod) -> Floats:
    n_units, height, width = autocorrelograms.shape
    n = (min(height, width) + 1) // 2
    y, x = (slice(side // 2 - n + 1, side // 2 + n) for side in (height, width))
    square = autocorrelograms[:, y, x]
    defined = np.isfinite(square)
    known = np.where(defined, square, 0)

    disc = _disc(n)
    own = known.reshape(n_units, -1).T[disc.points]  # (point, unit)
    splines = (disc.prefilter @ known @ disc.prefilter.T).reshape(n_units, -1)
    turned = (disc.turns @ np.ascontiguousarray(splines.T)).reshape(len(ANGLES), -1, n_units)
    r = (_fixed_rings if method == "fixed_rings" else _grown_ring)(own, turned, disc.radius, n)

    r30, r45, r60, r90, r120, r135, r150 = r  # each (ring, unit)
    scores = (
        np.minimum(r60, r120) - np.maximum.reduce([r30, r90, r150]),
        (r60 + r120) / 2 - (r30 + r90 + r150) / 3,
        r90 - (r45 + r135) / 2,
    )
    return np.where(defined.any(axis=(1, 2)), np.fmax.reduce(scores, axis=1), np.nan)


def _fixed_rings(own: Floats, turned: Floats, radius: Floats, n: int) -> Floats:
    rings = (radius > 0.2 * n) & (radius <= np.linspace(0.4, 1, 10)[:, None] * n)
    weights = rings / np.maximum(rings.sum(axis=1, keepdims=True), 1)
    mean = weights @ own
    # Both sides are centred and scaled by the unrotated ring, as in the published scorer.
    covariance = weights @ (own * turned) - mean * (weights @ turned)
    r: Floats = covariance / (weights @ own**2 - mean**2 + 1e-5)
    return r


def _grown_ring(own: Floats, turned: Floats, radius: Floats, n: int) -> Floats:
    outer = np.arange(1, max(int(0.9 * n), 1) + 1)[:, None]
    shells = sparse.csr_array(1.0 * (np.ceil(radius) == outer))  # (shell, point)
    # The central field ends where the mean correlation first turns negative or starts to rise.
    profile = shells @ own / np.maximum(shells.sum(axis=1), 1)[:, None]
    inner = 1 + ((profile < 0) | (np.diff(profile, axis=0, append=np.inf) > 0)).argmax(axis=0)

    def total(values: Floats) -> Floats:
        sums = shells @ values if values.ndim == 2 else np.stack([shells @ x for x in values])
        grown: Floats = np.cumsum(sums * (outer > inner), axis=-2)
        return grown

    # A ring much thinner than a field would find six-fold symmetry in anything.
    wide = outer >= inner + np.maximum(inner / 2, 2)
    count = np.where(wide, total(np.ones_like(own)), np.nan)
    a, b = total(own) / count, total(turned) / count
    variances = (total(own**2) / count - a**2) * (total(turned**2) / count - b**2)
    r: Floats = (total(own * turned) / count - a * b) / np.sqrt(np.maximum(variances, 1e-20))
    return r


class _Disc(NamedTuple):
    points: np.ndarray  # flat indices of half the disc: an autocorrelogram is point-symmetric
    radius: Floats
    prefilter: Floats  # values -> cubic spline coefficients, along one axis
    turns: sparse.csr_array  # coefficients -> the values at `points`, turned by each angle


@lru_cache(maxsize=4)
def _disc(n: int) -> _Disc:
    """Rotation by cubic spline is linear, so it is worked out once for each size of map."""
    side = 2 * n - 1
    y, x = (np.indices((side, side)) - (n - 1)).reshape(2, -1)
    points = np.flatnonzero((np.hypot(y, x) <= n) & ((y > 0) | ((y == 0) & (x > 0))))
    y, x = y[points], x[points]
    angle = np.radians(ANGLES)[:, None]
    source = np.stack(
        [y * np.cos(angle) + x * np.sin(angle), x * np.cos(angle) - y * np.sin(angle)]
    )
    source = source.reshape(2, -1).round(9) + n - 1  # (axis, angle and point)
    inside = ((source >= 0) & (source <= side - 1)).all(axis=0)

    knots = np.floor(source)[..., None] + np.arange(-1, 3)
    d = abs(source[..., None] - knots)
    weight = np.where(d < 1, 2 / 3 - d**2 + d**3 / 2, (2 - d) ** 3 / 6)
    knots = (side - 1 - abs(side - 1 - abs(knots))).astype(int).clip(0, side - 1)  # mirrored
    values = weight[0, :, :, None] * weight[1, :, None, :] * inside[:, None, None]
    columns = knots[0, :, :, None] * side + knots[1, :, None, :]
    turns = sparse.csr_array(
        (values.ravel(), columns.ravel(), 16 * np.arange(len(values) + 1)),
        shape=(len(values), side**2),
    )
    prefilter = ndimage.spline_filter1d(np.eye(side), axis=0, mode="mirror")
    return _Disc(points, np.hypot(y, x), prefilter, turns)
