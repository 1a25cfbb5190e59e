"""Evaluating an animal's recording with the probes that serve the models."""

from pathlib import Path

from cogmaps.errors import UserError
from cogmaps.evaluation.outputs import Evaluation, write_outputs
from cogmaps.evaluation.probe import Panel, SessionProbe, build_probes, files_of, skipped_probes
from cogmaps.files import named_files
from cogmaps.recordings.account import describe
from cogmaps.recordings.sessions import LAYER, load_recording
from cogmaps.recordings.settings import RecordingConfig
from cogmaps.reporting.report import Preface
from cogmaps.store.ownership import EVALUATION, OutputFolder
from cogmaps.store.provenance import provenance
from cogmaps.store.run_folder import dump_config


def evaluate_recording(config: RecordingConfig, out: Path) -> Evaluation:
    probes = build_probes(config.probe)
    for name, probe in probes.items():
        if not isinstance(probe, SessionProbe):
            raise UserError(f"the probe {name} needs a model. Leave it out for a recording")
    settings = config.recording
    inputs = named_files(settings.model_dump().values())
    OutputFolder(out, EVALUATION).check(["recording.yaml", *files_of(probes)], inputs)
    recording, counts = load_recording(settings)
    recording.seed = config.seed

    values, found = dict(counts), {}
    panels: list[Panel] = []
    for name, probe in probes.items():
        own = found[name] = probe.measure(recording)
        values |= own.metrics | own.baselines
        panels += probe.draw(own, None)

    facts, notes = describe(settings, [layers[LAYER] for layers in recording.sessions], counts)
    text, title = dump_config(config), Path(settings.positions or settings.maps or "").name
    preface = Preface(title, facts, provenance(), text, "recorded", notes + skipped_probes(found))
    return write_outputs(
        out, values, [*found.values()], panels, preface, {}, {"recording.yaml": text}
    )
