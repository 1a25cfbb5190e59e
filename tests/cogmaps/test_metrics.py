"""What the probes declare of their metrics, against what is bounded, stored and shown."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from hydra.utils import get_class

from cogmaps.cli import main
from cogmaps.config import catalogue
from cogmaps.config.building import build_pair
from cogmaps.config.configuring import new_config
from cogmaps.config.overrides import compose_config, to_dict
from cogmaps.errors import UserError
from cogmaps.evaluation import runner
from cogmaps.reporting.comparing.runs import read_run
from cogmaps.reporting.reference import metrics_reference, shipped_glossaries
from cogmaps.store.loading import Run
from cogmaps.store.run_folder import RunFolder

GLOSSARIES = {name: glossary for name, _, glossary in shipped_glossaries()}
TASKS = ("loop", "xie", "cue", "delay_pair")
OWN_PROBE = """
from cogmaps.evaluation.probe import Findings, Probe
from cogmaps.evaluation.protocols import ManyWalks

class Guess(Probe):
    def __init__(self):
        self.protocol = ManyWalks(n_walks=2, length=10)

    def measure(self, recording):
        return Findings({"hits": 0.75, "random/walks": 0.5}, {"coin/hits": 0.125, "floor": 0.25})
"""


def is_declared(name, glossaries):
    return any(glossary.find("", name) for glossary in glossaries)


def untrained_run(*settings):
    config = new_config(to_dict(compose_config(list(settings))), [], None)
    return Run(RunFolder(Path("run")), config, *build_pair(config), step=0)


@pytest.mark.parametrize("name", GLOSSARIES)
def test_a_shipped_probe_defines_each_metric_and_control_and_has_a_headline(name):
    glossary = GLOSSARIES[name]
    assert any(metric.headline for metric in glossary.metrics)
    assert all(metric.unit and metric.definition.endswith(".") for metric in glossary.metrics)
    used = {control for metric in glossary.metrics for control in metric.controls}
    assert used | {"untrained"} == set(glossary.controls)


@pytest.mark.parametrize("name", catalogue.options("experiment"))
def test_an_experiment_bounds_and_has_recorded_only_what_its_probes_declare(name, root):
    small = [] if name.endswith("_paper") else ["data.batch_size=2"]
    run = untrained_run(f"experiment={name}", *small)
    names = set(run.config.expect)
    if (file := root / "docs" / "results" / f"{name}.json").exists():
        stored = json.loads(file.read_text())["metrics"]
        assert all(is_declared(metric, GLOSSARIES.values()) for metric in stored)
        names |= {metric for metric, values in stored.items() if set(values) != {None}}
    glossaries = [get_class(node["_target_"]).glossary() for node in run.config.probe.values()]
    assert all(is_declared(metric, glossaries) for metric in names)
    # Modules and a circuit's regions are known only once the model has run.
    names = {metric for metric in names if not re.search(r"/module\d|_overlap", metric)}
    assert names - runner.declared_names(run) == set()


@pytest.mark.parametrize("name", catalogue.options("sweep"))
def test_a_sweep_names_declared_metrics(name):
    content = catalogue.options("sweep")[name].content
    wanted = [content.get("maximize"), content.get("minimize"), *content.get("scatter", ())]
    metrics = [key for key in wanted if key and "." not in key]  # the rest are settings
    assert [key for key in metrics if not is_declared(key, GLOSSARIES.values())] == []


@pytest.mark.parametrize(
    "fixture", ["finished_run", "arena_run", "patterns_run", "cscg_run", *TASKS]
)
@pytest.mark.slow
def test_a_run_defines_all_that_it_gives_and_one_stored_without_that_reads_alike(fixture, request):
    shared = request.getfixturevalue
    folder = shared("task_runs")(fixture) if fixture in TASKS else shared(fixture)
    run = read_run(RunFolder(shutil.copytree(folder, Path("run"))))
    assert set(run.meanings) == set(run.metrics) - {"step"}
    for meaning in run.meanings.values():
        assert meaning.definition, meaning
        assert bool(meaning.control) == bool(meaning.control_definition), meaning
    Path("run/eval/definitions.json").unlink()
    assert read_run(run.folder).meanings == run.meanings


def test_names_are_checked_with_no_pass_of_the_model(tiny, monkeypatch):
    run = untrained_run(*tiny("probe=[accuracy,cells,remapping]", without=("probe=",)))
    monkeypatch.delattr(runner, "measure")
    runner.check_metrics(run, {"p/n_modules", "untrained/revisit_events"})
    runner.check_metrics(run, {"shuffled/g/module7_phase_relations"})
    for wrong, right in {
        "p/n_moduls": "p/n_modules",
        "node_agnt/revisit_accuracy": "node_agent/revisit_accuracy",
        "g/module7_phase_relation": "g/module{n}_phase_relations",
    }.items():
        with pytest.raises(UserError, match=re.escape(f"Did you mean {right}?")):
            runner.check_metrics(run, {wrong})


def test_a_misspelt_layer_or_effect_is_refused(tiny):
    with pytest.raises(UserError, match="Did you mean g/n_modules"):
        runner.check_metrics(untrained_run(*tiny()), {"gg/n_modules"})
    with pytest.raises(UserError, match="Did you mean intact/blocking/d"):
        runner.check_metrics(untrained_run("experiment=blocking"), {"intact/blockng/d"})


def test_a_users_control_is_never_shown_as_the_models_metric(train, monkeypatch, capsys):
    Path("mine/probe").mkdir(parents=True)
    Path("mine/own_guess.py").write_text(OWN_PROBE)
    Path("mine/probe/guess.yaml").write_text(yaml.dump({"guess": {"_target_": "own_guess.Guess"}}))
    settings = ["probe=[guess]", "+expect.hits.min=0.5", "--config-dir", "mine"]
    train("run", *settings, evaluate=True, without=("probe",))
    printed = capsys.readouterr().out
    assert re.search(r"random/walks +0.5000  controls: untrained 0.5000\n", printed)
    assert "coin/hits" not in printed
    page = Path("run/eval/report.html").read_text(encoding="utf-8")
    assert "<th>trained</th><th>control: coin</th><th>control: floor</th>" in page
    assert re.search(r"<td>hits</td><td>0.7500</td>\s*<td>0.1250</td><td></td>", page)
    assert re.search(r"<td>floor</td><td></td>\s*<td></td><td>0.2500</td>", page)
    assert "<td>random/walks</td><td>0.5000</td>" in page

    monkeypatch.setitem(sys.modules, "own_guess", None)  # importing it would now fail
    assert main(["compare", "run", "--out", "both"]) == 0
    assert "hits 0.7500, random/walks 0.5000\n" in capsys.readouterr().out
    metrics, controls = Path("both/comparison.html").read_text("utf-8").split("Every control")
    assert ("coin/hits" in metrics, "coin/hits" in controls) == (False, True)


def test_the_report_explains_its_layers_metrics_controls_and_settings(finished_run):
    page = (finished_run / "eval" / "report.html").read_text(encoding="utf-8")
    assert re.search(r"<b>g</b> stands for medial entorhinal", page)
    assert re.search(r">share correct</td><td[^>]*>Zero-shot accuracy within the first", page)
    assert "<dt>control: edge agent</dt><dd>An ideal agent that only remembers" in page
    assert "<tr><td>model.module_size</td><td>6</td></tr>" in page


def test_the_reference_page_is_current(root):
    page = root / "docs" / "reference" / "metrics.md"
    assert page.read_text(encoding="utf-8") == metrics_reference()
