import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from stored import assert_same_run, checkpoint, status

import cogmaps
from cogmaps.cli import main
from cogmaps.config import catalogue
from cogmaps.config.overrides import parse
from cogmaps.store import sources
from cogmaps.sweeps.launching import plan


@pytest.fixture
def sweep(tiny):
    def sweep(*more, folder="sweep", exit_code=0, without=()):
        settings = tiny("probe=accuracy", *more, without=("probe=", "probe.cells", *without))
        assert main(["train", "-m", *settings, f"hydra.sweep.dir={folder}"]) == exit_code
        return pd.read_csv(Path(folder, "summary.csv"), dtype={"run": str}).set_index("run")

    return sweep


def saved_at(folder):
    return {file: file.stat().st_mtime_ns for file in Path(folder).glob("*/checkpoints/last.ckpt")}


@pytest.mark.slow
def test_a_two_by_two_sweep_with_one_failing_run_leaves_three_results(sweep, own_code, capsys):
    grid = ["model=noisy", "model.nan_at=-1,7", "trainer.max_steps=4,10", *own_code]
    table = sweep(*grid, folder="my sweep=é", exit_code=1, without=("model.", "trainer.max"))
    assert table["status"].tolist() == ["finished"] * 3 + ["failed"]
    assert table.loc["3", ["model.nan_at", "trainer.max_steps"]].tolist() == [7, 10]
    assert "not finite at update 8" in table.loc["3", "error"]
    assert status("my sweep=é/3") == "failed"
    for run in "012":
        own = json.loads(Path("my sweep=é", run, "eval/metrics.json").read_text())
        assert table.loc[run, "revisit_accuracy"] == pytest.approx(own["revisit_accuracy"])
    assert table.loc["3", ["revisit_accuracy", "final_loss"]].isna().all()
    assert Path("my sweep=é/summary.png").read_bytes().startswith(b"\x89PNG")
    assert "run 3 failed: training diverged" in capsys.readouterr().err


@pytest.mark.slow
def test_a_second_launch_skips_resumes_and_never_takes_one_run_for_another(sweep, train):
    first = sweep("model.beta=nan,3,9", "evaluate=false", exit_code=1)
    assert first["status"].tolist() == ["failed", "finished", "finished"]
    assert "bad setting model.beta" in first.loc["0", "error"]
    # As if killed at update 4.
    shutil.rmtree("sweep/2/checkpoints")
    early = train("early", "model.beta=9", "trainer.max_steps=4")
    for name in ("run.json", "checkpoints"):
        shutil.move(early / name, Path("sweep/2", name))
    Path("sweep/2/run.json").write_text(
        Path("sweep/2/run.json").read_text().replace("finished", "running")
    )
    before = saved_at("sweep")

    second = sweep("model.beta=9,5,3", "evaluate=false")
    after = saved_at("sweep")
    assert [file.parts[1] for file in before if before[file] == after[file]] == ["1"]
    assert_same_run("sweep/2", train("whole", "model.beta=9"))
    assert len(second) == 4
    for run, row in second.query("status == 'finished'").iterrows():
        assert cogmaps.load(f"sweep/{run}")[1]["model"]["beta"] == row["model.beta"]

    third = sweep("model.beta=9,5,3")  # now with the evaluation, and no more training
    assert saved_at("sweep") == after
    assert third["revisit_accuracy"].notna().sum() == 3


@pytest.mark.slow
def test_the_same_command_finds_its_folder_and_an_edited_maze_is_a_new_run(tiny):
    settings = tiny("world=file", "world.path=maze.txt", "seed=0,1", without=("world.",))
    for maze, n_runs in (("..\n..", 2), ("..\n..", 2), ("...\n...", 4)):
        Path("maze.txt").write_text(maze)
        assert main(["train", "-m", *settings, "evaluate=false"]) == 0
        assert len(list(Path("runs").glob("*/*/run.json"))) == n_runs
    (summary,) = Path("runs").glob("*/summary.csv")
    assert pd.read_csv(summary)["world.path"].nunique() == 2


@pytest.mark.slow
def test_edited_code_makes_new_runs_that_are_never_pooled_with_the_old(sweep, root):
    shutil.copytree(root / "tests/fixtures/own_code/model", "mine/model")
    Path("mine/edited.py").write_text("from edited_part import Noisy\n")
    source = (root / "tests/fixtures/own_code/own_models.py").read_text()
    settings = ["model=noisy", "model._target_=edited.Noisy", "--config-dir", "mine"]
    for edit, seeds in (("", "0"), ("# edited\n", "0,1")):
        Path("mine/edited_part.py").write_text(source + edit)
        sources._digest.cache_clear()  # as in a new process
        table = sweep(*settings, f"seed={seeds}", without=("model.",))
    assert sorted(table["model.code"].value_counts()) == [1, 2]
    assert main(["compare", "sweep", "--out", "out"]) == 0
    assert sorted(pd.read_csv("out/comparison.csv")["n_seeds"]) == [1, 2]


@pytest.mark.slow
def test_an_evaluation_from_before_the_end_is_not_the_result(sweep):
    final = sweep("seed=0")
    file = Path("sweep/0/eval/metrics.json")
    file.write_text(json.dumps({"step": 2, "revisit_accuracy": 0.0}))
    assert main(["compare", "sweep"]) == 1
    assert sweep("seed=0").equals(final)
    # Nor does a mistake in a later command take a finished run's results away.
    table = sweep("seed=0", "maximize=revisit_acuracy", exit_code=1)
    assert table.drop(columns="error").equals(final.drop(columns="error"))


@pytest.mark.slow
def test_when_a_worker_is_killed_the_other_runs_go_on(sweep, own_code, monkeypatch):
    monkeypatch.setenv("OWN_SIGNAL", str(int(signal.SIGKILL)))
    settings = [
        "model=noisy",
        "seed=range(5)",
        "evaluate=false",
        "hydra/launcher=joblib",
        *own_code,
    ]
    table = sweep(*settings, "hydra.launcher.n_jobs=2", exit_code=1, without=("model.",))
    assert table.loc["4", "status"] == "finished"
    assert "was killed" in table.query("status == 'failed'")["error"].iloc[0]


@pytest.mark.slow
def test_parallel_runs_equal_those_in_turn_and_each_has_its_own_wandb_run(sweep, monkeypatch):
    for name in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"WANDB_{name}_DIR", str(Path("home").resolve()))
    common = ["seed=0,1,2", "evaluate=false"]
    wandb = ["logger=wandb", "logger.wandb.offline=true"]
    parallel = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
    sweep(*common, *wandb, *parallel, folder="together")
    sweep(*common, folder="in_turn")
    for run in "012":
        assert_same_run(f"together/{run}", f"in_turn/{run}")
    logs = list(Path("together").glob("*/wandb/offline-run-*/*.wandb"))
    assert len({log.name for log in logs}) == 3
    assert {cogmaps.load(f"together/{i}")[1]["logger"]["wandb"]["group"] for i in "012"} == {
        "together"
    }


@pytest.mark.parametrize(
    ("settings", "n_jobs", "max_threads"),
    [([], 8, 1), (["trainer.threads=3"], 2, 4), (["hydra.launcher.n_jobs=4"], None, 2)],
)
def test_cores_are_shared_out(monkeypatch, settings, n_jobs, max_threads):
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    planned, arguments = plan(parse(["hydra/launcher=joblib", "seed=0,1", *settings], True), None)
    assert planned.max_threads == max_threads
    assert n_jobs is None or f"hydra.launcher.n_jobs={n_jobs}" in arguments


@pytest.mark.slow
def test_submitit_requeues_a_preempted_run_and_it_resumes(sweep, own_code, monkeypatch):
    common = ["model=noisy", "evaluate=false", *own_code]
    sweep(*common, folder="whole", without=("model.",))
    if sys.version_info >= (3, 11):
        Path("analysis.py").write_text("# a user's own script")
    monkeypatch.setenv("OWN_SIGNAL", str(int(signal.SIGUSR2)))  # as Slurm would, in update 7
    table = sweep(*common, "hydra/launcher=submitit_local", without=("model.",))
    assert table["status"].tolist() == ["finished"]
    assert "Requeued job" in "".join(map(Path.read_text, Path("sweep/.submitit").rglob("*.out")))
    assert_same_run("sweep/0", "whole/0")


def test_slurm_gets_a_script_that_asks_for_the_warning_signal(tiny, refused, monkeypatch):
    Path("bin").mkdir()
    for name in ("sbatch", "srun"):
        Path("bin", name).write_text('#!/bin/sh\ncp "$1" submitted.sh\nexit 1\n')
        Path("bin", name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}")
    settings = tiny("hydra/launcher=submitit_slurm", "seed=0,1", "trainer.threads=3")
    assert "did not start" in refused("train", "-m", *settings)
    for line in ("--array=0-1", "--cpus-per-task=3", "--signal=USR2@"):
        assert f"#SBATCH {line}" in Path("submitted.sh").read_text()


@pytest.mark.parametrize(("way", "best"), [("maximize", max), ("minimize", min)])
@pytest.mark.slow
def test_a_search_goes_its_way_past_failures_and_is_not_run_twice(sweep, way, best):
    search = ["hydra/sweeper=optuna", "hydra.sweeper.n_trials=5", f"{way}=zero_shot_accuracy"]
    search += ["model.beta=interval(-10,9)", "model.match_threshold=choice(0.5,0.9)"]
    table = sweep(*search, exit_code=1)
    assert ((table["model.beta"] > 0) == (table["status"] == "finished")).all()
    assert table["zero_shot_accuracy"].nunique() > 1
    found = yaml.safe_load(Path("sweep/optimization_results.yaml").read_text())["best_value"]
    assert found == pytest.approx(best(table["zero_shot_accuracy"].dropna()))
    assert found == pytest.approx(table["zero_shot_accuracy"].iloc[0])
    before = saved_at("sweep")
    assert sweep(*search, exit_code=1).equals(table)
    assert saved_at("sweep") == before


def test_a_misspelt_objective_trains_nothing(sweep):
    table = sweep("seed=0,1", "maximize=revisit_acuracy", exit_code=1)
    assert table["error"].str.contains("Did you mean revisit_accuracy?", regex=False).all()
    assert not saved_at("sweep")


# The other sweeps are run beside their probes.
@pytest.mark.parametrize("name", [n for n in catalogue.options("sweep") if n.startswith("tem")])
@pytest.mark.slow
def test_every_shipped_sweep_of_tem_runs(name, tiny):
    fewer = ["hydra.sweeper.n_trials=2"] if "search" in name else ["seed=0", "evaluate=false"]
    assert main(["train", "-m", f"sweep={name}", *tiny(*fewer)]) == 0
    (summary,) = Path("runs").glob(f"{name}_*/summary.csv")
    assert pd.read_csv(summary)["model.beta"].nunique() > 1


@pytest.mark.parametrize(
    ("choice", "package"),
    [
        ("hydra/launcher=joblib", "hydra-joblib-launcher"),
        ("hydra/launcher=submitit_slurm", "hydra-submitit-launcher"),
        ("sweep=tem_t_search", "hydra-optuna-sweeper"),
    ],
)
def test_a_missing_extra_names_its_install_command(choice, package):
    hide = "import sys, hydra_plugins; hydra_plugins.__path__ = []; import cogmaps.__main__"
    command = [sys.executable, "-c", f"{hide}; sys.exit(cogmaps.cli.main())", "train", "-m", choice]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert f"pip install '{package}" in done.stderr


@pytest.mark.slow
def test_the_wandb_sweep_file_gives_a_command_that_logs_its_metric(root, tiny, monkeypatch):
    for name in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"WANDB_{name}_DIR", str(Path("home").resolve()))
    monkeypatch.setenv("WANDB_MODE", "offline")
    file = yaml.safe_load((root / "examples" / "wandb_sweep.yaml").read_text())
    drawn = {key: how.get("min") or how["values"][0] for key, how in file["parameters"].items()}
    macros = {
        "${env}": [],
        "${interpreter}": [sys.executable],
        "${program}": [root / file["program"]],
        "${args_no_hyphens}": [f"{key}={value}" for key, value in drawn.items()],
    }
    command = [word for part in file["command"] for word in macros.get(part, [part])]
    subprocess.run([*command, *tiny("run_dir=run")], check=True)
    assert file["metric"]["name"].encode() in next(Path("run").rglob("*.wandb")).read_bytes()
    assert cogmaps.load("run")[1]["optimizer"]["lr"] == drawn["optimizer.lr"]
    assert checkpoint("run")["global_step"] == 10
