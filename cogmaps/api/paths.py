"""A user's own path, checked against the world and put as the model takes it."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from analysis.behaviour.tracking import LONGEST_GAP
from analysis.spatial.rate_maps import Floats
from cogmaps.errors import UserError, suggest
from cogmaps.recordings.given import as_floats
from envs.arenas.arena import Arena
from envs.arenas.replay import MAX_STEPS
from envs.arenas.world import ArenaWorld
from envs.graph import Graph
from envs.graphs.walks import Ints

UNUSUAL_PACE = 2  # times faster or slower than in training


def arena_path(arena: Arena, path: ArrayLike) -> Floats:
    """(time, xy). In a periodic arena it runs on past the edges, by the shorter way each step."""
    xy = as_floats("path", path)
    if xy.ndim != 2 or xy.shape[1] != 2 or len(xy) < 2:
        raise UserError(f"the path has the shape {xy.shape}. Give two or more rows of x and y")
    if (lost := ~np.isfinite(xy).all(axis=1)).any():
        raise UserError(
            f"the path is NaN or infinite at {lost.sum():,} rows, the first being {lost.argmax()}. "
            "Fill in those positions, or leave them out and give time"
        )
    if arena.period:
        moves = np.cumsum(arena.wrap(np.diff(xy, axis=0, prepend=xy[:1])), axis=0)
        return np.asarray(arena.wrap(xy[0]) + moves)
    floor = arena.floor.buffer(arena.clearance)
    shapely.prepare(floor)
    if (outside := ~shapely.intersects_xy(floor, *xy.T)).any():
        (x, y), (left, bottom), (right, top) = xy[outside.argmax()], arena.low, arena.high
        raise UserError(
            f"the path leaves the arena at row {outside.argmax()}, at ({x:.4g}, {y:.4g}). The "
            f"arena is {arena.describe()}, with x from {left:.4g} to {right:.4g} and y from "
            f"{bottom:.4g} to {top:.4g}. Shift and scale the path to fit"
        )
    moved = np.flatnonzero(np.diff(xy, axis=0).any(axis=1))
    steps = shapely.linestrings(np.stack([xy[moved], xy[moved + 1]], axis=1))
    if (
        blocked := ~shapely.covers(floor, steps) | shapely.intersects(arena.inner_walls, steps)
    ).any():
        row = moved[blocked.argmax()]
        raise UserError(f"the path runs into a wall between rows {row} and {row + 1}")
    return xy


def sample_times(n_rows: int, time: ArrayLike | None, dt: float | None, usual: float) -> Floats:
    """Seconds since the path's first row."""
    if time is None:
        if dt is not None and not 0 < dt < np.inf:
            raise UserError(f"dt is {dt}. Give the seconds between two rows of the path")
        return (dt or usual) * np.arange(n_rows, dtype=float)
    if dt is not None:
        raise UserError("give time or dt, not both")
    seconds = as_floats("time", time)
    if seconds.shape != (n_rows,):
        raise UserError(f"time has the shape {seconds.shape}, but the path has {n_rows:,} rows")
    if not (np.isfinite(seconds).all() and (np.diff(seconds) > 0).all()):
        raise UserError("time must rise from each row to the next, with no NaN")
    intervals = np.diff(seconds)
    if intervals.max() > max(LONGEST_GAP, 2.5 * np.median(intervals)):
        raise UserError(
            f"the path has a gap of {intervals.max():.3g} s after row {intervals.argmax()}, over "
            "which the moves are unknown. Record the parts on either side one by one"
        )
    return np.asarray(seconds - seconds[0])


def at_model_pace(world: ArenaWorld, xy: Floats, seconds: Floats) -> tuple[Floats, Ints]:
    """The path at each of the model's steps, and the step that is nearest in time to each row."""
    dt, usual = world.source.dt, world.source.mean_step
    nearest = np.rint(seconds / dt).astype(np.int64)
    if not 1 <= nearest[-1] <= MAX_STEPS:
        raise UserError(
            f"the path lasts {seconds[-1]:g} s, which is {nearest[-1]:,} of the model's steps of "
            f"{dt:g} s. It must be from 1 to {MAX_STEPS:,}. Check that time is in seconds"
        )
    ticks = dt * np.arange(nearest[-1] + 1)
    steps = np.column_stack([np.interp(ticks, seconds, along) for along in xy.T])
    own = np.linalg.norm(np.diff(steps, axis=0), axis=1).mean()
    if not usual / UNUSUAL_PACE <= own <= usual * UNUSUAL_PACE:
        warnings.warn(
            f"this path moves {own:.3g} a step on average, and those of training {usual:.3g}. "
            "The model may integrate it less well. To change the pace, change dt",
            stacklevel=1,
        )
    return steps, nearest


def graph_path(
    graph: Graph,
    known_actions: Sequence[str],
    path: ArrayLike | None,
    actions: ArrayLike | None,
    start: str | int | None,
) -> Ints:
    """The edge of each move."""
    if path is not None and start is not None:
        raise UserError("a path begins at its first node. Leave out start")
    if path is None and start is None and len(graph.starts) > 1:
        raise UserError(f"actions need a first node. Add one, as in start={graph.names[0]!r}")
    first = graph.starts[:1].tolist() if start is None else [start]
    nodes = _numbered("node", first if path is None else path, graph.names)
    taken = None if actions is None else _numbered("action", actions, known_actions)
    n_moves = len(nodes) - 1 if taken is None else len(taken)
    if n_moves < 1 or (path is not None and n_moves != len(nodes) - 1):
        raise UserError("give two or more nodes, or actions. With both, give one action fewer")
    ways = np.array([known_actions.index(name) for name in graph.actions])[graph.action]
    bounds = np.searchsorted(graph.source, np.arange(graph.n_nodes + 1))
    edges, here = np.empty(n_moves, dtype=np.int64), nodes[0]
    for move in range(n_moves):
        fitting, what = np.arange(bounds[here], bounds[here + 1]), f"from {graph.names[here]!r}"
        if path is not None:
            fitting = fitting[graph.target[fitting] == nodes[move + 1]]
            what += f" to {graph.names[nodes[move + 1]]!r}"
        if taken is not None:
            fitting = fitting[ways[fitting] == taken[move]]
            what += f" by {known_actions[taken[move]]!r}"
        if not len(fitting):
            raise UserError(f"at move {move + 1} of the path, no edge leads {what}")
        if len({*zip(ways[fitting], graph.target[fitting], strict=True)}) > 1:
            raise UserError(
                f"at move {move + 1} of the path, several edges lead {what}. "
                "Give both path and actions"
            )
        edges[move], here = fitting[0], graph.target[fitting[0]]
    return edges


def _numbered(what: str, given: Any, names: Sequence[str]) -> list[int]:
    """Text is a name, and a whole number is a place in `names`."""
    items = np.asarray(given, dtype=object)
    if items.ndim != 1:
        raise UserError(f"this world is a graph, so give a list of {what}s, by name or by number")
    numbers, found = {name: number for number, name in enumerate(names)}, []
    for item in items:
        if isinstance(item, str):
            if item not in numbers:
                raise UserError(f"there is no {what} called {item!r}. {suggest(item, names)[:200]}")
        elif not (np.issubdtype(type(item), np.integer) and 0 <= item < len(names)):
            raise UserError(
                f"there is no {what} {item}. Give names, or numbers from 0 to {len(names) - 1}"
            )
        found.append(numbers[item] if isinstance(item, str) else int(item))
    return found
