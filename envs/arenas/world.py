"""A continuous arena with an animal in it: the source of batches for path integrators."""

import copy
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, PositiveFloat
from typing_extensions import Self

from envs.arenas.arena import Arena, Floats, Outline, Size, Wall
from envs.arenas.floor import TILES_ACROSS, Floor, tile_symbols
from envs.arenas.foraging import Foraging, Motion
from envs.arenas.paths import Paths, PathSource
from envs.base import World
from envs.batch import ArenaBatch, ArenaInputs, ArenaTruth, Batch, FloorInputs
from envs.io.vectors import Vectors, describe_sights, read_vectors

BIN_SIZE = 2.2 / 32  # as in Banino et al. (2018)
TrialLength = Annotated[int, Field(ge=1, le=100_000)]


@dataclass(frozen=True)
class ArenaSpec:
    """All that a model may know of an arena when it is built."""

    arena: Arena
    kind: str = "arena"
    dt: float = Motion().dt  # seconds a step
    tile_size: float = 1.0  # of the floor, as are the next two
    n_symbols: int = 0
    vectors: Vectors | None = field(default=None, compare=False)


class ArenaWorld(World):
    """In evaluation, a new start cue comes every `trial_length` steps. A run sets that to its
    training length unless it is given. Rate maps have bins of `bin_size`, or as near to it as
    gives 32 to 128 along the longer side."""

    kind = "arena"
    spec: ArenaSpec
    shows_floor = False

    def __init__(
        self,
        arena: Arena,
        source: PathSource,
        trial_length: int | None,
        bin_size: float = BIN_SIZE,
        floor: Floor = Floor(),  # noqa: B008 (it is frozen)
        vectors: str | None = None,
    ) -> None:
        self.arena, self.source, self.trial_length = arena, source, trial_length or 0
        self.bin_size = float(np.clip(bin_size, *arena.size.max() / np.array([128, 32])))
        self.tile_size = floor.tile_size or float(arena.size.max()) / TILES_ACROSS
        self.vectors = read_vectors(vectors)
        n_symbols = floor.n_symbols if self.vectors is None else len(self.vectors)
        self.spec = ArenaSpec(arena, self.kind, source.dt, self.tile_size, n_symbols, self.vectors)
        self.trained_on: dict[
            object, float
        ] = {}  # a track's origin -> the share of it, from its start

    def describe(self) -> str:
        sights = describe_sights(self.spec.n_symbols, self.vectors)
        tiles = f"; tiles of {self.tile_size:.3g} with {sights}" if self.shows_floor else ""
        return f"{self.arena.describe()}; {self.source.describe()}{tiles}"

    def with_floor(self) -> Self:
        """This arena for a model that sees the floor. Each walk is then in a new world."""
        world = copy.copy(self)
        world.shows_floor = True
        return world

    def as_seen(self, nodes: bool, floor: bool) -> Self:
        return self.with_floor() if floor else self

    def set_walk_length(self, length: int) -> None:
        self.trial_length = self.trial_length or length

    def check_testable(self) -> None:
        self.for_testing().sample(1, self.trial_length, np.random.default_rng(0))

    def receive(self, trained_in: Self, one_world: bool = False, by_name: bool = False) -> None:
        """The model's place cells stay where they were."""
        self.spec = replace(trained_in.spec, n_symbols=self.spec.n_symbols, vectors=self.vectors)
        self.trained_on, self.shows_floor = trained_in.trained_on, trained_in.shows_floor
        known, (own, usual) = trained_in.arena, (w.source.mean_step for w in (self, trained_in))
        beyond = self.arena.floor.difference(known.floor).area / self.arena.floor.area
        if beyond > 0.01 and not self.shows_floor:  # a model of many worlds has no fixed places
            warnings.warn(
                f"{beyond:.0%} of this floor lies outside the arena of training, "
                f"{known.describe()}. If that is not meant, set world.size",
                stacklevel=1,
            )
        if abs(own / usual - 1) > 0.05:
            warnings.warn(
                f"the mean step is {own:.3g} here and was {usual:.3g} in training. To change only "
                "the arena, set world.outline or world.size in place of world",
                stacklevel=1,
            )

    def sample(self, n_walks: int, length: int, rng: np.random.Generator) -> ArenaBatch:
        return self.batch(self.source.draw(n_walks, length, rng), rng)

    def batch(self, paths: Paths, rng: np.random.Generator | None = None) -> ArenaBatch:
        """`rng` lays the floor, if that is shown."""

        def tensor(values: Floats) -> torch.Tensor:
            return torch.from_numpy(values.astype(np.float32, order="C"))

        positions, headings = paths
        cues = np.zeros((*headings[:, 1:].shape, 3))
        cues[:, 0] = np.column_stack([positions[:, 0], headings[:, 0]])
        inputs = ArenaInputs(
            moves=tensor(np.diff(positions, axis=1)),
            headings=tensor(headings[:, 1:]),
            turns=tensor((np.diff(headings, axis=1) + np.pi) % (2 * np.pi) - np.pi),
            cues=tensor(cues),
            resets=torch.ones(len(cues), dtype=torch.bool),
        )
        places = self.arena.wrap(positions[:, 1:])
        truth = ArenaTruth(tensor(places))
        if not self.shows_floor:
            return Batch(inputs, truth)
        assert rng is not None
        seen = torch.from_numpy(tile_symbols(places, self.tile_size, self.spec.n_symbols, rng))
        return Batch(FloorInputs(**inputs._asdict(), observations=seen), truth)


class OpenField(ArenaWorld):
    """A simulated animal."""

    def __init__(
        self,
        outline: Outline = "rectangle",
        size: Size | None = None,
        walls: Sequence[Wall] = (),
        periodic: bool = False,
        motion: Motion = Motion(),  # noqa: B008 (it is frozen)
        trial_length: TrialLength | None = None,
        bin_size: PositiveFloat = BIN_SIZE,
        floor: Floor = Floor(),  # noqa: B008 (it is frozen)
        vectors: str | None = None,
    ) -> None:
        arena = Arena(outline, size, walls, periodic)
        super().__init__(arena, Foraging(arena, motion), trial_length, bin_size, floor, vectors)
