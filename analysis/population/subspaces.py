"""The planes in which an item is held (Xie et al. 2022; Panichello and Buschman 2021)."""

import numpy as np
from scipy.linalg import subspace_angles
from scipy.spatial.distance import cdist
from sklearn.linear_model import Lasso

from analysis.spatial.rate_maps import Floats, Ints


def components(points: Floats, n: int) -> Floats:
    """(axis, n) the first principal components of (point, axis)."""
    return np.asarray(np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][:n].T)


def rank_codes(states: Floats, items: Ints, n_items: int) -> Floats:
    """(rank, item, unit) what each item adds at each rank, from (trial, unit) and (trial, rank)."""
    design, scale = np.eye(n_items)[items].reshape(len(items), -1), states.std() or 1
    weights: Floats = Lasso(1e-4, max_iter=10_000).fit(design, states / scale).coef_.T
    return scale * weights.reshape(items.shape[1], n_items, -1)


def first_angle(a: Floats, b: Floats) -> float:
    """The smallest angle between two subspaces, in degrees."""
    return float(np.degrees(subspace_angles(a, b).min()))


def plane_alignment(means: Floats) -> tuple[float, Floats]:
    """|cos| between the planes of two (cue, item, unit) sets of mean states, within the first three
    components of both together, and the (cue, item, 3) points there."""
    together = means.reshape(-1, means.shape[-1])
    points = (means - together.mean(axis=0)) @ components(together, 3)
    if (
        min(np.linalg.matrix_rank(own - own.mean(axis=0)) for own in points) < 2
        or points.shape[-1] < 3
    ):
        return np.nan, points
    first, second = (np.cross(*components(own, 2).T) for own in points)
    return float(abs(first @ second)), points


def cross_decoding(states: Floats, items: Ints, cues: Ints) -> float:
    """How often a (trial, unit) state lies nearest to the other cue's mean for its own item, once
    each cue's mean is taken out. Planes can be parallel and still hold different things."""
    own = [(states[cues == k] - states[cues == k].mean(axis=0), items[cues == k]) for k in (0, 1)]
    right = []
    for (known, labels), (new, wanted) in (own, own[::-1]):
        means = np.array([known[labels == item].mean(axis=0) for item in range(items.max() + 1)])
        right.append(np.mean(cdist(new, means).argmin(axis=1) == wanted))
    return float(np.mean(right))
