"""A result is reused only if nothing that it depends on has changed."""

import importlib.util
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from cogmaps.cli import main
from cogmaps.files import digest
from cogmaps.reporting import benchmark
from cogmaps.store import sources
from cogmaps.store.run_folder import RunFolder
from cogmaps.sweeps import places

TEM = {"model": {"_target_": "tem.transformer.TEMt"}}


@pytest.fixture
def edit(root, monkeypatch):
    """Edit a copy of the source, which is what the digests then read."""
    packages, find = ("analysis", "cogmaps", "envs", "tem", "slot_wm"), importlib.util.find_spec
    for name in packages:
        shutil.copytree(root / name, f"source/{name}", ignore=shutil.ignore_patterns("__pycache__"))

    def find_copy(name, *more):
        if name not in packages:
            return find(name, *more)
        return importlib.util.spec_from_file_location(name, f"source/{name}/__init__.py")

    def edit(name, text="# edited\n"):
        file = Path("source", name)
        file.parent.mkdir(exist_ok=True)
        file.write_text((file.read_text() if file.exists() else "") + text)
        importlib.invalidate_caches()
        sources._digest.cache_clear()  # as in a new process

    monkeypatch.setattr(importlib.util, "find_spec", find_copy)
    monkeypatch.syspath_prepend("source")
    yield edit
    sources._digest.cache_clear()


@pytest.fixture
def sweep(tiny):
    def sweep(*more, exit_code=0):
        settings = tiny("probe=accuracy", *more, without=("probe=", "probe.cells"))
        assert main(["train", "-m", *settings, "hydra.sweep.dir=sweep"]) == exit_code
        return pd.read_csv("sweep/summary.csv", dtype=str)

    return sweep


@pytest.mark.parametrize(
    ("name", "matters"),
    [
        ("cogmaps/modeling/rules.py", True),
        ("analysis/grids.py", True),
        ("envs/lattices.py", True),
        ("tem/__init__.py", True),
        ("slot_wm/__init__.py", False),
        ("tem/.ipynb_checkpoints/model.py", False),
    ],
)
def test_the_code_that_a_run_depends_on(edit, name, matters):
    before = sources.code_digests(TEM)
    edit(name)
    assert (sources.code_digests(TEM) != before) == matters


def test_a_new_version_of_a_library_is_other_code(edit, monkeypatch):
    before = sources.code_digests(TEM)
    monkeypatch.setattr(sources, "version", lambda name: "0.0")
    edit("cogmaps/__init__.py", "")
    assert sources.code_digests(TEM)["cogmaps"] != before["cogmaps"]


@pytest.mark.parametrize("name", ["lab_tools.py", "slot_wm/__init__.py", "weights.txt"])
def test_own_code_depends_on_what_it_imports_and_on_the_files_that_it_is_given(edit, name):
    edit("lab_package/__init__.py", "import lab_tools\n")
    edit("lab_tools.py", "from slot_wm import anything\n")
    edit("weights.txt")
    values = {"model": {"_target_": "lab_package.Model", "start": ["source/weights.txt"]}}
    before = sources.code_digests(values)
    edit(name)
    assert sources.code_digests(values) != before


def test_a_file_is_digested_to_its_end():
    for name in "ab":
        with Path(name).open("wb") as file:
            file.seek(2**27)
            file.write(name.encode())
    assert digest("", Path("a")) != digest("", Path("b"))


def test_a_sweep_runs_again_after_an_edit_to_the_core(edit, sweep):
    sweep("evaluate=false")
    edit("cogmaps/modeling/rules.py")
    assert sweep("evaluate=false")["cogmaps.code"].nunique() == 2


@pytest.mark.slow
def test_what_other_code_did_to_a_run_is_not_pooled_or_reused(edit, sweep):
    sweep("seed=0,1")
    source = Path("source/analysis/grids.py").read_text()
    edit("analysis/grids.py")
    assert main(["evaluate", "run=sweep/0"]) == 0
    assert main(["compare", "sweep", "--out", "out"]) == 0
    assert pd.read_csv("out/comparison.csv")["n_seeds"].tolist() == [1, 1]
    assert main(["train", "resume=sweep/1", "trainer.max_steps=11", "evaluate=false"]) == 0
    Path("source/analysis/grids.py").write_text("")
    edit("analysis/grids.py", source)
    assert "with other code" in sweep("seed=0,1", exit_code=1)["error"][1]
    assert "evaluation" not in RunFolder(Path("sweep/0")).code()


def test_a_renamed_run_is_found_and_placing_a_job_reads_no_other_job(monkeypatch):
    root = Path("sweep")
    for n in range(20):
        RunFolder(places.place(root, root / str(n), f"id{n}")).update_job(identity=f"id{n}")
    Path("sweep/3").rename("sweep/best")
    places.index_runs(root)
    read, read_job = [], RunFolder.read_job
    monkeypatch.setattr(RunFolder, "read_job", lambda run: read.append(run.path) or read_job(run))
    assert places.place(root, root / "0", "id3") == root / "best"
    assert places.place(root, root / "0", "new") == root / "0_new"
    assert read == [root / "best"]


def test_the_benchmark_records_only_its_last_launch(sweep):
    sweep("seed=0,1", "evaluate=false")
    sweep("seed=1,2", "evaluate=false")
    benchmark.record(Path("docs"), Path("sweep"))
    assert json.loads(Path("docs/results/benchmark.json").read_text())["seeds"] == [1, 2]
