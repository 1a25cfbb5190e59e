"""Models of the hippocampal formation on shared worlds, with one trainer and one analysis."""

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cogmaps.modeling import Model

__all__ = ["load"]


def load(run_dir: str | PathLike[str], trust: Sequence[str] = ()) -> tuple["Model", dict[str, Any]]:
    """A run's trained model, on the CPU and in eval mode, and its config.

    Only the model and world classes that ship with cogmaps are built. To load your own, name
    their modules in `trust`.
    """
    from cogmaps.store.loading import load_run  # torch takes seconds to import

    run = load_run(run_dir, trust)
    return run.model, run.config.model_dump(mode="json")
