"""Each unit's spike times."""

import glob
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.spatial.rate_maps import Floats
from cogmaps.errors import UserError
from cogmaps.recordings.reading.arrays import Arrays, numbered
from cogmaps.recordings.reading.clocks import seconds_per_unit
from cogmaps.recordings.reading.nwb import nwb_spikes
from cogmaps.recordings.reading.phy import CLUSTERS, TIMES, read_phy
from cogmaps.recordings.reading.sources import check_unit_count, is_nwb, naming, open_source
from cogmaps.recordings.settings import RecordingSettings
from envs.io.table import Table, check_spelling
from envs.io.text import UnreadableError, natural_order
from envs.io.variables import Variables

# Units are often numbered within one of these.
SITE = re.compile(r"(tetrode|tt|trode|shank|probe|electrode|ch|chan|channel)([_ ]?(id|n\w*))?")

Trains = dict[str, Floats]  # each unit's times in seconds, with any repeats


@dataclass
class Spikes:
    trains: Trains
    dropped: dict[str, int]


def read_spikes(pattern: str, positions: Path, settings: RecordingSettings) -> Spikes:
    """A file with no unit variable is one unit: day1_T2.mat is T2 beside day1_POS.mat."""
    literal = Path(pattern).expanduser()
    files = [literal] if literal.exists() else sorted(map(Path, glob.glob(str(literal))))  # noqa: PTH207
    trains: Trains = {}
    dropped: Counter[str] = Counter()
    for path in files or [literal]:
        name = path.stem.removeprefix(positions.stem.rpartition("_")[0] + "_")
        with naming(path):
            if path == positions and not is_nwb(path) and settings.spike_time == settings.time:
                raise UnreadableError("it gives the positions. Name recording.spikes or spike_time")
            found = _read(path, name, settings)
        dropped.update(found.dropped)
        for unit, times in found.trains.items():
            label = unit if len(files) == 1 or unit == name else f"{name}/{unit}"
            if label in trains:
                raise UserError(f"two files give the unit {label!r}. Rename one")
            trains[label] = times
        with naming(literal):
            check_unit_count(len(trains))
    if not trains:
        fix = (
            "All are marked as noise" if dropped["noise_clusters"] else "Give a row for each spike"
        )
        raise UserError(f"{pattern} holds no units. {fix}")
    return Spikes({unit: trains[unit] for unit in sorted(trains, key=natural_order)}, dict(dropped))


def _read(path: Path, name: str, settings: RecordingSettings) -> Spikes:
    if is_nwb(path):
        return _without_noise(*nwb_spikes(path, settings.unit))
    if path.is_dir():
        phy, groups = read_phy(path, settings.sample_rate)
        return _without_noise(_by_unit(phy, phy.labels("unit"), phy.trains("time")), groups)
    if path.name == TIMES and any(path.with_name(file).exists() for file in CLUSTERS):
        raise UnreadableError("it pools all of Kilosort's clusters. Name its folder")

    labels = [settings.unit, settings.tetrode or ""]
    source = open_source(path, settings, [settings.unit, settings.spike_time], labels)
    if isinstance(source, Table):
        source.drop_empty_rows()
    is_bare = source.names == ["1"] or path.suffix.lower() == ".npy"
    own = source.names[0] if is_bare else source.need(settings.spike_time, "recording.spike_time")
    trains = _in_seconds(source, own, settings)
    dropped = {"stray_rows": len(source.stray_lines)}
    # A table's other column may be the unit under another name: pooling would invent a cell.
    pooled = isinstance(source, Table) and len(source.names) > 1
    if source.find(settings.unit) or pooled or settings.unit != "unit":
        return Spikes(_by_unit(source, _unit_labels(source, settings), trains), dropped)
    if source.stray_lines and (np.diff(trains[0]) < 0).any():
        raise UnreadableError(
            f"line {source.stray_lines[0]} may divide one unit from another. Add a unit column"
        )
    names = [name] if len(trains) == 1 else numbered(len(trains))
    return Spikes(dict(zip(names, trains, strict=True)), dropped)


def _in_seconds(source: Table | Arrays, own: str, settings: RecordingSettings) -> list[Floats]:
    trains = source.trains(own) if isinstance(source, Arrays) else [source.numbers(own)]
    if any(train.ndim > 1 and train.size for train in trains):
        raise UnreadableError(f"{own} is a matrix. Give a list of times, or a cell array of them")
    if settings.sample_rate is None:
        scale = seconds_per_unit(source, own, settings.spike_time_unit) or 1
        return [train.ravel() * scale for train in trains]
    if any((train % 1 > 0).any() for train in trains):
        raise UnreadableError(f"{own} holds no sample numbers. Leave out recording.sample_rate")
    return [train.ravel() / settings.sample_rate for train in trains]


def _unit_labels(source: Table | Arrays, settings: RecordingSettings) -> np.ndarray:
    """With the tetrode in front, as in 2/1, if there is such a variable."""
    own = source.need(settings.unit, "recording.unit")
    labels = source.labels(own)
    if isinstance(source, Table):
        check_spelling(pd.Series(labels, source.cells.index, name=own), "name them apart")
    if settings.tetrode is None:
        return labels

    def is_shared(site: str) -> bool:
        """Whether one label is found at two sites."""
        sites = source.labels(site)
        if len(sites) != len(labels):
            return False
        pairs = pd.DataFrame({"unit": labels, "site": sites})[sites != ""].drop_duplicates()
        return bool(pairs["unit"].duplicated().any())

    is_named = settings.tetrode != "tetrode"
    tetrode = source.find(settings.tetrode)
    if is_named or (tetrode and is_shared(tetrode)):
        tetrode = source.need(settings.tetrode, "recording.tetrode")
        sites = source.labels(tetrode)
        if len(sites) != len(labels):
            raise UnreadableError(f"{tetrode} and {own} differ in length")
        _check_filled(source, tetrode, (sites == "") & (labels != ""))
        return np.where(labels == "", "", sites + "/" + labels)
    for site in source.names:
        if site != own and SITE.fullmatch(site.rpartition(".")[2].lower()) and is_shared(site):
            raise UnreadableError(
                f"one {own} is found under more than one {site}. Add recording.tetrode={site} if "
                "those are different cells, or recording.tetrode=null if they are one"
            )
    return labels


def _by_unit(source: Variables, labels: np.ndarray, trains: list[Floats]) -> Trains:
    if len(labels) == len(trains) > 1 or (len(labels) == 1 == len(trains) and labels[0]):
        _check_filled(source, "unit", labels == "")
        if len(set(labels)) < len(labels):
            raise UnreadableError("two lists of spikes have one name. Give each its own")
        return dict(zip(labels, trains, strict=True))
    if len(trains) != 1 or len(labels) != len(trains[0]):
        raise UnreadableError("the units and the spike times differ in length")
    _check_filled(source, "unit", (labels == "") & np.isfinite(trains[0]))
    groups = pd.Series(trains[0]).groupby(labels, sort=False)
    check_unit_count(groups.ngroups)
    return {str(unit): times.to_numpy() for unit, times in groups if unit}


def _check_filled(source: Variables, what: str, is_blank: np.ndarray) -> None:
    if is_blank.any():
        where = source.where(int(is_blank.argmax()))
        raise UnreadableError(f"a spike has no {what}, at {where}. Fill it in, or delete the spike")


def _without_noise(trains: Trains, groups: dict[str, str]) -> Spikes:
    """A multi-unit cluster is scored, but under a name that says it is no single cell."""
    kept = {
        f"{unit} (mua)" if groups.get(unit) == "mua" else unit: times
        for unit, times in trains.items()
        if groups.get(unit) != "noise"
    }
    return Spikes(kept, {"noise_clusters": len(trains) - len(kept)})
