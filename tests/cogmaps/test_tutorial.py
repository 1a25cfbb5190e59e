import re
import shlex
from pathlib import Path

import pandas as pd

from cogmaps.cli import main

BRIEFLY = ["trainer.max_steps=5", "probe.accuracy.n_walks=10", "probe.accuracy.length=200"]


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
