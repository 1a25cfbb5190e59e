"""What probes declare of their metrics and controls, and what each reported number means."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

DEFINITIONS = "definitions.json"  # the Meaning of each name in metrics.json
PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Control:
    """A comparison for a probe's metrics, such as a shuffle or an ideal agent.

    Attributes:
        name: The word before the slash in `Findings.baselines`.
        definition: What it is, in a line.
    """

    name: str
    definition: str


UNTRAINED = Control("untrained", "The same model with its initial weights, tested in the same way.")


@dataclass(frozen=True)
class Metric:
    """A number that a probe reports.

    Attributes:
        name: Its name in `metrics.json`. A word in braces, as in `{layer}/grid_fraction`, stands
            for any one name, and `{n}` stands for a whole number.
        unit: What it is measured in, such as "share of units" or "degrees".
        definition: What it is, in a line.
        controls: The probe's controls that give the same quantity, as `CONTROL/name`.
        headline: Whether to print it when a command ends, and to lead a comparison with it.
        has_p: Whether it has a p-value, as `name_p`.
    """

    name: str
    unit: str
    definition: str
    controls: tuple[str, ...] = ()
    headline: bool = False
    has_p: bool = False

    def matches(self, name: str) -> bool:
        """Whether `name` is this metric, for some layer, condition or the like."""
        parts = PLACEHOLDER.split(self.name)
        parts[::2] = map(re.escape, parts[::2])
        parts[1::2] = (r"\d+" if word == "n" else "[^/]+" for word in parts[1::2])
        return re.fullmatch("".join(parts), name) is not None

    def spellings(self, names: Mapping[str, Collection[str]]) -> Iterator[str]:
        """Its name with each word in braces filled in from `names`, or else left as it is."""
        words = PLACEHOLDER.findall(self.name)
        for chosen in itertools.product(*(names.get(word) or [f"{{{word}}}"] for word in words)):
            yield self.name.format(**dict(zip(words, chosen, strict=True)))


@dataclass(frozen=True)
class Meaning:
    """What one number of an evaluation is. The words are empty if its probe declares none."""

    probe: str
    metric: str  # its name, without that of a control
    unit: str = ""
    definition: str = ""
    headline: bool = False
    control: str | None = None  # None for the model's or the animal's own number
    control_definition: str = ""


Meanings = Mapping[str, Meaning]


class Glossary:
    """The declarations of one probe, with the p-values and the untrained control spelt out."""

    def __init__(
        self,
        metrics: Sequence[Metric],
        controls: Sequence[Control] = (),
        has_untrained: bool = False,
    ) -> None:
        words = "How often a shuffle scores at least as well."
        p_values = [Metric(f"{m.name}_p", "p-value", words) for m in metrics if m.has_p]
        self.metrics, self.has_untrained = [*metrics, *p_values], has_untrained
        self.controls = {control.name: control.definition for control in (UNTRAINED, *controls)}

    def controls_of(self, metric: Metric) -> tuple[str, ...]:
        return (UNTRAINED.name,) * self.has_untrained + metric.controls

    def meaning(self, probe: str, name: str, is_control: bool = False) -> Meaning:
        """Of a number that the probe gave as a metric, or as a control."""
        control, _, rest = name.partition("/")
        name = (rest or name) if is_control else name
        found = next((m for m in self.metrics if m.matches(name)), Metric(name, "", ""))
        about = probe, name, found.unit, found.definition
        if is_control:
            return Meaning(*about, False, control, self.controls.get(control, ""))
        return Meaning(*about, found.headline)

    def find(self, probe: str, name: str) -> Meaning | None:
        """From a name alone. It is None if the probe declares no such metric or control."""
        control, _, rest = name.partition("/")
        if any(control in self.controls_of(m) and m.matches(rest) for m in self.metrics):
            return self.meaning(probe, name, is_control=True)
        return self.meaning(probe, name) if any(m.matches(name) for m in self.metrics) else None

    def spellings(self, names: Mapping[str, Collection[str]]) -> set[str]:
        """Every metric and control that it can give."""
        return {
            prefix + name
            for metric in self.metrics
            for name in metric.spellings(names)
            for prefix in ("", *(f"{control}/" for control in self.controls_of(metric)))
        }


def headlines(meanings: Meanings, defined: Iterable[str]) -> list[str]:
    return [name for name in defined if name in meanings and meanings[name].headline]


def controls_by_metric(meanings: Meanings) -> dict[str, dict[str, str]]:
    """For each metric that has controls: the name of each control's number, by the control."""
    found: dict[str, dict[str, str]] = {}
    for name, meaning in meanings.items():
        if meaning.control:
            found.setdefault(meaning.metric, {})[meaning.control] = name
    return found
