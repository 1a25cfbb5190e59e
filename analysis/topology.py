"""The shape of a module's activity, by persistent homology. Needs the `topology` extra."""

from typing import NamedTuple

import numpy as np

from analysis.spatial.correlation import standardise
from analysis.spatial.rate_maps import Floats

N_COMPONENTS = 6  # a hexagonal torus fills the first six
MARGIN = 1.5  # a hole counts when it lasts this many times longer than any in a shuffle
SHAPES = {(0, 0): "none", (1, 0): "ring", (2, 1): "torus", (0, 1): "sphere"}


class Topology(NamedTuple):
    shape: str  # ring, torus, sphere, none or other
    loops: int  # the first Betti number
    voids: int  # the second
    lifetimes: tuple[Floats, Floats]  # of loops and of voids, longest first
    thresholds: Floats  # (2,)


def topology(patterns: Floats, n_points: int = 150, n_shuffles: int = 5, seed: int = 0) -> Topology:
    """Of (sample, unit) patterns. Noise hides holes, so pass rate maps or smoothed activity.

    The null shuffles each unit's samples on its own.
    """
    rng = np.random.default_rng(seed)
    z = np.nan_to_num(standardise(patterns.T)).T
    own = _lifetimes(z, n_points)
    null = [_lifetimes(rng.permuted(z, axis=0), n_points) for _ in range(n_shuffles)]
    thresholds = MARGIN * np.max([[bars.max(initial=0) for bars in pair] for pair in null], axis=0)
    loops, voids = (int((bars > least).sum()) for bars, least in zip(own, thresholds, strict=True))
    return Topology(SHAPES.get((loops, voids), "other"), loops, voids, own, thresholds)


def _lifetimes(z: Floats, n_points: int) -> tuple[Floats, Floats]:
    from ripser import ripser

    u, s, _ = np.linalg.svd(z, full_matrices=False)
    cloud = (u * s)[:, :N_COMPONENTS]
    cloud = cloud / max(np.sqrt((cloud**2).sum(axis=1).mean()), 1e-12)  # shuffles on the same scale
    diagrams = ripser(cloud, maxdim=2, n_perm=min(n_points, len(cloud)))["dgms"]
    loops, voids = (np.sort(np.diff(diagram, axis=1)[:, 0])[::-1] for diagram in diagrams[1:])
    return loops, voids
