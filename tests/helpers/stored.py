"""Reading and resuming stored runs, for tests."""

import json
from pathlib import Path

import torch

from cogmaps.cli import main


def checkpoint(run):
    return torch.load(Path(run) / "checkpoints" / "last.ckpt", weights_only=True)


def status(run):
    return json.loads((Path(run) / "run.json").read_text())["status"]


def assert_same_run(a, b):
    for key in ("global_step", "state_dict", "carry", "other_carries"):
        torch.testing.assert_close(checkpoint(a)[key], checkpoint(b)[key], rtol=0, atol=0)
    assert (Path(a) / "metrics.csv").read_text() == (Path(b) / "metrics.csv").read_text()


def resume(run, *more):
    assert main(["train", f"resume={run}", "evaluate=false", *more]) == 0
