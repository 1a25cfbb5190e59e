"""Tasks from recordings of prefrontal cortex. In each, the last symbol is a blank."""

from typing import Annotated

import numpy as np
from pydantic import Field

from envs.errors import WorldError
from envs.graphs.walks import Ints
from envs.tasks.cyclic import STEPS_PER_PLACE, Count
from envs.tasks.task import UNKNOWN, Task, TaskBatch, distinct, task_batch, task_spec

Delay = Annotated[int, Field(ge=1, le=20)]
Angles = Annotated[int, Field(ge=3, le=100)]


class DelayLoop(Task):
    """`size` distinct items, each followed by blanks, and the same lap again and again (El-Gaby et
    al. 2024; with two items and one `shared` delay, Basu et al. 2021). Everything after the first
    return to the start is scored. A position is an item's rank; slot k holds the item k back."""

    def __init__(
        self, size: Count, n_symbols: Count, delays: tuple[Delay, Delay], shared: bool
    ) -> None:
        if size > n_symbols or delays[0] > delays[1]:
            raise WorldError("a delay loop needs a symbol for each item, and delays=[fewest,most]")
        self.title = f"{size} items, each followed by {delays[0]} to {delays[1]} blanks"
        self.size, self.delays, self.shared = size, delays, shared
        self.trial_length = round(STEPS_PER_PLACE * size * (1 + sum(delays) / 2))  # of mean laps
        self.spec = task_spec(n_symbols + 1)

    def sample(self, n_walks: int, length: int, rng: np.random.Generator) -> TaskBatch:
        blank, rows = self.spec.n_symbols - 1, np.arange(n_walks)[:, None]
        items = distinct(n_walks, self.size, blank, rng)
        delays = rng.integers(
            *self.delays, (n_walks, 1 if self.shared else self.size), endpoint=True
        )
        gaps = np.broadcast_to(1 + delays, items.shape)
        ends, time = gaps.cumsum(axis=1), np.arange(length)
        in_lap = time % ends[:, -1:]
        rank = (in_lap[..., None] >= ends[:, None]).sum(axis=2)
        symbols = np.where(in_lap == (ends - gaps)[rows, rank], items[rows, rank], blank)
        back = rank[..., None] - np.arange(self.size)
        is_known = (back >= 0) | (time >= ends[:, -1:])[..., None]
        slots = np.where(is_known, items[rows[..., None], back], UNKNOWN)
        return task_batch(symbols, np.where(time > ends[:, -1:], symbols, UNKNOWN), rank, slots)


class Sequence(Task):
    """Distinct items on a circle are shown, then recalled in order during as many blanks (Xie et
    al. 2022). There is a slot for each rank."""

    def __init__(self, size: Count, n_angles: Angles) -> None:
        if size > n_angles:
            raise WorldError(f"{size} distinct items need as many angles. Raise world.n_angles")
        self.title, self.size = f"{size} of {n_angles} items, then their recall", size
        self.trial_length, self.spec = 2 * size, task_spec(n_angles + 1, n_angles=n_angles)

    def sample(self, n_walks: int, length: int, rng: np.random.Generator) -> TaskBatch:
        _check_length(self, length)
        items, time = distinct(n_walks, self.size, self.spec.n_angles, rng), np.arange(length)
        symbols = np.hstack([items, np.full_like(items, self.spec.n_angles)])
        targets = np.hstack([np.full_like(items, UNKNOWN), items])
        return task_batch(symbols, targets, time, _once_shown(items, time))


class Cue(Task):
    """A top colour, a bottom colour, a cue for one of them, and a blank at which that one is
    reported (Panichello and Buschman 2021). The slots are top and bottom. As in the published code,
    the colours are independent: if they had to differ, each would leak into the other's plane."""

    def __init__(self, n_angles: Angles) -> None:
        self.title, self.trial_length = f"two of {n_angles} colours, then a cue for one", 4
        self.spec = task_spec(n_angles + 3, n_angles=n_angles)

    def sample(self, n_walks: int, length: int, rng: np.random.Generator) -> TaskBatch:
        _check_length(self, length)
        n, time = self.spec.n_angles, np.arange(length)
        colours, cues = rng.integers(n, size=(n_walks, 2)), rng.integers(2, size=(n_walks, 1))
        symbols = np.hstack([colours, n + cues, np.full_like(cues, n + 2)])
        targets = np.where(time == 3, np.take_along_axis(colours, cues, axis=1), UNKNOWN)
        return task_batch(symbols, targets, time, _once_shown(colours, time))


def _once_shown(items: Ints, time: Ints) -> Ints:
    return np.where(time[:, None] >= np.arange(items.shape[1]), items[:, None], UNKNOWN)


def _check_length(task: Task, length: int) -> None:
    if length != task.trial_length:
        raise WorldError(
            f"a trial of this task has {task.trial_length} steps, not {length}. "
            "Use data.chunk_length=null and data.walk_chunks=[1,1]"
        )
