"""The metrics reference: what every shipped probe declares, as a Markdown page.

python -m cogmaps.reporting.reference docs/reference/metrics.md
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from cogmaps.config import catalogue
from cogmaps.evaluation.metrics import UNTRAINED, Glossary
from cogmaps.evaluation.probe import shipped_probe
from cogmaps.recordings.counts import COUNTS

INTRODUCTION = f"""\
# Metrics

<!-- Made by `python -m cogmaps.reporting.reference docs/reference/metrics.md`. Do not edit it. -->

A probe is one experiment with its analysis. This page lists the numbers that each probe writes to
`metrics.json`, under the probe's name in `probe=[...]`. The same definitions are in each report,
and in the `definitions.json` beside it.

- A word in braces stands for a name. For example, `{{layer}}/grid_fraction` is `g/grid_fraction`
  for a model's layer `g`, and `neurons/grid_fraction` for an animal. `{{n}}` is a whole number.
- A **headline** metric, in bold, is printed when a command ends, and leads a comparison.
- A **control** is the same quantity where the effect should be absent, or for an ideal agent. Its
  name comes first, as in `untrained/g/grid_fraction`. Many probes have the control `untrained`:
  {UNTRAINED.definition.lower()} An animal has no such control.
- A **length** is in the unit of the positions: that of the arena or the graph, or of an animal's
  tracking file.
- A metric that is undefined, such as a grid score on a line, is `null`.
"""
COUNTS_INTRODUCTION = """\
## A recording's counts

These tell what was used of an animal's files, and what was left out. Those of a second recording
start with `b/`.
"""


def shipped_glossaries() -> Iterator[tuple[str, catalogue.Entry, Glossary]]:
    """Each probe once, with the first of the configs that name it."""
    seen = set()
    for name, entry in catalogue.options("probe").items():
        target = entry.content.get(name, {}).get("_target_")
        if target not in seen and (probe := shipped_probe(target)):
            seen.add(target)
            yield name, entry, probe.glossary()


def metrics_reference() -> str:
    """The page, by family and probe. The probes that serve every family come first."""
    sections: dict[str | None, list[str]] = {"shared": ["## Probes for any family\n"]}
    for name, entry, glossary in shipped_glossaries():
        section = sections.setdefault(entry.family, [f"## Probes of `{entry.family}`\n"])
        section += [f"### `{name}`\n", f"{entry.summary}\n", *_table(glossary)]
    lines = [line for section in sections.values() for line in section]
    return "\n".join([INTRODUCTION, *lines, COUNTS_INTRODUCTION, *_table(Glossary(COUNTS))])


def _table(glossary: Glossary) -> Iterator[str]:
    yield "| Metric | Unit | Definition | Controls |\n| --- | --- | --- | --- |"
    for metric in glossary.metrics:
        name = f"**`{metric.name}`**" if metric.headline else f"`{metric.name}`"
        controls = ", ".join(f"`{control}`" for control in glossary.controls_of(metric))
        yield f"| {name} | {metric.unit} | {metric.definition} | {controls} |"
    yield ""
    if used := dict.fromkeys(c for metric in glossary.metrics for c in metric.controls):
        yield from (f"- `{control}`: {glossary.controls[control]}" for control in used)
        yield ""


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(metrics_reference(), encoding="utf-8")
