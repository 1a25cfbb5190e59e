"""Timing real training updates, each set of settings in a process of its own."""

import itertools
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import torch

from cogmaps.config.building import build_pair
from cogmaps.config.configuring import new_config
from cogmaps.config.overrides import compose_config, parse, to_dict
from cogmaps.reporting.tracking import Tracker
from cogmaps.store.loading import Run
from cogmaps.store.provenance import peak_memory_mb
from cogmaps.store.run_folder import RunFolder
from cogmaps.training.loop import check_pairing, fit
from envs.batch import AnyBatch

WARM_UP = 3  # updates left out: they compile, and fill the allocator's pools


class Timing(NamedTuple):
    updates: list[float]  # seconds for each, the making of its batch included
    making: list[float]  # seconds for each batch alone
    memory_mb: list[int]  # the process's peak so far, after each
    gpu_memory_mb: int

    @property
    def median(self) -> float:
        return statistics.median(self.updates)


def measure(settings: Sequence[str], n_updates: int) -> Timing:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_train, list(settings), n_updates).result()


def _train(settings: list[str], n_updates: int) -> Timing:
    # Lightning fetches one batch ahead, so the last gap between fetches holds no update.
    settings += ["trainer.progress_bar=false", f"trainer.max_steps={WARM_UP + n_updates + 2}"]
    config = new_config(to_dict(compose_config(settings)), parse(settings), None)
    world, model = build_pair(config)
    check_pairing(model, config.trainer)
    untimed = model.training_data
    marks: list[tuple[float, float, int]] = []

    def timed(*args: Any) -> Iterator[AnyBatch]:
        stream = untimed(*args)
        while True:
            began = time.perf_counter()
            batch = next(stream)
            marks.append((began, time.perf_counter() - began, peak_memory_mb()))
            yield batch

    model.training_data = timed  # type: ignore[method-assign, assignment]
    with tempfile.TemporaryDirectory() as path:
        folder = RunFolder(Path(path))
        fit(Run(folder, folder.create(config, model.learns), world, model, step=0), Tracker())
    kept = marks[WARM_UP + 1 :][: n_updates + 1]
    began, making, memory = map(list, zip(*kept, strict=True))
    updates = [after - before for before, after in itertools.pairwise(began)]
    gpu = torch.cuda.max_memory_allocated() if torch.cuda.is_available() else 0
    return Timing(updates, making[:-1], memory[1:], round(gpu / 1e6))
