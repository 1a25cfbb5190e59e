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
from envs.arenas.world import ArenaWorld
from envs.base import World
from envs.tasks.task import Task
from envs.world import GraphWorld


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
    """The run's trained model in `config`'s world. Actions are matched by name."""
    stored = world_files(run.config.world).items() & world_files(config.world).items()
    files = {key: str(run.folder.path / file) for key, file in stored}
    world = build_world(config.model_copy(update={"world": config.world | files}))
    if isinstance(world, ArenaWorld) and isinstance(run.world, ArenaWorld):
        world.receive(run.world)
        if not run.model.sees_floor and world.vectors is None:
            return replace(run, config=config, world=world)
        return _rebuilt(run, config, world, "this floor")
    if world.kind != run.world.kind:
        raise UserError(
            f"the model learned {run.world.kind_in_words()}, and this is {world.kind_in_words()}"
        )
    if isinstance(world, Task):
        before, now = (
            (spec.actions, spec.n_symbols, spec.n_angles) for spec in (run.world.spec, world.spec)
        )
        if before != now:
            raise UserError("this task has other actions or symbols than the one that was learned")
        return _rebuilt(run, config, world, "this task")
    if run.model.learns == "one_world" or not isinstance(world, GraphWorld):
        raise UserError("this model learns one world, so it can be evaluated only there")
    known = run.world.spec.actions
    if new := [action for action in world.spec.actions if action not in known]:
        raise UserError(
            f"the model never learned the action {new[0]!r}. "
            f"Choose a world whose actions are among: {', '.join(known)}"
        )
    if run.model.knows_symbols and world.spec.symbols != run.world.spec.symbols:
        names = ", ".join(run.world.spec.symbols)
        raise UserError(
            f"the model hears the symbols {names}. Choose a world that names just those"
        )
    what = f"this world. Choose one with {run.world.spec.n_symbols} symbols"
    world = world.with_actions(known)
    world.spec = replace(world.spec, can_stay=run.world.spec.can_stay)  # as the weights learned it
    return _rebuilt(run, config, world, what)


def _rebuilt(run: Run, config: RunConfig, world: World, what: str) -> Run:
    model = build_model(config, world)
    set_weights(model, run.model.state_dict(), what)
    return replace(run, config=config, world=world, model=model.eval())


def set_weights(model: Model, weights: Mapping[str, Tensor], what: str) -> None:
    try:
        model.load_state_dict(weights)
    except RuntimeError:
        raise UserError(f"the checkpoint's weights do not fit {what}") from None
