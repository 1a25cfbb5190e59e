"""Recording a model on one path or one fresh walk, with some of its units silenced."""

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike

from analysis.session import Session
from analysis.spatial.rate_maps import Floats
from cogmaps.api.paths import arena_path, at_model_pace, sample_times
from cogmaps.config.building import late_settings
from cogmaps.errors import UserError, suggest
from cogmaps.evaluation.arena_protocols import (
    SESSION,
    activity_at,
    record_trials,
    sessions_along,
)
from cogmaps.evaluation.protocols import graph_session, passes, run_walks
from cogmaps.modeling import ArenaModel, Silence, WalkModel
from cogmaps.runtime import CPU, Stream, cpu_threads, generator, torch_stream
from envs.arenas.floor import tile_symbols
from envs.arenas.foraging import Foraging
from envs.arenas.paths import Paths
from envs.arenas.replay import headings_along
from envs.arenas.world import ArenaWorld
from envs.batch import ArenaBatch, Batch, FloorInputs
from envs.graph import Graph
from envs.world import GraphWorld


@dataclass(frozen=True, repr=False, eq=False)
class LayerSession(Session):
    """One layer of a model along a path, as `Run.record` gives it.

    Its `activity` is (time, unit), with a row for each row of the path. `maps()` gives rate maps
    as (unit, y, x), and `cogmaps.analyse` scores them.

    Attributes:
        layer: The layer's name.
        behaviour: What happened at each step, as arrays whose first axis is time. In an arena it
            holds `positions`, `heading`, `speed`, and the model's `predictions` of the positions,
            which are NaN if it reads out none. A model that sees the floor has `observations` in
            their place. On a graph it holds the `nodes`, the `actions` that led to them, the
            `observations` there, the model's `predictions` of those before it saw them, and
            `node_seen` and `edge_seen`, which say whether the walk had been that way before.
        facts: How it was recorded, in words, for the report.

    Example:
        ```python
        session = run.record(path=xy)["g"]
        error = session.behaviour["predictions"] - session.behaviour["positions"]
        ```
    """

    layer: str = ""
    behaviour: Mapping[str, np.ndarray] = field(default_factory=dict)
    facts: Mapping[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<LayerSession of {self.layer}: {len(self.dwell):,} steps, {self.n_units:,} units>"


class Recorded(NamedTuple):
    sessions: dict[str, Session]
    behaviour: dict[str, np.ndarray]


@dataclass
class Recorder:
    """A model with frozen weights. Every pass draws the same noise, if the model has any."""

    model: WalkModel
    world: GraphWorld | ArenaWorld
    threads: int
    seed: int = 0
    silence: Silence = field(default_factory=dict)

    @property
    def device(self) -> torch.device:
        return next((x.device for x in (*self.model.parameters(), *self.model.buffers())), CPU)

    @property
    def rng(self) -> np.random.Generator:
        """Its keys are not those of any probe, so a fresh walk is none of the evaluation's."""
        return generator(self.seed, Stream.EVALUATION, 0, 1)

    @contextmanager
    def _passing(self) -> Iterator[None]:
        if isinstance(self.model, ArenaModel) and isinstance(self.world, ArenaWorld):
            with late_settings():
                self.model.enter(self.world.arena)
        self.model.eval()
        noise = torch_stream(self.seed, Stream.EVALUATION, 0, 0, device=self.device)
        with cpu_threads(self.threads), noise:
            yield

    def layers(self) -> dict[str, int]:
        with self._passing():
            output = next(passes(self.model, self.world.sample(1, 2, self.rng), self.device))[2]
        return {name: activity.shape[-1] for name, activity in output.layers.items()}

    def on_graph(self, world: GraphWorld, graph: Graph, walk: Batch) -> Recorded:
        with self._passing():
            known, layers = run_walks(self.model, walk, self.device, True, self.silence)
        behaviour = {name: x[0] for name, x in known.items()}
        symbols = None if world.is_revealed else behaviour["observations"]
        nodes = behaviour["nodes"]
        sessions = {name: graph_session(x[0], nodes, graph, symbols) for name, x in layers.items()}
        return Recorded(sessions, behaviour)

    def in_arena(self, world: ArenaWorld, length: int | None, cue_every: int | None) -> Recorded:
        """Trials joined end to end, or one walk for a model that sees the floor."""
        rng, wanted = self.rng, length or SESSION.max_length
        unbroken = length or min(wanted, world.source.longest)
        each = min(unbroken if world.shows_floor else cue_every or world.trial_length, wanted)
        paths = world.source.session(
            1 if world.shows_floor else math.ceil(wanted / each), each, rng
        )
        if length and len(paths.positions) * each < length:
            most = len(paths.positions) * each
            raise UserError(f"this world's tracked path has {most:,} steps to give. Lower length")
        layers, behaviour = self._steps(world, world.batch(paths, rng))
        layers, behaviour = ({k: x[:wanted] for k, x in own.items()} for own in (layers, behaviour))
        return _in_arena(world, layers, behaviour, world.source.dt)

    def on_path(
        self,
        world: ArenaWorld,
        path: ArrayLike,
        time: ArrayLike | None,
        dt: float | None,
        cue_every: int | None,
    ) -> Recorded:
        arena, xy = world.arena, arena_path(world.arena, path)
        seconds = sample_times(len(xy), time, dt, world.source.dt)
        steps, nearest = at_model_pace(world, xy, seconds)
        n_moves = len(steps) - 1
        _warn_of_cues(world, steps, cue_every)

        length = min(cue_every or n_moves, n_moves)
        firsts = length * np.arange(math.ceil(n_moves / length))
        whole = Paths(steps, headings_along(steps))

        def batch(rows: np.ndarray) -> ArenaBatch:
            own = whole.positions[rows]
            own = own + (arena.wrap(own[:, :1]) - own[:, :1])  # a cue lies inside a periodic box
            trials = world.batch(Paths(own, whole.headings[rows]), self.rng)
            if isinstance(trials.inputs, FloorInputs):
                reach = float(np.hypot(*np.maximum(-arena.low, arena.high)))
                floor = world.tile_size, world.spec.n_symbols, self.rng, reach
                seen = torch.from_numpy(tile_symbols(arena.wrap(own[:, 1:]), *floor))
                trials.inputs = trials.inputs._replace(observations=seen)
            return trials

        # A model has activity only after a move. That of the first row comes from a pass of its
        # own, of one step on the spot, which therefore changes nothing later.
        still = batch(np.zeros((1, 2), dtype=int))
        trials = batch(np.minimum(firsts[:, None] + np.arange(1 + length), n_moves))
        parts = self._steps(world, still), self._steps(world, trials)
        layers, behaviour = (
            {name: np.concatenate([first[name], later[name]])[nearest] for name in first}
            for first, later in zip(*parts, strict=True)
        )
        behaviour["positions"] = world.arena.wrap(xy)
        return _in_arena(world, layers, behaviour, np.gradient(seconds))

    def _steps(
        self, world: ArenaWorld, trials: ArenaBatch
    ) -> tuple[dict[str, Floats], dict[str, np.ndarray]]:
        """Each layer's activity and the behaviour, with the trials joined end to end."""
        model, inputs = self.model, trials.inputs
        with self._passing():
            every = np.arange(inputs.headings.numel())
            layers = activity_at(model, trials, self.device, every, self.silence)
        known = {"positions": trials.truth.positions.double(), "heading": inputs.headings.double()}
        known["speed"] = inputs.moves.double().norm(dim=-1) / world.source.dt
        if isinstance(inputs, FloorInputs):
            known["observations"] = inputs.observations
        behaviour = {name: x.flatten(0, 1).numpy() for name, x in known.items()}
        if isinstance(model, ArenaModel):
            with self._passing():
                located = record_trials(model, world, trials, self.device, self.silence)
            behaviour["predictions"] = world.arena.wrap(
                located.behaviour["predictions"].reshape(-1, 2)
            )
        return layers, behaviour


def _in_arena(
    world: ArenaWorld,
    layers: dict[str, Floats],
    behaviour: dict[str, np.ndarray],
    dwell: float | Floats,
) -> Recorded:
    along = behaviour["positions"], behaviour["heading"], behaviour["speed"]
    return Recorded(sessions_along(world, layers, *along, dwell), behaviour)


def _warn_of_cues(world: ArenaWorld, steps: Floats, cue_every: int | None) -> None:
    """A model of the floor takes no cue, and is meant for one unbroken walk."""
    if world.shows_floor:
        return
    if cue_every is None and len(steps) - 1 > world.trial_length:
        warnings.warn(
            f"the model is told where it is only at the start of these {len(steps) - 1:,} steps, "
            f"and its trials had {world.trial_length:,}, so it may drift. To cue it as evaluation "
            f"does, add cue_every={world.trial_length}",
            stacklevel=1,
        )
    usual = world.source.motion.start if isinstance(world.source, Foraging) else None
    cued = steps[: -1 : cue_every or len(steps)]
    if usual is not None and not np.allclose(cued, usual, atol=world.source.mean_step):
        warnings.warn(
            f"every walk of training began at {list(usual)}, so the model may misread a cue "
            "anywhere else",
            stacklevel=1,
        )


def masks(silence: Mapping[str, ArrayLike], layers: Mapping[str, int]) -> Silence:
    """From each layer's unit numbers, or its mask."""
    if not isinstance(silence, Mapping):
        raise UserError(f"silence goes by layer, as in silence={{{next(iter(layers))!r}: [0, 5]}}")
    found = {}
    for layer, given in silence.items():
        if layer not in layers:
            raise UserError(f"the model has no layer {layer}. {suggest(str(layer), layers)}")
        units, n = np.atleast_1d(sorted(given) if isinstance(given, set) else given), layers[layer]
        if units.dtype == bool:
            if units.shape != (n,):
                raise UserError(f"the mask has the shape {units.shape}, but {layer} has {n} units")
        elif units.size and (units.ndim > 1 or units.dtype.kind not in "iu"):
            raise UserError(f"name the units of {layer} by whole numbers, or by a boolean mask")
        elif (beyond := units[(units < 0) | (units >= n)]).size:
            raise UserError(f"{layer} has no unit {beyond[0]}. Its units are 0 to {n - 1}")
        elif len(units) == n > 2 and units.max() <= 1:
            raise UserError(f"the units of {layer} look like a mask of 0 and 1. Add .astype(bool)")
        else:
            units = np.isin(np.arange(n), units)
        if units.any():
            found[layer] = torch.tensor(units.copy())
    return found


def layer_sessions(
    recorded: Recorded, silence: Silence, facts: Mapping[str, str], meanings: Mapping[str, str]
) -> dict[str, LayerSession]:
    sessions = {}
    silenced = ", ".join(f"{int(mask.sum())} units of {name}" for name, mask in silence.items())
    for name, session in recorded.sessions.items():
        if name in silence and np.nan_to_num(session.counts[:, silence[name].numpy()]).any():
            raise UserError(f"this model does not hold silenced units of {name} at zero")
        if not np.isfinite(session.counts.sum()):
            warnings.warn(f"the activity of {name} overflows on this path", stacklevel=1)
        sessions[name] = LayerSession(
            **vars(replace(session)),
            layer=name,
            behaviour=recorded.behaviour,
            facts={**facts, "Layer": meanings.get(name, ""), "Silenced": silenced},
        )
    return sessions
