"""Odd paths and closed pipes."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from stored import status

import cogmaps
from cogmaps.cli import main
from cogmaps.config import overrides as ov


@pytest.mark.parametrize("path", ["${seed}", "a${b", r"a\${b}", r"a\\${b}'", "${oc.env:HOME}/a"])
def test_a_path_reaches_the_config_as_typed(path):
    given = ov.parse([f"recording.positions={path}"])
    config = ov.to_dict(ov.compose_config(ov.lines(given), name="recording"))
    assert config["recording"]["positions"] == given[0].value() == path


def test_a_path_in_hydra_s_own_quotes_is_interpolated():
    given = ov.parse(["seed=3", "run_dir='runs/${seed}'"])
    assert ov.compose_config(ov.lines(given)).run_dir == "runs/3"


@pytest.mark.parametrize("launcher", [None, "basic", "joblib", "submitit_local"])
@pytest.mark.slow
def test_every_path_of_a_command_may_look_like_an_interpolation(tiny, monkeypatch, launcher):
    Path("${here}/${configs}/logger").mkdir(parents=True)
    Path("${here}/${configs}/logger/mine.yaml").write_text("wandb: null")
    monkeypatch.chdir("${here}")
    Path("${maze}.txt").write_text("..\n..")
    settings = ["world=file", "world.path=${maze}.txt", "evaluate=false"]
    settings += ["logger=mine", "-cd", "${configs}"]
    if launcher:
        settings += ["-m", f"hydra/launcher={launcher}", "hydra.sweep.dir=${seed}"]
    else:
        settings += ["run_dir=${seed}/0"]
    assert main(["train", *tiny(*settings, without=("world.",))]) == 0
    assert cogmaps.load("${seed}/0")[1]["world"]["path"] == "inputs/${maze}.txt"
    assert {path.name for path in Path().iterdir()} == {"${configs}", "${maze}.txt", "${seed}"}


def test_a_folder_that_hydra_cannot_note_is_named(refused):
    assert "Rename that folder" in refused("train", "-m", "hydra.sweep.dir=a${b")


def unread(*arguments):
    """The exit code and the errors of a command whose reader has left."""
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "cogmaps", *arguments]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    return done.returncode, done.stderr


@pytest.mark.slow
def test_a_closed_pipe_is_no_error_and_costs_no_work(tiny):
    assert unread("list") == (0, "")
    assert unread("train", "-m", *tiny("evaluate=false", "hydra.sweep.dir=sweep"))[0] == 0
    assert status("sweep/0") == pd.read_csv("sweep/summary.csv")["status"][0] == "finished"
