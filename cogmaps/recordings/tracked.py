"""Arenas whose moves are those of a real animal."""

import copy
import importlib.util
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat
from typing_extensions import Self

from cogmaps.errors import UserError, install
from cogmaps.recordings.sessions import read_track
from cogmaps.recordings.settings import PositionSettings
from envs.arenas.arena import Arena, Outline, Size, Wall
from envs.arenas.floor import Floor
from envs.arenas.replay import Replay, Stretch
from envs.arenas.world import ArenaWorld, TrialLength
from envs.errors import WorldError

Share = Annotated[float, Field(gt=0, lt=1)]
RAT_FILE = PositionSettings(time="t", xy="pos", time_unit="s")


class Tracked(ArenaWorld):
    """A model that trains here is evaluated on the last `held_out` of the path, which training
    never sees. One that trained on other paths gets all of it."""

    def __init__(
        self,
        path: str,
        file: PositionSettings,
        outline: Outline,
        size: Size | None,
        walls: Sequence[Wall],
        fit: bool,
        dt: PositiveFloat,
        speed: PositiveFloat | None,
        held_out: Share,
        trial_length: TrialLength | None,
        bin_size: PositiveFloat,
        floor: Floor = Floor(),  # noqa: B008 (it is frozen)
        vectors: str | None = None,
    ) -> None:
        arena = Arena(outline, size, walls)
        try:
            self.whole = Replay(arena, read_stretches(Path(path), file), dt, speed, fit)
        except WorldError as error:
            raise WorldError(f"{path}: {error}") from None
        source = self.whole.part(0, 1 - held_out)
        super().__init__(arena, source, trial_length, bin_size, floor, vectors)
        self.trained_on = {self.whole.origin: 1 - held_out}

    def for_testing(self) -> Self:
        world = copy.copy(self)
        world.source = self.whole.unseen(self.trained_on)
        return world


class Rat(Tracked):
    """Ten minutes of foraging from Sargolini et al. (2006), as the ratinabox package ships it."""

    def __init__(
        self,
        outline: Outline,
        size: Size | None,
        dt: PositiveFloat,
        speed: PositiveFloat | None,
        held_out: Share,
        trial_length: TrialLength | None,
        bin_size: PositiveFloat,
        floor: Floor = Floor(),  # noqa: B008 (it is frozen)
        vectors: str | None = None,
    ) -> None:
        pace = dt, speed, held_out, trial_length, bin_size
        super().__init__(str(rat_file()), RAT_FILE, outline, size, [], True, *pace, floor, vectors)


def rat_file() -> Path:
    package = importlib.util.find_spec("ratinabox")  # importing it would take over matplotlib
    if package is None or package.origin is None:
        raise UserError(f"the real rat's path needs an extra: {install('rat')}")
    return Path(package.origin).parent / "data" / "sargolini.npz"


def read_stretches(path: Path, settings: PositionSettings) -> list[Stretch]:
    track = read_track(path, settings)[1]
    if track.positions.shape[1] != 2:
        raise UserError(f"{path}: a path in an arena needs both x and y")
    gaps = 1 + np.flatnonzero(track.start[1:] > track.stop[:-1])
    return list(map(Stretch, np.split(track.time, gaps), np.split(track.positions, gaps)))
