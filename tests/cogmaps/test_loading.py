import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml

import cogmaps
from cogmaps.cli import main
from cogmaps.errors import UserError


@pytest.fixture
def run(finished_run):
    return Path(shutil.copytree(finished_run, "run"))


def edit(run, section, **changes):
    config = yaml.safe_load((run / "config.yaml").read_text())
    config[section] |= changes
    (run / "config.yaml").write_text(yaml.safe_dump(config))


@pytest.mark.slow
def test_a_moved_run_gives_the_same_outputs_in_a_new_process(train, root):
    Path("maze (1), é.txt").write_text("a..\n.#.\n...")
    train("run", "world=file", "world.path=maze (1), é.txt", evaluate=True, without=("world.",))
    Path("maze (1), é.txt").unlink()
    shutil.move("run", "a=b, [c]")
    subprocess.run([sys.executable, root / "evaluate.py", "run=a=b, [c]", "out=again"], check=True)
    for name in ("metrics.json", "cells.csv"):
        assert Path("again", name).read_text() == Path("a=b, [c]/eval", name).read_text()
    np.testing.assert_equal(
        dict(np.load("again/maps.npz")), dict(np.load("a=b, [c]/eval/maps.npz"))
    )


def test_load_gives_the_trained_model_and_its_config(finished_run):
    model, config = cogmaps.load(finished_run)
    saved = torch.load(finished_run / "checkpoints" / "last.ckpt", weights_only=True)["state_dict"]
    assert torch.equal(model.integrator.weights, saved["model.integrator.weights"])
    assert (config["seed"], config["model"]["module_size"], model.training) == (0, 6, False)


def test_importing_cogmaps_loads_nothing_heavy():
    code = (
        "import sys, cogmaps.cli.train; print({'torch', 'lightning', 'wandb'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped bit", "other file", "missing"])
def test_a_damaged_checkpoint_is_named(run, refused, damage):
    file = run / "checkpoints" / "last.ckpt"
    content = bytearray(file.read_bytes())
    weights = cogmaps.load(run)[0].integrator.weights.detach().numpy().tobytes()
    if damage == "flipped bit":
        content[content.index(weights) + 8] ^= 1
    file.write_bytes({"empty": b"", "cut": content[:-200]}.get(damage, content))
    if damage == "other file":
        torch.save([1, 2], file)
    if damage == "missing":
        file.unlink()
    for command in (["evaluate", "run=run"], ["train", "resume=run"]):
        assert "last.ckpt is" in refused(*command)


@pytest.mark.parametrize("name", ["config.yaml", "run.json", "metrics.csv"])
def test_other_damaged_files_are_named(run, refused, name):
    (run / name).write_text("[oops\n")
    assert f"{name} is damaged" in refused("evaluate", "run=run")


def test_a_missing_run_is_named_and_not_made(refused):
    assert "no run was found" in refused("evaluate", "run=absent")
    assert "no run was found" in refused("train", "resume=absent")
    assert "run=DIR" in refused("evaluate")
    assert not list(Path().iterdir())


def test_a_newer_format_and_an_edited_model_are_refused(run, refused):
    edit(run, "model", module_size=7)
    assert "do not fit" in refused("evaluate", "run=run")
    (run / "run.json").write_text(json.dumps({"format_version": 99}))
    assert "newer cogmaps" in refused("evaluate", "run=run")


MAKES_A_FOLDER = {"_target_": "os.mkdir", "_args_": ["ran"]}


@pytest.mark.parametrize(
    ("section", "changes"),
    [
        ("model", MAKES_A_FOLDER),
        ("world", MAKES_A_FOLDER),
        ("probe", {"extra": MAKES_A_FOLDER}),
        ("model", {"beta": MAKES_A_FOLDER}),
        ("model", {"beta": "${oc.env:BETA}"}),
        ("world", {"path": "../elsewhere.txt"}),
    ],
)
def test_a_stored_config_runs_nothing(run, refused, monkeypatch, section, changes):
    monkeypatch.setenv("BETA", "3")
    edit(run, section, **changes)
    with pytest.raises(UserError):
        cogmaps.load(run)
    refused("evaluate", "run=run")
    refused("train", "resume=run")
    assert not Path("ran").exists()


def test_a_pickle_in_a_checkpoint_runs_nothing(run, refused):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    torch.save({"state_dict": MakesAFolder(), "global_step": 1}, run / "checkpoints" / "last.ckpt")
    refused("evaluate", "run=run")
    assert not Path("ran").exists()


def test_own_code_loads_only_once_it_is_named(train, own_code, refused):
    train("run", "model=noisy", *own_code, without=("model.",))
    assert "trust=[own_models]" in refused("evaluate", "run=run", *own_code)
    assert main(["evaluate", "run=run", "trust=[own_models]", *own_code]) == 0
    assert type(cogmaps.load("run", trust=["own_models"])[0]).__name__ == "Noisy"


@pytest.mark.slow
def test_a_run_stored_in_format_1_opens_whole(root):
    stored = root / "tests" / "fixtures" / "run_format_1"
    shutil.copytree(stored, "run", ignore=shutil.ignore_patterns("eval"))
    assert main(["evaluate", "run=run"]) == 0
    then, now = (json.loads(Path(run, "eval/metrics.json").read_text()) for run in (stored, "run"))
    for name in ("step", "revisit_events", "revisit_accuracy", "g/median_spatial_information"):
        assert now[name] == pytest.approx(then[name], abs=0.01)
    assert main(["train", "resume=run", "trainer.max_steps=12", "evaluate=false"]) == 0
