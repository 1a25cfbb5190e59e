"""One run of a sweep: started, resumed or skipped, and marked if it fails."""

import importlib.util
import json
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import filelock
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from cogmaps import catalogue
from cogmaps import overrides as ov
from cogmaps.configuring import RECIPE, flag, new_config
from cogmaps.errors import UserError, suggest
from cogmaps.files import digest, write_json
from cogmaps.run_folder import RunFolder, find_runs
from cogmaps.settings import RunConfig
from envs.errors import WorldError


class Objective(NamedTuple):
    metric: str
    direction: str  # maximize or minimize


@dataclass(frozen=True)
class Sweep:
    """What every job knows. It is pickled for jobs in other processes."""

    folder: Path
    launch: str  # tells this command's jobs from those of earlier ones in the folder
    swept: list[str]
    objective: Objective | None
    config_dir: Path | None
    is_parallel: bool
    max_threads: int | None


def run_job(composed: DictConfig, sweep: Sweep) -> float | None:
    """The objective's value. None tells a search that the trial failed."""
    if sweep.config_dir and str(sweep.config_dir) not in sys.path:
        sys.path.append(str(sweep.config_dir))
    hydra_config = HydraConfig.get()
    values = ov.to_dict(composed, allow_missing=True)
    identity = _identity(values, sweep.swept)
    locks = sweep.folder / ".locks"
    locks.mkdir(exist_ok=True)
    with filelock.FileLock(locks / identity):  # a search may ask for one run twice at a time
        folder = RunFolder(_place(sweep.folder, Path(hydra_config.runtime.output_dir), identity))
        note = {"identity": identity, "launch": sweep.launch, "settings": values, "error": None}
        write_json(folder.job_file, note)
        given = ov.parse(list(hydra_config.overrides.task))
        name = f"run {folder.path.name}"
        print(name, *ov.lines([o for o in given if o.key_or_group in sweep.swept]), flush=True)
        try:
            config = _config(ov.to_dict(composed), dict(hydra_config.runtime.choices), sweep)
            _bring_to_its_end(config, folder, flag(values["evaluate"]), sweep.objective)
            return _value(folder, sweep.objective) if sweep.objective else None
        except Exception as error:
            is_plain = isinstance(error, UserError | WorldError)
            message = " ".join((str(error) if is_plain else repr(error)).split())
            print(f"{name} failed: {message}", file=sys.stderr, flush=True)
            write_json(folder.job_file, note | {"error": message})
            return None


def _own_modules(values: dict[str, Any]) -> list[str]:
    shipped = set().union(*map(catalogue.known_targets, ("model", "world", "probe")))
    targets = {v for key, v in ov.flatten(values).items() if key.endswith("._target_")}
    return sorted({str(target).rpartition(".")[0] for target in targets - shipped})


def _identity(values: dict[str, Any], swept: list[str]) -> str:
    """A digest of what a run's results depend on: its settings, its world's file, and the files
    of the user's own classes. A run with another digest never stands in for it."""
    kept = ("seed", *RECIPE, *(key for key in swept if key not in ov.GROUPS))
    settings = {key: value for key, value in ov.flatten(values).items() if key.startswith(kept)}
    files = [settings.get("world.path")]
    for module in _own_modules(values):
        with suppress(ImportError, ValueError):  # the run itself will say what is wrong
            spec = importlib.util.find_spec(module)
            files.append(spec and spec.origin)
    paths = (Path(str(file)).expanduser() for file in files if file)
    return digest(json.dumps(settings, sort_keys=True), *paths)[:16]


def _place(root: Path, numbered: Path, identity: str) -> Path:
    """Where this run already is, or else Hydra's folder. A changed grid is numbered anew."""
    for folder in find_runs(root):
        if folder.read_job().get("identity") == identity:
            with suppress(OSError):
                numbered.rmdir()  # only if Hydra has just made it
            return folder.path
    is_taken = any(numbered.iterdir())
    return numbered.with_name(f"{numbered.name}_{identity[:8]}") if is_taken else numbered


def _config(values: dict[str, Any], choices: dict[str, str | None], sweep: Sweep) -> RunConfig:
    chosen = [
        f"{group}={choices.get(group) or 'null'}" for group in ("experiment", "model", "world")
    ]
    config = new_config(values, ov.parse(chosen), sweep.config_dir)
    config.trainer.threads = min(config.trainer.threads, sweep.max_threads or sys.maxsize)
    config.trainer.progress_bar &= not sweep.is_parallel
    if config.logger.wandb and config.logger.wandb.group is None:
        config.logger.wandb.group = sweep.folder.resolve().name
    return config


def _bring_to_its_end(
    config: RunConfig, folder: RunFolder, then_evaluate: bool, objective: Objective | None
) -> None:
    is_started = folder.record_file.exists()
    is_trained = is_started and folder.read_record()["status"] == "finished"
    if is_trained and (folder.report_file.exists() or not then_evaluate):
        if (step := folder.read_record()["step"]) != config.trainer.max_steps:
            raise UserError(f"it was trained on to update {step}. Move it out of the sweep")
        print(f"run {folder.path.name} was finished before", flush=True)
        return

    from cogmaps import jobs

    if is_started:
        config.world = folder.read_config().world  # its file is now in the folder
        jobs.resume(config, folder.path, _own_modules(config.model_dump()), then_evaluate)
    else:
        folder.clear_false_start()
        wanted = [objective.metric] if objective else []
        jobs.train(config, folder.path, then_evaluate, wanted)


def _value(folder: RunFolder, objective: Objective) -> float | None:
    metrics: dict[str, float | None] = json.loads(folder.metrics_file.read_bytes())
    if objective.metric not in metrics and "/module" not in objective.metric:
        raise UserError(f"{objective.metric} is no metric. {suggest(objective.metric, metrics)}")
    return metrics.get(objective.metric)
