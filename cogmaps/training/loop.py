"""Fitting a model in its run folder, from the start or from the checkpoint."""

import logging
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import torch
from lightning import Callback, Trainer
from lightning.fabric.plugins.environments.lightning import LightningEnvironment

from cogmaps.errors import Stopped
from cogmaps.loading import Run
from cogmaps.runtime import cpu_threads, pick_device
from cogmaps.tracking import Tracker
from cogmaps.training.curve_log import Curves
from cogmaps.training.module import Learner
from cogmaps.training.progress import ProgressBar
from cogmaps.training.saving import AtomicCheckpointIO, Saver


def fit(run: Run, tracker: Tracker) -> None:
    """Train `run.model` from `run.step` to `trainer.max_steps`, keeping run.json current."""
    folder, settings = run.folder, run.config.trainer
    device = pick_device(settings.accelerator)
    began = time.monotonic() - folder.read_record().get("wall_time", 0.0)

    def record(**changes: Any) -> None:
        folder.update_record(wall_time=round(time.monotonic() - began, 2), **changes)

    def after_save(step: int) -> None:
        run.step = step
        record(step=step)

    saver = Saver(folder, settings.checkpoint_every, after_save)
    callbacks: list[Callback] = [Curves(folder.curves_file, settings.log_every, tracker.log_curves)]
    callbacks += [ProgressBar(), saver] if settings.progress_bar else [saver]
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu"
    try:
        with saver.catching_signals(), cpu_threads(settings.threads), _quiet_lightning():
            record(status="running", device=name)
            Trainer(
                accelerator=device.type,
                devices=1,
                max_steps=settings.max_steps,
                max_epochs=-1,
                callbacks=callbacks,
                # Naming the environment keeps Lightning from taking over signals under Slurm.
                plugins=[AtomicCheckpointIO(), LightningEnvironment()],
                default_root_dir=folder.path,
                logger=False,
                enable_checkpointing=False,
                enable_progress_bar=False,
                enable_model_summary=False,
            ).fit(
                Learner(run.model.train(), run.world, run.config, run.step),
                ckpt_path=folder.checkpoint_file if run.step else None,
                weights_only=True,
            )
            saver.raise_if_signalled(run.step)
    except BaseException as error:
        with suppress(OSError):  # a full disk must not hide the first error
            record(status="stopped" if isinstance(error, Stopped) else "failed")
        raise
    record(status="finished")
    run.model.eval()


@contextmanager
def _quiet_lightning() -> Iterator[None]:
    """Hide Lightning's banners, and its warnings about what is done here on purpose."""
    log = logging.getLogger("lightning.pytorch")
    level = log.level
    log.setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        try:
            yield
        finally:
            log.setLevel(level)
