import os
from pathlib import Path

import pytest
import torch

from cogmaps.cli import main

# Small enough that a run with its evaluation takes a few seconds.
TINY = [
    "model.module_size=6",
    "model.p_units=4",
    "world.sides=[3]",
    "data.batch_size=3",
    "data.chunk_length=8",
    "data.walk_chunks=[1,4]",
    "probe.accuracy.n_walks=4",
    "probe.accuracy.length=60",
    "probe.cells.min_length=100",
    "trainer.accelerator=cpu",
    "trainer.max_steps=10",
    "trainer.log_every=2",
]


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("WANDB_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def tiny():
    def tiny(*more, without=()):
        return [*(s for s in TINY if not s.startswith(without)), *map(str, more)]

    return tiny


@pytest.fixture(scope="session")
def train(tiny):
    def train(run_dir, *more, evaluate=False, without=()):
        settings = tiny(f"run_dir={run_dir}", f"evaluate={evaluate}", *more, without=without)
        assert main(["train", *settings]) == 0
        return Path(run_dir)

    return train


@pytest.fixture(scope="session")
def finished_run(train, tmp_path_factory):
    """Shared by many tests: copy it before changing it."""
    return train(tmp_path_factory.mktemp("runs") / "finished", evaluate=True)


@pytest.fixture
def refused(capsys):
    """Run a command that must fail, and return its one line."""

    def refused(*arguments):
        capsys.readouterr()
        assert main(list(map(str, arguments))) == 1
        lines = capsys.readouterr().err.splitlines()
        assert len(lines) == 1, lines
        return lines[0]

    return refused


@pytest.fixture(scope="session")
def own_code(root):
    return ["--config-dir", str(root / "tests" / "fixtures" / "own_code")]
