"""A rank other than 0: python -m cogmaps.training.follower RUN_DIR MEETING_FILE RANK."""

import os
import signal
import sys
from pathlib import Path

from cogmaps.config.building import build_pair
from cogmaps.runtime import pick_device
from cogmaps.store.loading import Run
from cogmaps.store.run_folder import RunFolder
from cogmaps.training.loop import run_trainer
from cogmaps.training.ranks import Ranks
from cogmaps.training.saving import DEFERRED, Saver


def follow(run_dir: Path, meeting: Path, rank: int) -> None:
    """Rank 0 has checked the run, and decides when it stops."""
    for number in DEFERRED:
        signal.signal(number, signal.SIG_IGN)
    folder = RunFolder(run_dir)
    config = folder.read_config()
    run = Run(folder, config, *build_pair(config, run_dir), step=0)
    print("ready", flush=True)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # nobody reads any more
    device = pick_device(config.trainer.accelerator)
    with Ranks(rank, config.trainer.devices).joined(meeting, device) as ranks:
        try:
            run_trainer(run, ranks, [Saver(folder, config.trainer, ranks, lambda _: None)])
        except Exception as error:
            print(f"rank {rank}: {error}", file=sys.stderr, flush=True)  # before rank 0 notices
            raise


if __name__ == "__main__":
    follow(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
