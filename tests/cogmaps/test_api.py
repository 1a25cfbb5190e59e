"""Training, evaluating, comparing and analysing from Python."""

import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from matplotlib.figure import Figure

import cogmaps
from analysis.plots.figures import new_figure
from cogmaps.config.configuring import recipe
from cogmaps.files import use_config_dir
from cogmaps.reporting.pages import drawn

QUICK = ("probe=[cells]", "probe.cells.n_shuffles=20")


@pytest.fixture
def run(finished_run):
    return cogmaps.Run.open(shutil.copytree(finished_run, "run"))


@pytest.fixture(scope="module")
def rat(forage, fire):
    time, xy, _ = forage(120)
    field = 15 * np.exp(-((xy - [0.3, 0.6]) ** 2).sum(axis=1) / 0.02)
    return {"time": time, "positions": xy, "spikes": fire(time, [field, np.full(len(time), 3.0)])}


def test_importing_the_interface_imports_no_torch():
    code = "import sys; from cogmaps import train, evaluate, compare; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_every_public_name_has_an_example():
    assert [x for x in cogmaps.__all__ if "Example:" not in getattr(cogmaps, x).__doc__] == []


@pytest.mark.slow
def test_training_in_a_thread_gives_what_the_command_does(tiny, finished_run):
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(cogmaps.train, *tiny("run_dir=here", "figures.format=svg")).result()
    assert run.metrics == json.loads((finished_run / "eval/metrics.json").read_text())
    assert run.config.trainer.max_steps == run.config["trainer"]["max_steps"] == run.step == 10
    assert {k: len(x) for k, x in run.maps.items()} == run.cells["layer"].value_counts().to_dict()
    assert run.curves["step"].iloc[-1] == 10
    assert "after 10 updates" in repr(run)
    assert {file.suffix for file in Path("here/eval/figures").iterdir()} == {".svg"}
    other = cogmaps.Run.open(finished_run)
    assert recipe(run.config.model_dump()) == recipe(other.config.model_dump())
    torch.testing.assert_close(run.model.state_dict(), other.model.state_dict(), rtol=0, atol=0)


@pytest.mark.slow
def test_results_are_never_those_of_other_weights(run):
    longer = cogmaps.train(
        f"resume={run}", "trainer.max_steps=12", "trainer.keep_every=2", "evaluate=false"
    )
    assert (longer.step, longer.metrics, longer.maps, len(longer.cells)) == (12, {}, {}, 0)
    assert longer.evaluate().metrics == longer.metrics != {}
    earlier = cogmaps.Run.open(run, checkpoint=10)
    assert (earlier.step, earlier.metrics) == (10, {})


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("train", ["model.bta=1"]),
        ("train", ["world=file", "world.path=missing.txt"]),
        ("train", ["figures.format=jpg"]),
        ("evaluate", ["run=nowhere"]),
        ("compare", ["nowhere"]),
        ("compare", ["nowhere", "figures.fromat=pdf"]),
    ],
)
def test_errors_are_exceptions_in_the_commands_words(command, words, refused):
    with pytest.raises(cogmaps.UserError) as caught:
        getattr(cogmaps, command)(*words)
    assert refused(command, *words) == f"error: {caught.value}"


@pytest.mark.slow
def test_a_run_stored_without_a_format_gives_figures_for_a_paper(run):
    config = yaml.safe_load(Path("run/config.yaml").read_text())
    del config["figures"]
    Path("run/config.yaml").write_text(yaml.safe_dump(config))
    result = cogmaps.evaluate(f"run={run}", "figures.format=pdf")
    assert all(isinstance(figure, Figure) for figure in result.figures.values())
    files = sorted(file.name for file in Path("run/eval/figures").iterdir())
    assert files == sorted(f"{name}.pdf" for name in result.figures)
    page = Path("run/eval/report.html").read_text()
    assert page.count('<img src="data:image/png') == len(files)
    assert result.cells["type"].tolist() == run.cells["type"].tolist()
    assert result.cells["peak_node"].dropna().tolist() == run.cells["peak_node"].dropna().tolist()

    comparison = cogmaps.compare(run, "figures.format=svg", out="both")
    assert comparison.table["n_seeds"].tolist() == [1]
    assert (
        {file.stem for file in Path("both/figures").glob("*.svg")} == {*comparison.figures} != set()
    )


@pytest.mark.parametrize(("kind", "text"), [("pdf", b"/FontFile2"), ("svg", b">a title</text>")])
def test_vector_figures_keep_their_text_and_their_bytes(kind, text, monkeypatch):
    def content(now):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(now))
        axes = new_figure(2).subplots()
        axes.imshow(np.eye(3))
        axes.set_title("a title")
        return drawn(axes.figure, kind)

    first = content(10**9)
    assert text in first
    assert first == content(2 * 10**9)


def test_arrays_are_scored_as_their_files_are(rat):
    x, y = rat["positions"].T
    np.savez("pos.npz", time=rat["time"], x=x, y=y)
    units = np.repeat([0, 1], list(map(len, rat["spikes"])))
    np.savez("spikes.npz", unit=units, time=np.concatenate(rat["spikes"]))
    files = cogmaps.evaluate("recording.positions=pos.npz", "recording.spikes=spikes.npz", *QUICK)
    arrays = cogmaps.analyse(*QUICK, **rat)
    assert arrays.metrics | {"dropped/stray_rows": 0} == files.metrics
    np.testing.assert_array_equal(arrays.maps, files.maps["neurons"])
    assert arrays.cells["unit"].tolist() == [0, 1]
    assert arrays.cells["type"][0] == "place" != arrays.cells["type"][1]
    assert next(iter(arrays.figures.values()))._repr_png_().startswith(b"\x89PNG")

    with pytest.raises(cogmaps.UserError, match="in no folder yet"):
        cogmaps.compare(arrays)
    arrays.cells["unit"] = [1, 0]
    assert arrays.report("rat", "svg") == Path("rat/report.html")
    assert pd.read_csv("rat/cells.csv")["unit"].tolist() == [0, 1]  # as the maps are
    assert cogmaps.compare(arrays, out="both").path == Path("both")


def test_activity_and_maps_keep_their_names(rat):
    xy = rat["positions"]
    traces = pd.DataFrame({"east": xy[:, 0], "lost": np.nan, "north": xy[:, 1]})
    result = cogmaps.analyse(
        *QUICK, time=rat["time"], positions=xy, activity=traces, signal="rates"
    )
    assert result.cells["unit"].tolist() == ["east", "north"]
    assert np.nanmean(result.maps[0, :, -5:]) > 0.8 > 0.2 > np.nanmean(result.maps[0, :, :5])
    again = cogmaps.analyse(*QUICK, maps=result.maps, names=["a", "b"], bin_size=2.5)
    assert again.cells["unit"].tolist() == ["a", "b"]
    assert again.metrics["bin_size"] == 2.5


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rat: {"spikes": None}, "either spikes or activity"),
        (lambda rat: {"maps": np.ones((1, 4, 4))}, "or maps alone"),
        (lambda rat: {"spikes": [1000 * t for t in rat["spikes"]]}, "like milliseconds"),
        (lambda rat: {"spikes": rat["spikes"][0]}, "a vector of times for each unit"),
        (lambda rat: {"time": 1000 * rat["time"]}, "may not be in seconds"),
        (lambda rat: {"positions": rat["positions"].T}, "Give a time for each sample"),
        (lambda rat: {"spikes": None, "activity": np.ones((2, 3000))}, "as (time, unit)"),
        (lambda rat: {"names": ["a", "a"]}, "a name of its own"),
        (lambda rat: {"heading": np.full(3000, 270)}, "looks like degrees"),
        (lambda rat: {"spikes": None, "activity": pd.DataFrame({"time": rat["time"]})}, "no unit"),
        (lambda rat: {"bin_size": -1}, "bad setting bin_size"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(rat, change, words):
    with pytest.raises(cogmaps.UserError, match=re.escape(words)):
        cogmaps.analyse(**rat | change(rat))


def test_a_series_keeps_its_names_and_a_lost_heading_is_left_out(rat):
    heading = np.where(np.arange(3000) % 10, rat["time"] % 6.28, -1)
    given = rat | {"spikes": pd.Series(rat["spikes"], [7, 12]), "heading": heading}
    result = cogmaps.analyse(*QUICK, **given)
    assert result.cells["unit"].tolist() == [7, 12]
    assert result.metrics["dropped/placeholder_headings"] == 300


def test_a_report_replaces_neither_a_runs_results_nor_its_own_input(run):
    np.savez("maps.npz", a=np.random.default_rng(0).random((2, 9, 9)))
    settings = ["recording.bin_size=1", "probe=[cells]"]
    cogmaps.evaluate("recording.maps=maps.npz", *settings, "out=a")
    result, before = cogmaps.evaluate("recording.maps=a/maps.npz", *settings), run.metrics
    for out, words in [(run, "to a run"), (run.path / "eval", "to a run"), ("a", "the input")]:
        with pytest.raises(cogmaps.UserError, match=words):
            result.report(out)
    assert run.metrics == before


def test_two_config_folders_cannot_share_a_modules_name(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for folder in map(Path, "ab"):
        folder.mkdir()
        (folder / "twice.py").touch()
    use_config_dir("a")
    with pytest.raises(cogmaps.UserError, match="a module called twice"):
        cogmaps.train(config_dir="b")


def test_a_layer_is_analysed_under_its_own_name(run):
    sessions = run.record(length=200)
    result = cogmaps.analyse(sessions["g"], *QUICK)
    assert len(result.cells) == len(result.maps) == run.layers["g"]
    assert "g/grid_fraction" in result.metrics
    assert "a fresh walk" in result.report("g").read_text()
    with pytest.raises(cogmaps.UserError, match="one layer"):
        cogmaps.analyse(sessions)
    with pytest.raises(cogmaps.UserError, match="bin_size has no effect"):
        cogmaps.analyse(sessions["g"], bin_size=2)
