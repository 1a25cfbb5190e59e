"""What a rate map needs around it to be read: walls, a scale bar and its peak rate."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from analysis.session import Session
from analysis.spatial.rate_maps import Bools, Floats, explored_floor


@dataclass(frozen=True)
class Frame:
    """Lengths are in bins, from the lower left corner of the map."""

    walls: Floats  # (wall, end, xy)
    bin_size: float | None = None  # None where the map is only a drawing
    length_unit: str = ""
    rate_unit: str = ""

    @classmethod
    def of(cls, session: Session) -> "Frame":
        """Where the walls are not known, the edge of the explored floor stands for them."""
        space = session.space
        if space.edges is not None:
            size = None if space.is_drawing else space.bin_size
            return cls(outline(space.picture >= 0), size)
        rate_unit = "Hz" if session.signal == "spikes" else ""
        if space.walls is None:
            visited = session.occupancy[space.picture] > 0
            return cls(outline(explored_floor(visited)), space.bin_size, "", rate_unit)
        walls = (space.walls - space.positions[0]) / space.bin_size + 0.5
        return cls(walls, space.bin_size, "m", rate_unit)

    def peak(self, rates: Floats) -> str:
        highest = np.fmax.reduce(rates, axis=None)
        return "" if np.isnan(highest) else f"peak {highest:.3g} {self.rate_unit}".rstrip()

    def draw_scale(self, axes: Axes, x: float, y: float, width: int, stretch: float = 1) -> None:
        """A bar of a round length from (x, y), for a map `width` bins wide whose bins are drawn
        `stretch` wide. Its label is below it."""
        if self.bin_size is None:
            return
        longest = self.bin_size * width / 2
        length = max(k * 10 ** np.floor(np.log10(longest / k)) for k in (1, 2, 5))
        end = x + stretch * length / self.bin_size
        axes.plot(
            [x, end],
            [y, y],
            "k",
            lw=2,
            solid_capstyle="butt",
            clip_on=False,
            scalex=False,
            scaley=False,
        )
        words = f"{length:g} {self.length_unit}"
        style = {"textcoords": "offset points", "size": 7, "va": "top", "annotation_clip": False}
        axes.annotate(words, (x, y), (0, -3), **style)  # type: ignore[arg-type]


def outline(floor: Bools) -> Floats:
    """The (edge, end, xy) sides of bins at which the (y, x) floor ends."""
    padded = np.pad(floor, 1)
    upright = np.argwhere(padded[1:-1, 1:] != padded[1:-1, :-1])[:, None, ::-1]
    level = np.argwhere(padded[1:, 1:-1] != padded[:-1, 1:-1])[:, None, ::-1]
    return np.concatenate(
        [upright + np.array([[0, 0], [0, 1.0]]), level + np.array([[0, 0], [1.0, 0]])]
    )


def draw_walls(axes: Axes, walls: Floats) -> None:
    """As one line with gaps, which stays small in a vector file."""
    points = np.pad(walls, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2)
    axes.plot(*points.T, "k", lw=0.6, clip_on=False, scalex=False, scaley=False)
