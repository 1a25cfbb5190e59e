"""Models of the hippocampal formation on shared worlds, with one trainer and one analysis."""

import importlib
from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cogmaps.api.analysing import Analysis, analyse
    from cogmaps.api.comparing import compare
    from cogmaps.api.evaluating import evaluate
    from cogmaps.api.run import Run
    from cogmaps.api.training import train
    from cogmaps.api.walking import LayerSession
    from cogmaps.errors import UserError
    from cogmaps.evaluation.outputs import Evaluation
    from cogmaps.modeling import Model
    from cogmaps.reporting.comparing.job import Comparison

__all__ = [
    "Analysis",
    "Comparison",
    "Evaluation",
    "LayerSession",
    "Run",
    "UserError",
    "analyse",
    "compare",
    "evaluate",
    "load",
    "train",
]

# Each is imported when it is first used, because torch takes seconds.
_MODULES = {
    "Analysis": "api.analysing",
    "Comparison": "reporting.comparing.job",
    "Evaluation": "evaluation.outputs",
    "LayerSession": "api.walking",
    "Run": "api.run",
    "UserError": "errors",
    "analyse": "api.analysing",
    "compare": "api.comparing",
    "evaluate": "api.evaluating",
    "train": "api.training",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'cogmaps' has no attribute {name!r}")
    return getattr(importlib.import_module(f"cogmaps.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def load(run_dir: str | PathLike[str], trust: Sequence[str] = ()) -> tuple["Model", dict[str, Any]]:
    """Load a run's trained model and its settings. `Run.open` gives its world and results too.

    Args:
        run_dir: The run's folder.
        trust: Your own modules, if the run names a model or a world that is not part of cogmaps.

    Returns:
        The model, on the CPU and in eval mode, and the config as nested dicts.

    Example:
        ```python
        model, config = cogmaps.load("runs/demo")
        ```
    """
    from cogmaps.store.loading import load_run

    run = load_run(run_dir, trust)
    return run.model, run.config.model_dump(mode="json")
