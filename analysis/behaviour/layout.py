"""The shape of the place that an animal explored, judged from its path alone."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Floats = NDArray[np.floating]
Layout = Literal["open", "corridors"]

BINS = (48, 36, 27, 20, 15, 11, 8, 6)  # along the longer side, finest first
ENOUGH = 4  # passes through the usual visited bin, so that an empty bin is seldom empty by chance
OPEN_WIDTH = 0.2  # of the longer side; anything narrower is a corridor
OPEN_SHARE = 0.7  # of the passes
FILLED = 0.9
FRINGE = 0.1  # of the passes through a busy bin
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
        # A head that jitters at rest adds passes, and one that hangs over an edge adds bins.
        busy = np.quantile(self.passes[self.passes > 0], 0.9)
        passes = np.minimum(self.passes, busy)
        disc = self._disc(OPEN_WIDTH)
        room = ndimage.binary_dilation(_share(passes > FRINGE * busy, disc) >= FILLED, disc)
        if passes[room].sum() > OPEN_SHARE * passes.sum():
            return True
        # An animal that keeps to the walls leaves a wide middle, crossed but by no corridor.
        disc = self._disc(2 * OPEN_WIDTH)
        is_middle = (_share(passes > 0, disc) > 0.6) & (_share(passes > busy / 2, disc) < 0.02)
        return bool(is_middle.any())

    def _disc(self, width: float) -> NDArray[np.bool_]:
        radius = width * max(self.passes.shape) / 2
        offsets = np.arange(-int(radius), int(radius) + 1)
        disc: NDArray[np.bool_] = np.hypot(offsets, offsets[:, None]) <= radius
        return disc

    def excursions(self, layout: Layout | None = None) -> NDArray[np.bool_]:
        """Samples well away from where the animal keeps going, as when it is carried in."""
        travelled = self.passes >= TRAVELLED
        if self.passes[travelled].sum() < 0.8 * self.passes.sum():  # too short a path to tell
            return np.zeros(len(self.bins[0]), dtype=bool)
        if layout == "open" or (layout is None and self.is_open()):  # the middle may be empty
            travelled[ndimage.find_objects(travelled.astype(int))[0]] = True
        away: NDArray[np.bool_] = ndimage.distance_transform_edt(~travelled)[self.bins] > 2
        return away


def _share(bins: NDArray[np.bool_], disc: NDArray[np.bool_]) -> Floats:
    """Of the disc around each bin."""
    shares: Floats = ndimage.convolve(1.0 * bins, disc / disc.sum(), mode="constant")
    return shares


def _entries(flat: NDArray[np.integer]) -> NDArray[np.integer]:
    """The bins entered, in turn. Jitter between two bins is no new pass."""
    visits = flat[np.diff(flat, prepend=-1) != 0]
    return np.concatenate([visits[:2], visits[2:][visits[2:] != visits[:-2]]])
