"""One run of a sweep: started, resumed or skipped, and marked if it fails."""

import json
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import filelock
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from cogmaps.cli.pipes import ignoring_closed_pipes
from cogmaps.config import overrides as ov
from cogmaps.config.configuring import flag, new_config, recipe
from cogmaps.config.settings import RunConfig
from cogmaps.errors import UserError, suggest
from cogmaps.files import digest, world_files
from cogmaps.store.run_folder import RunFolder, find_runs
from cogmaps.store.sources import code_digests, own_targets
from cogmaps.sweeps import places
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
    scatter: tuple[str, str] | None  # metrics for the figure's two axes
    config_dir: Path | None
    is_parallel: bool
    max_threads: int | None  # set when joblib shares out this machine
    process_id: int

    @property
    def wanted(self) -> list[str]:
        """The metrics that it needs of each run."""
        return [
            *(self.objective or ())[:1],
            *(x for x in self.scatter or () if x not in self.swept),
        ]

    @property
    def beyond_recipe(self) -> list[str]:
        return [key for key in self.swept if key.startswith(("trainer", "logger"))]

    def is_orphaned(self) -> bool:
        """Whether this is a joblib worker whose command was killed."""
        is_worker = self.max_threads is not None and os.getpid() != self.process_id
        return is_worker and os.name == "posix" and os.getppid() != self.process_id

    def own_jobs(self) -> Iterator[tuple[RunFolder, dict[str, Any]]]:
        notes = ((folder, folder.read_job()) for folder in find_runs(self.folder))
        return ((folder, note) for folder, note in notes if note.get("launch") == self.launch)


@ignoring_closed_pipes()
def run_job(composed: DictConfig, sweep: Sweep) -> float | None:
    """The objective's value. None tells a search that the trial failed."""
    if sweep.config_dir and str(sweep.config_dir) not in sys.path:
        sys.path.append(str(sweep.config_dir))
    if sweep.is_orphaned():
        os._exit(1)  # joblib would work on through its queue
    hydra_config = HydraConfig.get()
    values = ov.to_dict(composed, allow_missing=True)
    code = code_digests(values)
    # A run with other settings, another world file or other code never stands in for this one.
    described = json.dumps([recipe(values, sweep.beyond_recipe), code], sort_keys=True)
    identity = digest(described, *world_files(values["world"]).values())[:16]
    with _alone(sweep.folder / ".locks" / identity):
        with places.lock(sweep.folder):
            numbered = sweep.folder / str(hydra_config.sweep.subdir)
            folder = RunFolder(places.place(sweep.folder, numbered, identity))
            earlier = folder.read_job()
            if earlier.get("launch") == sweep.launch and earlier["error"]:
                return None
            folder.update_job(
                identity=identity,
                launch=sweep.launch,
                wandb_id=earlier.get("wandb_id", secrets.token_hex(6)),
                ended=False,
                error=None,
                code=code,
                settings=values,
                choices={k: hydra_config.runtime.choices.get(k) for k in ("model", "world")},
            )
        given = ov.parse(list(hydra_config.overrides.task))
        swept = ov.lines([o for o in given if o.key_or_group in sweep.swept])
        print(f"run {folder.path.name}", *swept, flush=True)
        try:
            config = _config(ov.to_dict(composed), dict(hydra_config.runtime.choices), sweep)
            _bring_to_its_end(config, folder, flag(values["evaluate"]), sweep.wanted)
            value = _value(folder, sweep.objective) if sweep.objective else None
        except Exception as error:
            is_plain = isinstance(error, UserError | WorldError)
            mark_failed(folder, " ".join((str(error) if is_plain else repr(error)).split()))
            return None
        folder.update_job(ended=True)
        return value


def mark_failed(folder: RunFolder, error: str) -> None:
    print(f"run {folder.path.name} failed: {error}", file=sys.stderr, flush=True)
    folder.update_job(ended=True, error=error)


def _alone(path: Path) -> AbstractContextManager[object]:
    """A search may ask for one run twice at a time, and an earlier launch may still be at it."""
    path.parent.mkdir(exist_ok=True)
    lock = filelock.FileLock(path)
    try:
        return lock.acquire(blocking=False)
    except filelock.Timeout:
        print("waiting for another process that has this run", file=sys.stderr, flush=True)
        return lock.acquire()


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
    config: RunConfig, folder: RunFolder, then_evaluate: bool, wanted: list[str]
) -> None:
    is_started = folder.record_file.exists()
    is_trained = is_started and folder.read_record()["status"] == "finished"
    code = folder.code() if is_started else {}
    if "resumed" in code:
        raise UserError("it was trained on with other code. Move it out of the sweep")
    if is_trained and ((folder.final_metrics() and "evaluation" not in code) or not then_evaluate):
        if (step := folder.read_record()["step"]) != config.trainer.max_steps:
            raise UserError(f"it was trained on to update {step}. Move it out of the sweep")
        print(f"run {folder.path.name} was finished before", flush=True)
        return

    from cogmaps import jobs

    if is_started:
        config.world = folder.read_config().world  # its file is now in the folder
        own = list(own_targets(config.model_dump()).values())  # as named on the command line
        jobs.resume(config, folder.path, own, then_evaluate)
    else:
        folder.clear_false_start()
        jobs.train(config, folder.path, then_evaluate, wanted)


def _value(folder: RunFolder, objective: Objective) -> float | None:
    metrics = folder.final_metrics()
    if objective.metric not in metrics and "/module" not in objective.metric:
        raise UserError(f"{objective.metric} is no metric. {suggest(objective.metric, metrics)}")
    return metrics.get(objective.metric)
