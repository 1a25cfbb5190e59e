"""`cogmaps train`: one run, a resumed run, or a sweep."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Override
from omegaconf import OmegaConf

from cogmaps.cli.summary import print_summary
from cogmaps.config import overrides as ov
from cogmaps.config.configuring import changed_config, check_train_overrides, flag, new_config
from cogmaps.errors import UserError
from cogmaps.store.run_folder import RunFolder, dump_config, find_runs, new_folder
from cogmaps.sweeps.launching import launch, plan

SWEEP_KEYS = ("hydra", "sweep", "maximize", "minimize", "scatter")


def run(options: Namespace) -> int:
    overrides = ov.parse(options.overrides, sweep=options.multirun)
    keys = {override.key_or_group for override in overrides}
    if options.multirun:
        if clash := keys & {"run_dir", "resume"}:
            raise UserError(f"{clash.pop()} names one run. For a sweep, set hydra.sweep.dir")
        if options.cfg:
            raise UserError("--cfg prints the settings of one run. Leave out -m")
        return _sweep(overrides, options.config_dir)
    if sweep_keys := sorted(key for key in keys if key.startswith(SWEEP_KEYS)):
        raise UserError(f"{sweep_keys[0]} is read only by a sweep. Add -m, or use run_dir")
    if resume := ov.take(overrides, "resume"):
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
    run_dir, then_evaluate = values["run_dir"], flag(values["evaluate"])
    config = new_config(values, overrides, config_dir)
    path = Path(run_dir).expanduser() if run_dir else new_folder(config.experiment.name or "run")

    from cogmaps import jobs

    print_summary(jobs.train(config, path, then_evaluate))


def _resume(path: Path, overrides: list[Override], options: Namespace) -> None:
    trust, then_evaluate = ov.take_trust(overrides), flag(ov.take(overrides, "evaluate", True))
    stored = RunFolder(path).read_config()
    also = ["evaluate", "trust", "run_dir"]
    config = changed_config(stored, overrides, ["trainer", "logger"], options.config_dir, also)
    if options.cfg:
        print(dump_config(config), end="")
        return

    from cogmaps import jobs

    print_summary(jobs.resume(config, path, trust, then_evaluate))


def _sweep(overrides: list[Override], config_dir: Path | None) -> int:
    sweep, arguments = plan(overrides, config_dir)
    print(f"sweep: {sweep.folder}", flush=True)
    cause = None
    try:
        launch(sweep, arguments)
    except UserError:
        raise
    except Exception as error:  # a job was lost, or a search had no trial to call its best
        cause = " ".join(str(error).split())[:300]
        if not any(find_runs(sweep.folder)):
            raise UserError(f"the sweep did not start: {cause}") from None

    from cogmaps.sweeps.summary import summarise

    all_finished = summarise(sweep)
    if cause is not None:
        raise UserError(f"the sweep broke off ({cause}). Run it again to go on")
    return int(not all_finished)
