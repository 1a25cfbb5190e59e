"""`cogmaps train`: one run, a resumed run, or a sweep."""

import itertools
import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Override
from omegaconf import DictConfig, OmegaConf

from cogmaps import overrides as ov
from cogmaps.cli.summary import print_summary
from cogmaps.configuring import changed_config, check_train_overrides, new_config
from cogmaps.errors import UserError
from cogmaps.run_folder import RunFolder, dump_config, new_folder


def run(options: Namespace) -> int:
    overrides = ov.parse(options.overrides, sweep=options.multirun)
    keys = {override.key_or_group for override in overrides}
    if options.multirun:
        if clash := keys & {"run_dir", "resume"}:
            raise UserError(f"{clash.pop()} names one run. For a sweep, set hydra.sweep.dir")
        if options.cfg:
            raise UserError("--cfg prints the settings of one run. Leave out -m")
        _sweep(overrides, options.config_dir)
    elif hydra_keys := sorted(key for key in keys if key.startswith("hydra")):
        raise UserError(f"{hydra_keys[0]} is read only by a sweep. Add -m, or use run_dir")
    elif resume := ov.take(overrides, "resume"):
        _resume(Path(resume).expanduser(), overrides, options)
    else:
        check_train_overrides(overrides, options.config_dir)
        composed = ov.compose_config(ov.lines(overrides), options.config_dir)
        if options.cfg:
            print(OmegaConf.to_yaml(composed), end="")
        else:
            _train(ov.to_dict(composed), overrides, options.config_dir)
    return 0


def _train(values: dict[str, Any], overrides: list[Override], config_dir: Path | None) -> None:
    run_dir, then_evaluate = values.pop("run_dir"), _flag(values.pop("evaluate"))
    config = new_config(values, overrides, config_dir)
    path = Path(run_dir).expanduser() if run_dir else new_folder(config.experiment.name or "run")

    from cogmaps import jobs

    print_summary(jobs.train(config, path, then_evaluate))


def _resume(path: Path, overrides: list[Override], options: Namespace) -> None:
    trust, then_evaluate = ov.take_trust(overrides), _flag(ov.take(overrides, "evaluate", True))
    stored = RunFolder(path).read_config()
    also = ["evaluate", "trust", "run_dir"]
    config = changed_config(stored, overrides, ["trainer", "logger"], options.config_dir, also)
    if options.cfg:
        print(dump_config(config), end="")
        return

    from cogmaps import jobs

    print_summary(jobs.resume(config, path, trust, then_evaluate))


def _sweep(overrides: list[Override], config_dir: Path | None) -> None:
    # A mistake in any swept group or key is found before the first run starts.
    single = [o for o in overrides if not (o.is_sweep_override() and o.key_or_group in ov.GROUPS)]
    swept = [
        ov.parse([f"{o.get_key_element()}={value}" for value in o.sweep_string_iterator()])
        for o in overrides
        if o not in single
    ]
    for choice in itertools.product(*swept):
        check_train_overrides([*choice, *single], config_dir)

    folder = ov.take(list(overrides), "hydra.sweep.dir")
    if folder and Path(folder, "multirun.yaml").exists():
        raise UserError(f"{folder} already holds a sweep. Choose another hydra.sweep.dir")

    @hydra.main("pkg://configs", "train", version_base="1.3")
    def job(composed: DictConfig) -> None:
        hydra_config = HydraConfig.get()
        values = ov.to_dict(composed) | {"run_dir": hydra_config.runtime.output_dir}
        print(f"run {hydra_config.job.num}: {' '.join(hydra_config.overrides.task)}")
        try:
            _train(values, ov.parse(list(hydra_config.overrides.task)), config_dir)
        except Exception as error:  # Hydra goes on, and at the end raises only the first
            print(f"run {hydra_config.job.num} failed: {error}", file=sys.stderr)
            raise

    quiet = ["hydra/job_logging=none", "hydra/hydra_logging=none"]
    arguments = ["train", "-m", *quiet, *ov.search_path(config_dir), *ov.lines(overrides)]
    # Hydra reads sys.argv itself, and prints its own tracebacks unless told to raise.
    with (
        patch.object(sys, "argv", arguments),
        patch.dict(os.environ, HYDRA_FULL_ERROR="1"),
        ov.plain_errors(),
    ):
        job()


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise UserError(f"bad setting evaluate={value!r}: use true or false")
    return value
