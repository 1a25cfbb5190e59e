import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cogmaps
from cogmaps.cli import main

BRIEFLY = ["trainer.max_steps=5", "probe.accuracy.n_walks=10", "probe.accuracy.length=200"]


@pytest.mark.slow
def test_the_tutorial_runs_as_written_but_for_its_budgets(root):
    page = (root / "docs" / "guide" / "tutorial.md").read_text(encoding="utf-8")
    for text in re.findall(r"```(?:python|yaml)\n(.*?)```", page, re.DOTALL):
        file = Path(re.search(r"# (mine/\S+)", text)[1])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).replace("\\\n", "")
    for _, *words in map(shlex.split, script.splitlines()):
        assert main(words + (BRIEFLY if words[0] == "train" else [])) == 0

    table = pd.read_csv("runs/both/comparison.csv")
    assert table[["model", "n_seeds"]].to_numpy().tolist() == [["EdgeMemory", 2]] * 2 + [["TEM", 1]]
    assert table["not_comparable"].isna().all()
    keeps_all = table.loc[1]
    assert keeps_all["model.retention"] == 1
    assert keeps_all["gap_to_edge_agent"] < 0.1 < keeps_all["gap_to_node_agent"]
    assert keeps_all["zero_shot_accuracy"] < 0.1 < keeps_all["return_accuracy"]
    assert len(pd.read_csv("runs/both/similarity.csv")) == 4  # h twice, g and p


@pytest.mark.slow
def test_the_python_guide_runs_as_written_but_for_its_budgets(root, monkeypatch):
    train, small = cogmaps.train, ["trainer.max_steps=2", "model.n_units=4", "probe=[cells_brief]"]
    monkeypatch.setattr(cogmaps, "train", lambda *settings: train(*settings, *small))
    rng, time = np.random.default_rng(0), np.arange(3000) / 25
    positions = 50 * np.column_stack([np.sin(time / 2), np.sin(time / 3.3)])
    names = {"time": time, "positions": positions, "spikes": [np.sort(rng.uniform(0, 119, 300))]}
    names |= {"traces": rng.random((3000, 2)), "maps": rng.random((2, 20, 20))}
    page = (root / "docs" / "guide" / "python.md").read_text(encoding="utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)

    assert names["session"].activity.shape == (100, 4)
    assert names["error"].shape == (100,)
    assert Path("runs/rnn_analysis/report.html").exists()
    assert Path("runs/comparison/comparison.html").exists()
    assert list(Path().glob("*.pdf"))
