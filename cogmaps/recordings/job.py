"""Evaluating an animal's recording with the probes that serve the models."""

from pathlib import Path

from cogmaps.errors import UserError
from cogmaps.evaluation.outputs import Evaluation, write_outputs
from cogmaps.evaluation.probe import Panel, SessionProbe, build_probes
from cogmaps.evaluation.report import Preface
from cogmaps.files import named_files
from cogmaps.ownership import EVALUATION, OutputFolder
from cogmaps.provenance import provenance
from cogmaps.recordings.sessions import LAYER, load_recording
from cogmaps.recordings.settings import RecordingConfig
from cogmaps.run_folder import dump_config


def evaluate_recording(config: RecordingConfig, out: Path) -> Evaluation:
    probes = build_probes(config.probe)
    for name, probe in probes.items():
        if not isinstance(probe, SessionProbe):
            raise UserError(f"the probe {name} needs a model. Leave it out for a recording")
    settings = config.recording
    files = [(settings.positions, settings.spikes), (settings.positions_b, settings.spikes_b)]
    inputs = named_files(settings.model_dump().values())
    OutputFolder(out, EVALUATION).check(["recording.yaml"], inputs)
    recording, counts = load_recording(settings)
    recording.seed = config.seed

    values, found = dict(counts), []
    panels: list[Panel] = []
    for probe in probes.values():
        found.append(probe.measure(recording))
        values |= found[-1].metrics | found[-1].baselines
        panels += probe.draw(found[-1], None)

    facts = {}
    for prefix, pair in zip(("", "b/")[: len(recording.sessions)], files, strict=False):
        which = " (b)" if prefix else ""
        dropped = [
            f"{count:,} {name.rpartition('/')[2].replace('_', ' ')}"
            for name, count in counts.items()
            if name.startswith(f"{prefix}dropped/") and count
        ]
        facts[f"Files{which}"] = ", ".join(Path(file).name for file in pair if file)
        spikes, samples, seconds = (counts[prefix + k] for k in ("spikes", "samples", "seconds"))
        facts[f"Used{which}"] = (
            f"{recording.sessions[0][LAYER].n_units:,} units, {spikes:,} spikes, "
            f"{samples:,} positions over {seconds:.0f} s"
        )
        facts[f"Dropped{which}"] = ", ".join(dropped) or "nothing"
    facts["Maps"] = (
        f"bins {counts['bin_size']:.3g} wide in the positions' unit, smoothed by "
        f"{settings.smoothing:g} bins; speeds under {settings.min_speed:g} left out"
    )
    text = dump_config(config)
    preface = Preface(Path(settings.positions or "").name, facts, provenance(), text, "recorded")
    return write_outputs(out, values, found, panels, preface, {}, {"recording.yaml": text})
