"""What a comparison reads of a stored run. No code that the run names is imported."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from cogmaps.configuring import RECIPE
from cogmaps.curves import read_curves
from cogmaps.errors import UserError
from cogmaps.files import digest
from cogmaps.overrides import flatten
from cogmaps.run_folder import RunFolder


@dataclass
class Stored:
    folder: RunFolder
    status: str
    settings: dict[str, Any] = field(default_factory=dict)  # flat: the seed and the recipe
    metrics: dict[str, float | None] = field(default_factory=dict)  # empty unless finished
    record: dict[str, Any] = field(default_factory=dict)
    error: str | None = None

    def final_loss(self) -> float | None:
        curves = read_curves(self.folder.curves_file)
        return float(curves["loss"].iloc[-1]) if len(curves) and self.status == "finished" else None


def read_run(folder: RunFolder, also: Sequence[str] = ()) -> Stored:
    """`also` names settings to keep beside the recipe. A damaged run is marked as such."""
    try:
        job = folder.read_job()
        record = folder.read_record() if folder.record_file.exists() else {}
        values = folder.read_config().model_dump(mode="json") if record else job["settings"]
        status = "failed" if job.get("error") else record.get("status", "stopped")
        run = Stored(folder, status, _settings(values, folder, also), {}, record, job.get("error"))
        if status == "finished" and folder.report_file.exists():
            run.metrics = json.loads(folder.metrics_file.read_bytes())
        return run
    except (UserError, ValueError, OSError) as error:
        return Stored(folder, "damaged", error=str(error))


def _settings(values: dict[str, Any], folder: RunFolder, also: Sequence[str]) -> dict[str, Any]:
    settings = {
        key: value
        for key, value in flatten(values).items()
        if key in also or (key.startswith(("seed", *RECIPE)) and not key.startswith("expect."))
    }
    settings["trainer.precision"] = str(settings["trainer.precision"])
    file = folder.path / str(settings.get("world.path"))
    if file.parent == folder.path / "inputs" and file.is_file():
        settings["world.path"] = f"{file.name} ({digest('', file)[:6]})"  # two may share a name
    return {
        key.removesuffix("._target_"): value if not isinstance(value, list) else _compact(value)
        for key, value in settings.items()
    }


def _compact(values: list[Any]) -> str:
    return json.dumps(values, separators=(",", ":"), ensure_ascii=False)


def what_differs(runs: Iterable[Stored]) -> pd.DataFrame:
    """A row for each run, and a column for each setting but the seed that tells runs apart.

    Two kinds of model differ in nearly every setting, so their names alone say it: a setting is
    given only where it differs within one kind. So too for worlds.
    """
    table = pd.DataFrame([run.settings for run in runs], dtype=object)
    kinds = [kind for kind in ("model", "world") if kind in table]
    columns = {}
    for key in table.columns.drop("seed", errors="ignore"):
        values = table[key]
        if key in kinds:
            names = values.str.rpartition(".")[2]
            varies = values.nunique() > 1
            shown = names if names.nunique() == values.nunique() else values
        elif key.startswith("probe."):
            varies, shown = values.nunique() > 1, values
        else:
            kind = table["world" if key.startswith("world.") else "model"]
            within = values.map(repr).groupby(kind).transform("nunique") > 1
            varies, shown = bool(within.any()), values.where(within)
        if varies:
            columns[key] = shown.where(values.map(lambda value: value is not None), "null")
    order = [*(k for k in kinds if k in columns), *(k for k in columns if k not in kinds)]
    return pd.DataFrame(columns, index=table.index, columns=order)
