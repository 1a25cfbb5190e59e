"""`cogmaps evaluate`."""

import hashlib
from argparse import Namespace
from pathlib import Path

from cogmaps import overrides as ov
from cogmaps.cli.summary import print_summary
from cogmaps.configuring import changed_config
from cogmaps.errors import UserError
from cogmaps.run_folder import RunFolder
from cogmaps.settings import LoggerSettings

OWN_KEYS = ("run", "out", "trust")


def run(options: Namespace) -> int:
    overrides = ov.parse(options.overrides)
    run_dir, out = ov.take(overrides, "run"), ov.take(overrides, "out")
    trust = ov.take_trust(overrides)
    if run_dir is None:
        raise UserError("no run was named. Add run=DIR")
    folder = RunFolder(Path(run_dir).expanduser())
    stored = folder.read_config()
    # Whoever trained the run chose its logger and device. Nothing is uploaded unless asked for now.
    stored.logger, stored.trainer.accelerator = LoggerSettings(wandb=None), "auto"
    allowed = ["world", "probe", "trainer", "logger"]
    config = changed_config(stored, overrides, allowed, options.config_dir, OWN_KEYS)

    if out is not None:
        out = Path(out).expanduser()
    elif (config.world, config.probe) == (stored.world, stored.probe):
        out = folder.eval_dir
    else:  # eval/ always describes the run as it is stored
        digest = hashlib.sha256(repr((config.world, config.probe)).encode()).hexdigest()[:6]
        name = config.world["_target_"].rpartition(".")[2].lower()
        out = folder.path / f"eval_{name}_{digest}"

    from cogmaps import jobs

    print_summary(folder.path, jobs.evaluate_stored(config, folder.path, out, trust))
    return 0
