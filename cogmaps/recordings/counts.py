"""What the counts of a recording mean: what was used, and what was left out."""

from collections.abc import Iterable
from dataclasses import replace

from cogmaps.evaluation.metrics import Glossary, Meaning, Metric

COUNTS = (
    Metric("bin_size", "length", "The width of a bin of the rate maps."),
    Metric("samples", "samples", "The position samples that were used."),
    Metric("seconds", "seconds", "The time that those samples cover."),
    Metric("lowest_speed", "length per second", "The lowest running speed among those samples."),
    Metric("spikes", "spikes", "The spikes that were used, over all units."),
    Metric("dropped/lost_samples", "samples", "Left out for having no time or no position."),
    Metric("dropped/repeated_samples", "samples", "Left out for repeating an earlier timestamp."),
    Metric(
        "dropped/frozen_samples",
        "samples",
        "Left out for staying at exactly one point, as when a tracker has lost the animal.",
    ),
    Metric(
        "dropped/glitch_samples",
        "samples",
        "Left out as a jump that no animal could make, or a placeholder for a lost frame.",
    ),
    Metric(
        "dropped/excursion_samples",
        "samples",
        "Left out for lying well away from the floor, as when the animal is carried in.",
    ),
    Metric("dropped/slow_samples", "samples", "Left out for being slower than the minimum speed."),
    Metric(
        "dropped/unrecorded_samples",
        "samples",
        "Left out because the activity has no frame at that time, or a missing value.",
    ),
    Metric(
        "dropped/unlikely_poses",
        "samples",
        "Left out because the pose tracker gave the position a low likelihood.",
    ),
    Metric(
        "dropped/unlikely_headings",
        "samples",
        "Headings left out because the pose tracker gave the second body part a low "
        "likelihood. The position is still used.",
    ),
    Metric(
        "dropped/placeholder_headings",
        "samples",
        "Headings left out as a tracker's placeholder or a lost second LED. The position is "
        "still used.",
    ),
    Metric(
        "dropped/repeated_spikes", "spikes", "Left out for repeating a spike time of the same unit."
    ),
    Metric(
        "dropped/untracked_spikes",
        "spikes",
        "Left out for falling at a dropped sample, in a gap, or outside the tracked time.",
    ),
    Metric("dropped/noise_clusters", "units", "Clusters left out for being labelled as noise."),
    Metric("dropped/empty_units", "units", "Traces left out for having no values."),
    Metric(
        "dropped/unmatched_units",
        "units",
        "Traces or maps left out because the other recording lacks them.",
    ),
    Metric(
        "dropped/other_columns",
        "columns",
        "Columns of the activity table that were not taken as units.",
    ),
    Metric("dropped/stray_rows", "rows", "Rows of a table that were skipped for not being data."),
)


def count_meanings(names: Iterable[str]) -> dict[str, Meaning]:
    """The counts of a second recording start with `b/`."""
    second = [
        replace(m, name=f"b/{m.name}", definition=f"In the second recording. {m.definition}")
        for m in COUNTS
    ]
    glossary = Glossary([*COUNTS, *second])
    return {name: glossary.meaning("recording", name) for name in names}
