"""Runs stored in format 1. Each fixture's `then.npz` holds what that release gave: its outputs on
a fixed walk or the metrics of its probes, and its losses when it trained on."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import yaml

from cogmaps.cli import main
from cogmaps.config import catalogue
from cogmaps.config.building import build_world
from cogmaps.config.configuring import new_config
from cogmaps.config.overrides import compose_config, to_dict
from cogmaps.evaluation.probe import build_probes
from cogmaps.evaluation.runner import measure
from cogmaps.reporting.comparing.runs import read_run
from cogmaps.store.loading import load_run
from cogmaps.store.migrations import migrate
from cogmaps.store.run_folder import RunFolder

BESIDE_TEM = ["rnn_place", "slots", "cscg", "cortico_hippocampal"]
BESIDE_TEM += ["successor", "ring", "associative", "foster"]


@pytest.fixture
def stored(root):
    def stored(name):
        shutil.copytree(root / "tests" / "fixtures" / "format_1" / name, "run")
        return np.load("run/then.npz")

    return stored


@pytest.mark.parametrize("name", ["tem_t", "tem_t_landmarks", "tem", "tem_modular"])
def test_a_stored_model_gives_the_outputs_that_it_gave(stored, name):
    then, before = stored(name), Path("run/config.yaml").read_bytes()
    run = load_run("run")
    inputs = run.world.sample(2, 16, np.random.default_rng(0)).inputs
    with torch.no_grad():
        output = run.model(inputs, run.model.initial_state(2))
    for key, now in {"predictions": output.predictions, **output.layers}.items():
        np.testing.assert_allclose(now, then[key], rtol=1e-4, atol=1e-5)
    assert Path("run/config.yaml").read_bytes() == before
    now = new_config(to_dict(compose_config([f"model={name}"])), [], None)
    for section in ("model", "world"):  # or it would seem to differ from a new run
        assert getattr(run.config, section).keys() == getattr(now, section).keys()


@pytest.mark.parametrize("name", BESIDE_TEM)
def test_a_stored_run_gives_the_metrics_that_it_gave(stored, name):
    then, run = stored(name), load_run("run")
    now = {}
    for key, probe in build_probes(run.config.probe).items():
        findings = measure(key, probe, run.model, run)
        now |= findings.metrics | findings.baselines
    expected = dict(zip(then["names"].tolist(), then["metrics"], strict=True))
    expected = {k: x for k, x in expected.items() if k != "step" and "untrained/" not in k}
    assert now == pytest.approx(expected, rel=1e-3, abs=1e-5, nan_ok=True)


def test_every_class_that_shipped_is_still_trusted(root):
    classes = yaml.safe_load((root / "tests/fixtures/format_1/classes.yaml").read_text())
    for group, targets in classes.items():
        nodes = {target: {"_target_": target} for target in targets}
        if group == "probe":
            now = migrate({group: nodes}, 1)[group].values()
        else:
            now = [migrate({group: node}, 1)[group] for node in nodes.values()]
        assert {node["_target_"] for node in now} <= catalogue.known_targets(group)


@pytest.mark.parametrize("name", ["tem_t", "tem_t_landmarks", "tem", *BESIDE_TEM])
def test_a_stored_run_trains_on_as_it_would_have(stored, name):
    then = stored(name)
    last = len(then["curves"])
    for steps in (last - 2, last):  # the second time from format 2
        assert main(["train", "resume=run", f"trainer.max_steps={steps}", "evaluate=false"]) == 0
        assert json.loads(Path("run/run.json").read_text())["format_version"] == 2
    curves = pd.read_csv("run/metrics.csv")[then["columns"]]
    np.testing.assert_allclose(curves, then["curves"], rtol=1e-3, atol=1e-6)


def test_a_run_with_the_return_penalty_goes_on_without_it_and_says_so(stored, capsys):
    then = stored("tem_modular")
    assert read_run(RunFolder(Path("run"))).settings["retired.return_weight"] == 1
    assert main(["train", "resume=run", "trainer.max_steps=8", "evaluate=false"]) == 0
    assert "return penalty" in capsys.readouterr().err
    now, then = pd.read_csv("run/metrics.csv"), pd.DataFrame(then["curves"], None, then["columns"])
    np.testing.assert_allclose(now["prediction_loss"][:5], then["prediction_loss"][:5], rtol=1e-3)
    assert now["return_penalty"].isna().tolist() == [False] * 4 + [True] * 4
    assert now["g_penalty"].notna().all()


@pytest.fixture
def stored_world(root):
    """The world of a run in format 1 whose copied file has this text."""

    def stored_world(name, text, **settings):
        shutil.copytree(root / "tests" / "fixtures" / "run_format_1", "run")
        Path("run/inputs", name).write_text(text)
        config = yaml.safe_load(Path("run/config.yaml").read_text())
        config["world"] = (settings or config["world"]) | {"path": f"inputs/{name}"}
        Path("run/config.yaml").write_text(yaml.safe_dump(config))
        return build_world(RunFolder(Path("run")).read_config(), Path("run"))

    return stored_world


def test_a_stored_edge_table_keeps_the_names_that_it_had(stored_world):
    text = "source,action,target,symbol\n1,left,1.0,NA\n1.0,Left,total,\ntotal,left,1,None\n"
    graph = stored_world("edges.csv", text).largest
    assert (graph.names, graph.actions) == (("1", "1.0", "total"), ("Left", "left"))
    assert graph.symbols == ("NA", None, "None")


def test_a_stored_map_keeps_the_walls_that_it_walked_on(stored_world):
    assert stored_world("maze.txt", "XXX\nX.X\nXXX\n").largest.n_nodes == 9


@pytest.mark.parametrize(("exact", "action"), [(False, "step"), (True, "NA")])
def test_stored_sequences_keep_their_labels(stored_world, exact, action):
    names = {name: name for name in ("observation", "action", "sequence")}
    world = stored_world(
        "s.csv",
        "observation,action\nNone,NA\n2.0,NA\ntotal,NA\n",
        _target_="cogmaps.recordings.sequences.Sequences",
        **names | {"action_is": "after", "held_out": 0, "exact_labels": exact, "encoding": "utf-8"},
    )
    assert (world.spec.symbols, world.spec.actions) == (("2.0", "None", "total"), (action,))


def test_a_stored_track_keeps_its_lengths_as_saved(stored_world, forage):
    time, xy, _ = forage(60)
    text = pd.DataFrame({"time": time, "x (cm)": xy[:, 0], "y (mm)": xy[:, 1]}).to_csv(index=False)
    settings = to_dict(compose_config(["model=rnn_distance", "world=track", "world.path=p"]))
    world = stored_world("p.csv", text, **settings["world"] | {"file": {"time": "time"}})
    walks = world.sample(20, 200, np.random.default_rng(0)).truth.positions
    assert walks[..., 1].std() > 0.5 * walks[..., 0].std()
