"""A stored run, opened."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cogmaps.api.evaluating import evaluate
from cogmaps.api.paths import graph_path
from cogmaps.api.walking import LayerSession, Recorder, layer_sessions, masks
from cogmaps.config.overrides import quoted
from cogmaps.errors import UserError, plain_errors
from cogmaps.evaluation.arena_protocols import SESSION
from cogmaps.evaluation.outputs import Evaluation
from cogmaps.modeling import WalkModel
from cogmaps.reporting.pages import read_csv
from cogmaps.store import loading
from cogmaps.store.curves import read_curves
from envs.arenas.world import ArenaWorld
from envs.graph import Graph
from envs.world import GraphWorld


class Run:
    """A trained model with its world, its settings and its results.

    Get one from `cogmaps.train` or `Run.open`. It can be given wherever a folder is asked for.

    Attributes:
        path: The run's folder.
        model: The trained `torch.nn.Module`, on the CPU and in eval mode.
        world: The world that it was trained in.
        config: Every setting, as in `run.config.seed` or `run.config["model"]["n_units"]`.
        step: The number of updates that these weights have had.

    Example:
        ```python
        run = cogmaps.Run.open("runs/demo")
        run.cells.query("layer == 'g' and type == 'grid'")
        ```
    """

    def __init__(self, stored: loading.Run, trust: Sequence[str], checkpoint: int | None) -> None:
        self.path, self.config, self.step = stored.folder.path, stored.config, stored.step
        self.model, self.world = stored.model, stored.world
        self._folder, self._trust, self._checkpoint = stored.folder, trust, checkpoint

    @classmethod
    @plain_errors()
    def open(
        cls, path: str | PathLike[str], trust: Sequence[str] = (), checkpoint: int | None = None
    ) -> "Run":
        """Open a run's folder.

        Args:
            path: The folder, which holds `run.json`.
            trust: Your own modules, if the run names a model, a world or a probe that is not part
                of cogmaps. Opening the run imports them.
            checkpoint: An earlier update whose weights the run kept, by `trainer.keep_every`.
                The default is the last.

        Returns:
            The run.

        Raises:
            UserError: If the folder holds no run, or names code that you have not trusted.

        Example:
            ```python
            early = cogmaps.Run.open("runs/demo", checkpoint=500)
            ```
        """
        trust = [trust] if isinstance(trust, str) else trust
        stored = loading.load_run(Path(path).expanduser().absolute(), trust)
        if checkpoint is not None:
            stored = loading.at_step(stored, checkpoint)
        return cls(stored, trust, checkpoint)

    @property
    def metrics(self) -> dict[str, float | None]:
        """The metrics of the run's own evaluation, with None where one is undefined.

        Like `cells` and `maps`, it is empty unless that evaluation is of these weights.
        """
        return self._folder.metrics_at(self.step)

    @property
    def cells(self) -> pd.DataFrame:
        """A row for each unit of each layer, with its scores and its type."""
        if not self.metrics:
            return pd.DataFrame(columns=["layer", "unit", "type"])
        return read_csv(self._folder.eval_dir / "cells.csv", ["layer", "peak_node"])

    @property
    def maps(self) -> dict[str, np.ndarray]:
        """Each layer's rate maps as (unit, y, x), with y ascending and NaN where unvisited."""
        if not self.metrics:
            return {}
        with np.load(self._folder.eval_dir / "maps.npz") as archive:
            return dict(archive)

    @property
    def curves(self) -> pd.DataFrame:
        """The loss and the other terms logged in training, with a row for each logged update."""
        return read_curves(self._folder.curves_file)

    @property
    def layers(self) -> dict[str, int]:
        """The number of units in each layer that `record` gives."""
        return self._recorder().layers()

    @plain_errors()
    def record(
        self,
        path: ArrayLike | None = None,
        *,
        silence: Mapping[str, ArrayLike] | None = None,
        time: ArrayLike | None = None,
        dt: float | None = None,
        cue_every: int | None = None,
        actions: ArrayLike | None = None,
        start: str | int | None = None,
        graph: Graph | None = None,
        length: int | None = None,
        seed: int = 0,
    ) -> dict[str, LayerSession]:
        """Record every layer, on a path of your own or on a fresh walk. No weight changes.

        The model begins with an empty memory. Row t of the activity belongs to row t of the path.
        In an arena, the model is told its start and then moves from row to row, and the first
        row holds its activity after a step on the spot. With `time` or `dt`, the path is
        resampled at the model's own time step, and each row gets the step nearest to it.

        Args:
            path: In an arena, positions as (time, 2), in the arena's own coordinates. Those are
                in metres, and a rectangle or a circle is centred on (0, 0). On a graph, nodes by
                name or by number, as in `graph.names`. Leave it out for a fresh walk.
            silence: For each layer, the units to hold at zero, as their numbers or as a boolean
                mask. They are silenced inside the model, so the other units feel the loss.
            time: In an arena, the time of each row in seconds.
            dt: In an arena, the seconds between rows. By default a row is one step of the model.
            cue_every: In an arena, the model starts afresh from its true position after this
                many steps. By default your own path has one cue, at its start. A fresh walk is
                made of separate trials of `world.trial_length` steps, as in evaluation.
            actions: On a graph, the moves by name or by number, as in `world.spec.actions`. Give
                them with `start` in place of a path, or with a path where two actions join the
                same two nodes.
            start: The node where `actions` begin.
            graph: One of `world.graphs`. The default is the largest.
            length: The steps of a fresh walk. The default is 20,000 in an arena, and on a graph
                30 for each node, from 2,000 to 20,000.
            seed: It draws a fresh walk, the symbols of a new world, and any noise in the model.

        Returns:
            A session for each layer, by the layer's name.

        Raises:
            UserError: If the path is not possible in this world, if a layer or a unit does not
                exist, or if the world is neither an arena nor a graph.

        Example:
            ```python
            intact = run.record(path=xy, dt=0.02)["g"]
            lesioned = run.record(path=xy, dt=0.02, silence={"g": [0, 5]})["g"]
            change = lesioned.activity - intact.activity  # (time, unit)
            ```
        """
        counts = {"length": (length, 2), "cue_every": (cue_every, 1), "seed": (seed, 0)}
        for name, (count, least) in counts.items():
            if count is not None and not (isinstance(count, int | np.integer) and count >= least):
                raise UserError(f"{name} is {count!r}. Give a whole number, {least} or more")
        recorder = self._recorder(seed)
        if silence is not None:
            recorder.silence = masks(silence, recorder.layers())
        world, is_fresh = recorder.world, path is None and actions is None
        if is_fresh:
            _refuse("without a path", time=time, dt=dt, start=start)
        else:
            _refuse("to a path of your own", length=length)

        if isinstance(world, ArenaWorld):
            _refuse("in an arena", actions=actions, start=start, graph=graph)
            if world.shows_floor:
                _refuse("to a model that sees the floor", cue_every=cue_every)
            if path is None:
                recorded = recorder.in_arena(world, length, cue_every)
            else:
                recorded = recorder.on_path(world, path, time, dt, cue_every)
        else:
            _refuse("on a graph", time=time, dt=dt, cue_every=cue_every)
            known = self.world.graphs if isinstance(self.world, GraphWorld) else []
            if graph is not None and graph not in known:
                raise UserError("graph must be one of run.world.graphs")
            # A world may be tested on other graphs than it trains on, as with an unbiased walk.
            graph = world.largest if graph is None else world.graphs[known.index(graph)]
            if is_fresh:
                walk = world.walks_on(graph, 1, length or SESSION.length_on(graph), recorder.rng)
            else:
                edges = graph_path(graph, world.spec.actions, path, actions, start)
                walk = world.walk_along(graph, edges, recorder.rng)
            recorded = recorder.on_graph(world, graph, walk)
        facts = {
            "Run": f"{self.path.name}, {type(self.model).__name__} after {self.step:,} updates",
            "Path": f"{'a fresh walk' if is_fresh else 'given by hand'}, seed {seed}"
            + (f", with a cue every {cue_every} steps" if cue_every else ""),
        }
        return layer_sessions(recorded, recorder.silence, facts, self.model.layer_meanings)

    def _recorder(self, seed: int = 0) -> Recorder:
        model, world = self.model, self.world.for_testing()
        if not (isinstance(model, WalkModel) and isinstance(world, GraphWorld | ArenaWorld)):
            raise UserError(
                f"only a walk on a graph or in an arena can be recorded, and this is "
                f"{world.kind_in_words()}. Use run.evaluate() for its probes' results"
            )
        return Recorder(model, world, self.config.trainer.threads, seed)

    def evaluate(self, *settings: str) -> Evaluation | pd.DataFrame:
        """Evaluate the stored run, as `cogmaps.evaluate` does.

        The weights are read from the folder, so changes that you made to `model` do not count.

        Args:
            *settings: The settings of `cogmaps evaluate`, one to a string, without `run=`.

        Returns:
            What `cogmaps.evaluate` returns.

        Example:
            ```python
            run.evaluate("figures.format=pdf").figures["training"]
            ```
        """
        own = [f"run={self.path}", f"trust=[{','.join(map(quoted, self._trust))}]"]
        own += [] if self._checkpoint is None else [f"checkpoint={self._checkpoint}"]
        return evaluate(*own, *settings)

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        """The folder, so that f"run={run}" is a setting."""
        return str(self.path)

    def __repr__(self) -> str:
        return (
            f"<Run in {self.path}: {type(self.model).__name__} after {self.step:,} updates, "
            f"seed {self.config.seed}; world: {self.world.describe()}>"
        )


def _refuse(where: str, **arguments: object) -> None:
    for name, value in arguments.items():
        if value is not None:
            raise UserError(f"{name} does not apply {where}. Leave it out")
