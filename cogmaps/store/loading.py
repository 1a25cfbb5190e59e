"""Opening a stored run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from torch import Tensor

from cogmaps.config.building import build_model, build_pair, build_world
from cogmaps.config.settings import RunConfig
from cogmaps.errors import UserError
from cogmaps.files import world_files
from cogmaps.modeling import Model
from cogmaps.store.checkpoints import read_checkpoint
from cogmaps.store.run_folder import RunFolder
from envs.base import World


@dataclass
class Run:
    folder: RunFolder
    config: RunConfig
    world: World
    model: Model
    step: int


def load_run(run_dir: str | PathLike[str], trust: Sequence[str] = ()) -> Run:
    folder = RunFolder(Path(run_dir).expanduser())
    config = folder.read_config()
    folder.check_trusted(config, trust)
    checkpoint = read_checkpoint(folder.checkpoint_file)
    world, model = build_pair(config, folder.path)
    return _with_checkpoint(Run(folder, config, world, model, 0), checkpoint)


def at_step(run: Run, step: int) -> Run:
    """The run with the weights that it kept at an earlier update."""
    if step == run.step:
        return run
    kept = [earlier for earlier in run.folder.kept_steps() if earlier < run.step]
    if step not in kept:
        steps = ", ".join(map(str, [*kept, run.step]))
        raise UserError(f"{run.folder.path} kept no weights at update {step}. Choose from: {steps}")
    blank = replace(run, model=build_model(run.config, run.world))
    return _with_checkpoint(blank, read_checkpoint(run.folder.weights_file(step)))


def _with_checkpoint(run: Run, checkpoint: Mapping[str, Any]) -> Run:
    weights = {key.removeprefix("model."): x for key, x in checkpoint["state_dict"].items()}
    what = f"the model in {run.folder.config_file}. Undo any edit to that file"
    set_weights(run.model, weights, what)
    return replace(run, model=run.model.eval(), step=checkpoint["global_step"])


def moved(run: Run, config: RunConfig) -> Run:
    """The run's trained model in `config`'s world."""
    stored = world_files(run.config.world).items() & world_files(config.world).items()
    files = {key: str(run.folder.path / file) for key, file in stored}
    world = build_world(config.model_copy(update={"world": config.world | files}))
    if world.kind != run.world.kind:
        raise UserError(
            f"the model learned {run.world.kind_in_words()}, and this is {world.kind_in_words()}"
        )
    world.receive(run.world, run.model.learns == "one_world", run.model.knows_symbols)
    model = build_model(run.config, world)
    what = f"this world. Choose one more like that of training: {run.world.describe()}"
    set_weights(model, run.model.state_dict(), what)
    return replace(run, config=config, world=world, model=model.eval())


def set_weights(model: Model, weights: Mapping[str, Tensor], what: str) -> None:
    try:
        model.load_state_dict(weights)
    except RuntimeError:
        raise UserError(f"the checkpoint's weights do not fit {what}") from None
