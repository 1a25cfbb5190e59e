"""Experiments done on a path integrator with frozen weights."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from analysis.session import Session
from analysis.spatial.rate_maps import Floats, arena_space
from cogmaps.errors import UserError
from cogmaps.evaluation.protocols import (
    LongWalk,
    Recording,
    WorldRecording,
    passes,
)
from cogmaps.modeling import ArenaModel, Output, Silence, WalkModel
from envs.arenas.world import ArenaWorld
from envs.batch import ArenaBatch

SMOOTHING = 1.0  # bins
MAX_STEPS = 1_000_000  # in a session
ArenaRecording = WorldRecording[ArenaWorld]


@dataclass(frozen=True)
class Exploration(LongWalk):
    """One session: on a graph, a long walk. In an arena, as many trials as cross each bin
    `visits_per_node` times, joined end to end, of which `max_length` steps are kept, or five for
    each bin if that is more. A model with several contexts has a session in up to `n_worlds`.
    One that sees the floor has a single unbroken walk on each of `n_worlds` floors."""

    def __call__(
        self, model: WalkModel, world: Any, rng: np.random.Generator, device: torch.device
    ) -> Recording:
        if not isinstance(world, ArenaWorld):
            return super().__call__(model, world, rng, device)
        distance = self.visits_per_node * world.arena.floor.area / world.bin_size
        n_steps = min(max(distance / world.source.mean_step, self.min_length), MAX_STEPS)
        length = world.trial_length
        n_kept = max(self.max_length, 5 * round(world.arena.floor.area / world.bin_size**2))
        recording = Recording()
        n_contexts = model.n_contexts if isinstance(model, ArenaModel) else 1
        if world.shows_floor:  # it codes position relative to its start, so trials cannot be joined
            n_steps = length = min(round(n_steps), self.max_length, world.source.longest)
            n_contexts = self.n_worlds
        for context in range(min(self.n_worlds, n_contexts)):
            if context and isinstance(model, ArenaModel):
                model.enter(world.arena, context)
            paths = world.source.session(math.ceil(n_steps / length), length, rng)
            trials = world.batch(paths, rng)
            sessions = record_session(model, world, trials, device, n_kept)
            if not all(np.isfinite(session.counts).all() for session in sessions.values()):
                raise UserError(
                    f"the model's activity overflows within {length} steps, so it has no maps. "
                    "Lower world.trial_length"
                )
            recording.sessions.append(sessions)
        return recording


SESSION = Exploration(visits_per_node=30, min_length=2_000, max_length=20_000)


@dataclass(frozen=True)
class Trials:
    """Walks of `beyond` times the trial length, if a track allows it, each with one cue."""

    n_walks: int
    beyond: int

    def __call__(
        self, model: ArenaModel, world: ArenaWorld, rng: np.random.Generator, device: torch.device
    ) -> ArenaRecording:
        n_trials = min(self.beyond, max(world.source.longest // world.trial_length, 1))
        walks = world.sample(self.n_walks, n_trials * world.trial_length, rng)
        recording = record_trials(model, world, walks, device)
        best = [model.best_located(x.to(device)).cpu() for x in walks.truth.positions]
        recording.behaviour["best_predictions"] = torch.stack(best).numpy()
        return recording


def record_trials(
    model: WalkModel,
    world: ArenaWorld,
    walks: ArenaBatch,
    device: torch.device,
    silence: Silence | None = None,
) -> ArenaRecording:
    """Where the model takes itself to be. That is NaN once its activity has overflowed."""
    if not isinstance(model, ArenaModel):
        raise UserError("a model of arenas must subclass cogmaps.modeling.ArenaModel")
    positions, starts = walks.truth.positions, walks.inputs.cues[:, :1, :2]
    located = torch.cat([starts, positions], dim=1)
    with torch.no_grad():
        for rows, steps, output in passes(model, walks, device, silence):
            found = model.locate(output.predictions, located[rows, steps.start].to(device))
            sound = output.predictions.isfinite().all(dim=-1, keepdim=True)
            located[rows, 1:][:, steps] = found.where(sound, np.nan).cpu()
    behaviour = {"positions": positions, "starts": starts, "predictions": located[:, 1:]}
    return WorldRecording(behaviour={k: x.numpy() for k, x in behaviour.items()}, world=world)


def whole_output(model: WalkModel, walks: ArenaBatch, device: torch.device) -> Output:
    """Every step of every walk, on the host, with no state."""
    shape, whole = walks.inputs.headings.shape, Output(torch.empty(0), {}, {})
    predictions: dict[str, torch.Tensor] = {}
    for rows, steps, output in passes(model, walks, device):
        pairs = [(predictions, {"": output.predictions}), (whole.layers, output.layers)]
        for kept, parts in [*pairs, (whole.extras, output.extras)]:
            for name, x in parts.items():
                kept.setdefault(name, torch.empty(*shape, *x.shape[2:]))[rows, steps] = x.cpu()
    return replace(whole, predictions=predictions[""])


def record_session(
    model: WalkModel,
    world: ArenaWorld,
    walks: ArenaBatch,
    device: torch.device,
    n_kept: int,
    silence: Silence | None = None,
) -> dict[str, Session]:
    """Each layer at `n_kept` evenly spaced steps of the walks, joined end to end."""
    n_steps = walks.inputs.headings.numel()
    kept = np.linspace(0, n_steps - 1, min(n_kept, n_steps)).round().astype(int)
    layers = activity_at(model, walks, device, kept, silence)
    positions, moves, headings = (
        x.flatten(0, 1).numpy()[kept].astype(float)
        for x in (walks.truth.positions, walks.inputs.moves, walks.inputs.headings)
    )
    dt = world.source.dt
    speed = np.linalg.norm(moves, axis=1) / dt
    return sessions_along(world, layers, positions, headings, speed, dt * n_steps / len(kept))


def activity_at(
    model: WalkModel,
    walks: ArenaBatch,
    device: torch.device,
    kept: np.ndarray,
    silence: Silence | None = None,
) -> dict[str, Floats]:
    """Each layer as (step, unit), at the `kept` steps of the walks joined end to end."""
    slots = np.full(walks.inputs.headings.shape, -1)
    slots.flat[kept] = np.arange(len(kept))
    layers: dict[str, Floats] = {}
    for rows, steps, output in passes(model, walks, device, silence):
        own = slots[rows, steps]
        for name, activity in output.layers.items():
            if name not in layers:
                layers[name] = np.empty((len(kept), activity.shape[-1]), np.float32)
            layers[name][own[own >= 0]] = activity.cpu().numpy()[own >= 0]
    return layers


def sessions_along(
    world: ArenaWorld,
    layers: dict[str, Floats],
    positions: Floats,
    headings: Floats,
    speed: Floats,
    seconds: float | Floats,
) -> dict[str, Session]:
    """From (time, unit) activity, each row of which stands for as many `seconds`."""
    arena = world.arena
    space = arena_space(positions, world.bin_size, SMOOTHING, (arena.low, arena.high))
    space = replace(
        space, floor=arena.is_open(space.positions), period=arena.period, walls=arena.segments
    )
    dwell = np.full(len(positions), seconds)
    blank = Session(np.empty(0), dwell, space, heading=headings, positions=positions)
    return {k: replace(blank, counts=x * dwell[:, None], speed=speed) for k, x in layers.items()}


def errors(recording: ArenaRecording, guesses: Floats | None = None) -> Floats:
    """(time,) the mean distance to the truth from the model's positions, or from `guesses`."""
    known = recording.behaviour
    guesses = known["predictions"] if guesses is None else guesses
    mean: Floats = recording.world.arena.distances(guesses, known["positions"]).mean(0, float)
    return mean
