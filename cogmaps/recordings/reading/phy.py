"""Sorted spikes out of the folder that Kilosort writes and Phy curates."""

import re
from pathlib import Path

import numpy as np

from cogmaps.recordings.reading.arrays import LONE, Arrays, load_arrays
from cogmaps.recordings.reading.sources import naming
from envs.io.table import Table
from envs.io.text import UnreadableError, check_file, read_text

TIMES = "spike_times.npy"
CLUSTERS = ("spike_clusters.npy", "spike_templates.npy")  # the first is there once Phy has run
GROUPS = ("cluster_group.tsv", "cluster_groups.csv", "cluster_info.tsv", "cluster_KSLabel.tsv")
MAX_BYTES = 10_000_000


def read_phy(folder: Path, sample_rate: float | None) -> tuple[Arrays, dict[str, str]]:
    """The variables time, in seconds, and unit; and each cluster's group, such as good or noise."""
    clusters = _first(folder, CLUSTERS)
    if clusters is None or not (folder / TIMES).is_file():
        raise UnreadableError(
            f"it is a folder without {TIMES} and {CLUSTERS[0]}. Name Kilosort's folder, or a file"
        )
    rate = sample_rate or _sample_rate(folder / "params.py")
    with naming(folder / TIMES):
        time = load_arrays(folder / TIMES).numbers(LONE) / rate
    with naming(clusters):
        unit = load_arrays(clusters).numbers(LONE)
    groups: dict[str, str] = {}
    if file := _first(folder, GROUPS):
        with naming(file):
            columns = ["cluster_id", "id", "group", "KSLabel"]
            table = Table(read_text(file, "utf-8", MAX_BYTES, None), columns, columns)
            found = [own for own in columns if own in table.names]
            if len(found) < 2:
                raise UnreadableError("it lacks the columns cluster_id and group. Save it in Phy")
            kinds = np.char.lower(table.labels(found[1]).astype(str))
            groups = dict(zip(table.labels(found[0]), kinds, strict=True))
    return Arrays({"time": time, "unit": unit}), groups


def _first(folder: Path, names: tuple[str, ...]) -> Path | None:
    return next((folder / name for name in names if (folder / name).is_file()), None)


def _sample_rate(params: Path) -> float:
    """The file is a Python program, so it is only searched."""
    rates = []
    if params.exists():
        check_file(params, MAX_BYTES)
        line = rb"(?m)^sample_rate *= *(\d+\.?\d*(?:[eE]\+?\d+)?)[ \t\r]*(?:#.*)?$"
        rates = re.findall(line, params.read_bytes())
    if len(rates) != 1 or not float(rates[0]):
        raise UnreadableError(
            "its times are sample numbers, and params.py gives no plain sample_rate. "
            "Add recording.sample_rate=HZ"
        )
    return float(rates[0])
