"""A recording in words, for the report: what was used, what was left out, and what was assumed."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from analysis.session import Session
from cogmaps.recordings.settings import FILES, RecordingSettings

SMALL_SHARE = 0.05
SIGNALS = {"spikes": "spike counts", "calcium": "calcium traces", "rates": "a network's rates"}


def describe(
    settings: RecordingSettings, sessions: Sequence[Session], counts: Mapping[str, float]
) -> tuple[dict[str, str], list[str]]:
    """Facts by heading, and the notes that go to the terminal and the top of the report."""
    facts, notes = {}, []
    for prefix, own, session in zip(("", "b/"), settings.each_recording(), sessions, strict=False):
        which = " (b)" if prefix else ""
        mine = {
            k.removeprefix(prefix): x
            for k, x in counts.items()
            if k.startswith("b/") == bool(prefix)
        }
        dropped = {
            k.partition("/")[2]: x for k, x in mine.items() if k.startswith("dropped/") and x
        }
        files = (getattr(own, key) for key in FILES)
        facts[f"Files{which}"] = ", ".join(Path(file).name for file in files if file)
        facts[f"Used{which}"] = _used(session, mine)
        facts[f"Dropped{which}"] = _listed(dropped) or "nothing"
        where = " of the second recording" if prefix else ""
        notes += _losses(session, mine, dropped, where)
        if not session.space.planar and settings.y and settings.layout is None:
            notes.append(
                f"The arena{where} looks like a track or a maze, so grid, square, band and border "
                "cells are not looked for. If it is an open floor, set recording.layout=open."
            )
    first = sessions[0]
    smoothing = first.space.smoothing
    facts["Maps"] = f"bins {first.space.bin_size:.3g} wide, " + (
        "smoothed as each unit's row says"
        if smoothing is None
        else f"smoothed by {smoothing:g} bins"
    )
    if settings.activity and settings.signal is None:
        notes.append(
            f"The activity looks like {SIGNALS[first.signal]}, and was scored as such. If it is "
            "not, set recording.signal to spikes, calcium or rates."
        )
    return facts, notes


def _listed(dropped: Mapping[str, float]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in dropped.items())


def _used(session: Session, counts: Mapping[str, float]) -> str:
    if session.signal == "maps":
        return f"{session.n_units:,} maps, with equal time assumed in every visited bin"
    what = f"{counts['spikes']:,} spikes" if "spikes" in counts else SIGNALS[session.signal]
    return (
        f"{session.n_units:,} units, {what}, {counts['samples']:,} positions over "
        f"{counts['seconds']:.0f} s, at speeds from {counts['lowest_speed']:.2g} up"
    )


def _losses(
    session: Session, counts: Mapping[str, float], dropped: Mapping[str, float], where: str
) -> list[str]:
    """A sentence for each kind of thing of which more than a small share was left out."""

    def left_out(*endings: str) -> dict[str, float]:
        return {reason: count for reason, count in dropped.items() if reason.endswith(endings)}

    samples, spikes, units = left_out("_samples", "_poses"), left_out("_spikes"), left_out("_units")
    n_samples = counts.get("samples", 0) + sum(samples.values())
    kinds = {
        "position samples": (samples, n_samples),
        "spikes": (spikes, counts.get("spikes", 0) + sum(spikes.values())),
        "units": (units, session.n_units + sum(units.values())),
        "head directions": (left_out("_headings"), n_samples),
    }
    return [
        f"{share:.0%} of the {name}{where} were dropped: {_listed(lost)}."
        for name, (lost, total) in kinds.items()
        if lost and (share := sum(lost.values()) / total) > SMALL_SHARE
    ]
