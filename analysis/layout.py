"""The shape of the place that an animal explored, judged from its path alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Floats = NDArray[np.floating]

BINS = (48, 36, 27, 20, 15, 11, 8, 6)  # along the longer side, finest first
ENOUGH = 4  # passes through the usual visited bin, so that an empty bin is seldom empty by chance
OPEN_WIDTH = 0.2  # of the longer side; anything narrower is a corridor
OPEN_SHARE = 0.7  # of the passes
FILLED = 0.9
FRINGE = 0.08  # of the passes through a usual bin
TRAVELLED = 3  # passes; carrying an animal on and off makes two


class Floor(NamedTuple):
    """The path in square bins, as fine as its length allows."""

    passes: NDArray[np.integer]  # (x, y) times that each bin was entered
    bins: tuple[NDArray[np.integer], ...]  # of each sample, as an index of `passes`

    @classmethod
    def of(cls, positions: Floats) -> "Floor":
        xy = np.pad(positions, ((0, 0), (0, 2 - positions.shape[1])))
        xy = (xy - xy.min(axis=0)) / (np.ptp(xy, axis=0).max() or 1)
        n_steps = max(len(np.unique(along)) for along in xy.T)  # few, if positions are rounded
        for n in np.minimum(BINS, n_steps):
            bins = np.minimum(xy * n + 1e-9, n - 1).astype(int)
            shape = tuple(bins.max(axis=0) + 1)
            flat = np.ravel_multi_index(tuple(bins.T), shape)
            passes = np.bincount(_entries(flat), minlength=np.prod(shape)).reshape(shape)
            if np.median(passes[passes > 0]) >= ENOUGH:
                break
        return cls(passes, tuple(bins.T))

    def is_open(self) -> bool:
        """Whether there is room to run in any direction, which corridors lack."""
        radius = OPEN_WIDTH * max(self.passes.shape) / 2
        reach = int(radius)
        disc = np.hypot(*np.ogrid[-reach : reach + 1, -reach : reach + 1]) <= radius
        # A head that sometimes hangs over the edge does not widen a track.
        floor = self.passes > FRINGE * (self.passes**2).sum() / self.passes.sum()
        filled = ndimage.convolve(1.0 * floor, disc / disc.sum(), mode="constant")
        room = ndimage.binary_dilation(filled >= FILLED, disc)
        return bool(self.passes[room].sum() > OPEN_SHARE * self.passes.sum())

    def excursions(self) -> NDArray[np.bool_]:
        """Samples well away from where the animal keeps going, as when it is carried in."""
        travelled = self.passes >= TRAVELLED
        if self.passes[travelled].sum() < 0.8 * self.passes.sum():  # too short a path to tell
            return np.zeros(len(self.bins[0]), dtype=bool)
        if self.is_open():  # the middle of an arena may seldom be crossed
            travelled[ndimage.find_objects(travelled.astype(int))[0]] = True
        away: NDArray[np.bool_] = ndimage.distance_transform_edt(~travelled)[self.bins] > 2
        return away


def _entries(flat: NDArray[np.integer]) -> NDArray[np.integer]:
    """The bins entered, in turn. Jitter between two bins is no new pass."""
    visits = flat[np.diff(flat, prepend=-1) != 0]
    return np.concatenate([visits[:2], visits[2:][visits[2:] != visits[:-2]]])
