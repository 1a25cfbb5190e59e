"""Running direction on tracks and in mazes of corridors."""

import numpy as np
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from analysis.spatial.rate_maps import Counts, Floats, Ints, Space, split_totals, to_rates
from analysis.stats.nulls import p_values

DIRECTIONS = ("outward", "back")


def running_direction(positions: Floats, velocity: Floats) -> Ints:
    """0 where the animal runs away from one end of the corridors, and 1 where it runs toward it.

    That end is the one with the lower x, or the lower y if the ends differ more in y.
    """
    size = np.ptp(positions, axis=0).max() / 40
    bins, bin_of = np.unique(((positions - positions.min(0)) // size), axis=0, return_inverse=True)
    # Bins are linked to those near them, and to those that the animal went to next.
    bin_of = bin_of.ravel()
    links = KDTree(bins).sparse_distance_matrix(KDTree(bins), 2.3).toarray()
    steps = np.linalg.norm(np.diff(bins[bin_of], axis=0), axis=1)
    links[bin_of[:-1], bin_of[1:]] = np.where(steps > 2.3, 10 * steps, steps)

    def distances(start: np.integer) -> Floats:
        found: Floats = csgraph.dijkstra(links, directed=False, indices=start)
        return found

    first = distances(np.intp(0)).argmax()
    ends = np.array([first, distances(first).argmax()])
    along = distances(ends[bins[ends, np.ptp(bins[ends], axis=0).argmax()].argmin()])
    # The way out of each bin is the slope of that distance among its neighbours.
    near = KDTree(bins).query_ball_point(bins, 2.3)
    slopes = np.array(
        [(along[own] - along[k]) @ (bins[own] - bins[k]) for k, own in enumerate(near)]
    )
    return np.where((slopes[bin_of] * velocity).sum(axis=1) < 0, 1, 0)


def directionality(
    counts: Counts,
    dwell: Floats,
    space: Space,
    direction: Ints,
    n_shuffles: int,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Σ(outward - back)² / Σ(outward² + back²) over the places run both ways, and its p-value.

    It is 0 for equal maps, and 1 for maps with no field in common. The null deals the directions
    out afresh among the runs, so it keeps each unit's place field.
    """

    def scores(labels: Ints) -> Floats:
        parts = split_totals(counts, dwell, space.index, labels, len(space.positions), 2)
        out, back = (to_rates(*part, space) for part in parts)
        weights = np.minimum(parts[0][1], parts[1][1])
        apart, size = (np.nan_to_num(x) @ weights for x in ((out - back) ** 2, out**2 + back**2))
        found: Floats = apart / np.where(size > 0, size, np.nan)
        return found

    turns = np.diff(direction, prepend=-1) != 0
    run, labels = np.cumsum(turns) - 1, direction[turns]
    observed = scores(direction)
    null = [scores(rng.permutation(labels)[run]) for _ in range(n_shuffles)]
    return observed, p_values(observed, null)
