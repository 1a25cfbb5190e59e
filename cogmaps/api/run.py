"""A stored run, opened."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from cogmaps.api.evaluating import evaluate
from cogmaps.config.overrides import quoted
from cogmaps.errors import plain_errors
from cogmaps.evaluation.outputs import Evaluation
from cogmaps.reporting.pages import read_csv
from cogmaps.store import loading
from cogmaps.store.curves import read_curves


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
