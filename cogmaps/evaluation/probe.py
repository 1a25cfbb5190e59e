"""What a probe is, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic

import numpy as np
import pandas as pd
import torch
from hydra.utils import get_class
from matplotlib.figure import Figure
from typing_extensions import TypeVar

from analysis.plots.figures import grouped_bars
from cogmaps.config import catalogue
from cogmaps.config.building import build, build_model, build_schedule
from cogmaps.config.settings import RunConfig
from cogmaps.errors import UserError
from cogmaps.evaluation.metrics import UNTRAINED, Control, Glossary, Meaning, Metric
from cogmaps.evaluation.protocols import Record, Recording
from cogmaps.modeling import Model, WalkModel
from envs.base import World
from envs.schedule import Schedule

R = TypeVar("R", bound=Record, default=Recording)
Names = Mapping[str, Collection[str]]
N_UNDECLARED = 3  # metrics that count as headlines, of a probe that declares none


@dataclass
class Findings:
    metrics: dict[str, float]  # NaN where undefined; a layer's are named LAYER/metric
    baselines: dict[str, float] = field(default_factory=dict)  # its controls, as CONTROL/metric
    units: pd.DataFrame | None = None  # columns for cells.csv, beside `layer` and `unit`
    maps: dict[str, np.ndarray] = field(default_factory=dict)  # layer -> (unit, y, x)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # saved as NAME.csv
    details: dict[str, Any] = field(default_factory=dict)  # for the probe's own figures
    files: dict[str, bytes] = field(default_factory=dict)  # saved under these names
    why_empty: str = "it does not apply here"  # told to the user, if there is no result


def skipped_probes(found: Mapping[str, Findings]) -> list[str]:
    """A sentence for each probe that gave no result."""
    return [
        f"The probe {name} measured nothing: {own.why_empty}."
        for name, own in found.items()
        if own.units is None and not (own.metrics or own.tables or own.maps or own.files)
    ]


@dataclass
class Panel:
    name: str  # of its file
    title: str
    caption: str
    figure: Figure
    shows: tuple[str, ...] = ()  # metrics for which it is the evidence


def shares_panel(name: str, title: str, caption: str, own: Findings, untrained: Findings) -> Panel:
    """Every metric, each a share of a layer's units: trained, untrained and shuffled."""
    shares = {
        "trained": list(own.metrics.values()),
        "untrained": [untrained.metrics[metric] for metric in own.metrics],
        "shuffled": [own.baselines[f"shuffled/{metric}"] for metric in own.metrics],
    }
    labels = [metric.removesuffix("_share").replace("_", " ") for metric in own.metrics]
    figure = grouped_bars(shares, labels, "share of units")
    return Panel(name, title, caption, figure, shows=tuple(own.metrics))


class Probe(ABC, Generic[R]):
    """Run twice on the same walks: on the trained model, and on the same model untrained.

    Its `protocol` does the experiment, and `measure` scores the record of it. That is a
    `Recording`, unless the probe names another kind, as in `class Mine(Probe[MyRecord])`.

    A probe may declare its `metrics`, and a line on each of its `controls`. The report then
    defines them, and a misspelt name is refused without running the model.
    """

    protocol: Callable[[Any, Any, np.random.Generator, torch.device], R]  # of a model and a world
    config: RunConfig  # of the run, given before the protocol is called
    world_kinds: ClassVar[tuple[str, ...]] = ("graph",)
    world_class: ClassVar[type] = World
    model_class: ClassVar[type] = Model
    writes: ClassVar[tuple[str, ...]] = ()  # its tables and files, so that a clash is seen early
    has_untrained_control = True  # not where training itself is the experiment
    metrics: ClassVar[tuple[Metric, ...]] = ()
    controls: ClassVar[tuple[Control, ...]] = ()

    @classmethod
    def glossary(cls) -> Glossary:
        return Glossary(cls.metrics, cls.controls, cls.has_untrained_control)

    def placeholders(self, model: Any, world: Any) -> Names:
        """What the words in braces in its metrics' names stand for, if that is known beforehand."""
        return {"layer": model.layer_meanings}

    def check(self, world: Any) -> None:
        """Refuse, before training, settings that this world cannot meet."""

    def untrained_model(self, world: World) -> WalkModel:
        """A new copy of the run's model with its first weights, for a probe that trains one."""
        model = build_model(self.config, world)
        assert isinstance(model, WalkModel)
        return model

    def training_schedule(self, world: World) -> Schedule:
        return build_schedule(self.config, world)

    @abstractmethod
    def measure(self, recording: R, /) -> Findings:
        """Numbers from what the protocol recorded."""

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        """Figures of the findings beside their control, which an animal does not have."""
        yield from ()


class SessionProbe(Probe[Recording]):
    """Reads only `Recording.sessions`, so it serves an animal as well as a model."""

    model_class = WalkModel


def build_probes(nodes: Mapping[str, Mapping[str, Any]]) -> dict[str, Probe[Any]]:
    return {
        name: build(f"probe.{name}", node, Probe)  # type: ignore[type-abstract]
        for name, node in nodes.items()
    }


def shipped_probe(target: str) -> type[Probe[Any]] | None:
    """Any other class is not imported, since that would run a stranger's code."""
    return get_class(target) if target in catalogue.known_targets("probe") else None


def numbers(own: Findings, untrained: Findings | None = None) -> dict[str, float]:
    """A probe's metrics and controls, under their names in metrics.json."""
    before = untrained.metrics if untrained else {}
    return (
        own.metrics | own.baselines | {f"{UNTRAINED.name}/{name}": x for name, x in before.items()}
    )


def meanings_of(
    name: str, probe: Probe[Any], own: Findings, untrained: Findings | None = None
) -> dict[str, Meaning]:
    """What each of those numbers is. Only those among `own.metrics` are the model's."""
    glossary = probe.glossary()
    found = {k: glossary.meaning(name, k, k not in own.metrics) for k in numbers(own, untrained)}
    leading = () if glossary.metrics else list(own.metrics)[:N_UNDECLARED]
    return found | {k: replace(found[k], headline=True) for k in leading}


def files_of(probes: Mapping[str, Probe[Any]]) -> list[str]:
    return [name for probe in probes.values() for name in probe.writes]


def check_probes(nodes: Mapping[str, Mapping[str, Any]], world: World, model: Model) -> None:
    for name, probe in build_probes(nodes).items():
        if world.kind not in probe.world_kinds:
            kinds = " or ".join(probe.world_kinds)
            cause = f"takes {kinds} worlds, and this is {world.kind_in_words()}"
        elif not isinstance(world, probe.world_class):
            cause = f"needs a {probe.world_class.__name__}, and {type(world).__name__} is none"
        elif not isinstance(model, probe.model_class):
            cause = f"needs a {probe.model_class.__name__}, and {type(model).__name__} is none"
        else:
            probe.check(world)
            continue
        raise UserError(f"the probe {name} {cause}. Choose others with probe=[...]")
