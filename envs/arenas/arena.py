"""The floor and the walls of a continuous arena."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import shapely
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat

from envs.errors import WorldError

Floats = NDArray[np.floating]
Point = tuple[float, float]
Outline = Literal["rectangle", "circle"] | Sequence[Point]
Size = tuple[PositiveFloat, PositiveFloat]
Wall = Annotated[Sequence[Point], Field(min_length=2)]

MAX_POINTS = 1_000
CIRCLE_SIDES = 128  # its radius is then right to 0.03%
CLEARANCE = 1e-4  # of the longer side: kept from every wall, so that rounding crosses none


class Arena:
    """A rectangle or a circle of `size` about the origin, or a polygon given by its corners.

    A wall is a line through its points. One that ends where it began is a solid pillar.
    """

    def __init__(
        self,
        outline: Outline = "rectangle",
        size: Size | None = None,
        walls: Sequence[Wall] = (),
        periodic: bool = False,
    ) -> None:
        corners = _corners(outline, size)
        if len(corners) + sum(map(len, walls)) > MAX_POINTS:
            raise WorldError(f"the arena is over the limit of {MAX_POINTS:,} points. Simplify it")
        self.name = outline if isinstance(outline, str) else "polygon"
        if periodic and (self.name != "rectangle" or walls):
            raise WorldError("only a rectangle with no inner walls can be periodic")
        room = _polygon(corners, "the arena's outline")
        self.low, self.high = np.reshape(room.bounds, (2, 2))
        self.size: Floats = self.high - self.low
        self.clearance = CLEARANCE * float(self.size.max())
        self.period: Point | None = tuple(self.size.tolist()) if periodic else None

        self.floor, lines = room, []
        for k, wall in enumerate(walls, 1):
            line = shapely.LineString(wall)
            if not line.length or not room.buffer(10 * self.clearance).covers(line):
                raise WorldError(f"wall {k} has no length, or leaves the arena. Check its points")
            if line.is_closed:
                self.floor = self.floor.difference(_polygon(np.array(wall), f"wall {k}"))
            lines.append(line)
        self.inner_walls = shapely.MultiLineString(lines)
        lines += [] if periodic else [room.exterior]
        pairs = [np.stack([xy[:-1], xy[1:]], axis=1) for xy in map(shapely.get_coordinates, lines)]
        segments = np.concatenate([np.empty((0, 2, 2)), *pairs])
        self.segments: Floats = segments[np.ptp(segments, axis=1).any(axis=1)]  # (wall, end, xy)
        self.open_floor = self.floor.difference(
            shapely.MultiLineString(lines).buffer(2 * self.clearance)
        )
        if self.open_floor.area < 0.01 * self.size.max() ** 2:
            raise WorldError("the arena's floor is under 1% of the square around it. Widen it")

    def describe(self) -> str:
        name = ("periodic " if self.period else "") + self.name
        n_walls = len(self.inner_walls.geoms)
        walls = f", with {n_walls} inner wall{'s' * (n_walls > 1)}" if n_walls else ""
        return f"a {name} of {self.size[0]:.3g} x {self.size[1]:.3g}{walls}"

    def is_open(self, xy: Floats) -> NDArray[np.bool_]:
        """Whether each (..., xy) point is on the floor and clear of the walls."""
        return np.asarray(shapely.contains_xy(self.open_floor, xy[..., 0], xy[..., 1]))

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        """(n, xy), uniform on the floor."""
        points = np.empty((0, 2))
        while len(points) < n:
            n_tries = math.ceil(1.1 * n * self.size.prod() / self.open_floor.area)
            tried = rng.uniform(self.low, self.high, (n_tries, 2))
            points = np.concatenate([points, tried[self.is_open(tried)]])
        return points[:n]

    def wrap(self, xy: Floats) -> Floats:
        return self.low + (xy - self.low) % self.size if self.period else xy

    def distances(self, a: Floats, b: Floats) -> Floats:
        """In a straight line, and by the shorter way round a periodic arena."""
        lengths: Floats = np.linalg.norm(self.wrap(a - b), axis=-1)
        return lengths


def _corners(outline: Outline, size: Size | None) -> Floats:
    if not isinstance(outline, str):
        if size is not None:
            raise WorldError("an outline's corners give its size. Add world.size=null")
        return np.reshape(np.array(outline, dtype=float), (-1, 2))
    if size is None:
        raise WorldError(f"a {outline} needs a size. Add world.size=[WIDTH,HEIGHT]")
    angles = np.linspace(0, 2 * np.pi, CIRCLE_SIDES, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    corners: Floats = (circle if outline == "circle" else square) * np.array(size) / 2
    return corners


def _polygon(corners: Floats, what: str) -> shapely.Polygon:
    if len(corners) < 3 or not shapely.MultiPoint(corners).convex_hull.area:
        raise WorldError(f"{what} encloses nothing. Give three or more corners, not in a line")
    polygon = shapely.Polygon(corners)
    if not polygon.is_valid:
        where = shapely.is_valid_reason(polygon).partition("[")[2].rstrip("]").replace(" ", ", ")
        raise WorldError(f"{what} crosses itself at ({where}). List the corners in order round it")
    return polygon
