"""`cogmaps evaluate`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Override

from cogmaps.cli.summary import print_summary
from cogmaps.config import overrides as ov
from cogmaps.config.configuring import changed_config
from cogmaps.config.settings import LoggerSettings, validate
from cogmaps.errors import UserError
from cogmaps.files import digest, world_files
from cogmaps.recordings.settings import RecordingConfig
from cogmaps.store.run_folder import RunFolder, new_folder

OWN_KEYS = ("run", "out", "trust", "checkpoint")


def run(options: Namespace) -> int:
    overrides = ov.parse(options.overrides)
    run_dir, out = ov.take(overrides, "run"), ov.take(overrides, "out")
    trust = ov.take_trust(overrides)
    if any(override.key_or_group.startswith("recording.") for override in overrides):
        if run_dir is not None:
            raise UserError("give a run or a recording, not both")
        return _recording(overrides, out, options.config_dir)
    if run_dir is None:
        raise UserError("nothing to evaluate. Add run=DIR, or recording.positions=FILE")
    checkpoint = ov.take(overrides, "checkpoint", "last")
    if checkpoint not in ("all", "last") and type(checkpoint) is not int:
        raise UserError(f"bad setting checkpoint={checkpoint}: use all, last or an update's number")
    folder = RunFolder(Path(run_dir).expanduser())
    stored = folder.read_config()
    # Whoever trained the run chose its logger and device. Nothing is uploaded unless asked for now.
    stored.logger, stored.trainer.accelerator = LoggerSettings(wandb=None), "auto"
    allowed = ["world", "probe", "logger", "trainer.accelerator", "trainer.threads"]
    config = changed_config(stored, overrides, allowed, options.config_dir, OWN_KEYS)

    as_stored = (config.world, config.probe) == (stored.world, stored.probe)
    if out is not None:
        out = Path(out).expanduser()
        owner = RunFolder(out.resolve().parent)
        is_eval = out.resolve() == owner.eval_dir and owner.record_file.exists()
        if is_eval and not (
            as_stored and checkpoint == "last" and owner.path.samefile(folder.path)
        ):
            raise UserError(f"{out} holds a run's own evaluation. Choose another out")
    else:  # eval/ always describes the run as it is stored
        name = "eval"
        if not as_stored:
            files = world_files(config.world).values()  # an edited maze is new
            world = config.world["_target_"].rpartition(".")[2].lower()
            name += f"_{world}_{digest(repr((config.world, config.probe)), *files)[:6]}"
        if checkpoint != "last":
            name += "_checkpoints" if checkpoint == "all" else f"_step{checkpoint}"
        out = folder.path / name

    from cogmaps import jobs

    print_summary(jobs.evaluate_stored(config, folder.path, out, trust, checkpoint))
    return 0


def _recording(overrides: list[Override], out: str | None, config_dir: Path | None) -> int:
    def composed(chosen: list[Override]) -> dict[str, Any]:
        return ov.to_dict(ov.compose_config(ov.lines(chosen), config_dir, "recording"))

    known = composed([override for override in overrides if override.key_or_group == "probe"])
    for override in overrides:
        ov.check_key(override, known, also=["out"])
    config = validate(RecordingConfig, composed(overrides))
    folder = Path(out).expanduser() if out else new_folder("recording")
    if any(RunFolder(path).record_file.exists() for path in (folder, folder.resolve().parent)) and (
        folder.exists() and not (folder / "recording.yaml").exists()
    ):
        raise UserError(f"{folder} belongs to a run. Choose another out")

    from cogmaps.recordings.job import evaluate_recording

    print_summary(evaluate_recording(config, folder))
    return 0
