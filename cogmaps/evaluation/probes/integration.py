"""Does the model know where it is, and for how long?"""

from collections.abc import Iterator

import pandas as pd
from pydantic import PositiveInt

from analysis.plots.path_figures import Drawn, integration
from cogmaps.evaluation.arena_protocols import ArenaRecording, Trials, errors
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.modeling import ArenaModel

N_DRAWN = 6  # walks


class Integration(Probe[ArenaRecording]):
    writes = ("error.csv",)
    world_kinds = ("arena",)
    model_class = ArenaModel
    metrics = (
        Metric(
            "position_error",
            "length",
            "The mean distance between the decoded and the true position, one trial length after "
            "a single cue at the start.",
            controls=("standing_still", "best_readout"),
            headline=True,
        ),
        Metric(
            "relative_error",
            "ratio",
            "The position error over that of standing still. Below 1, the model follows its "
            "movement.",
        ),
        Metric(
            "late_position_error",
            "length",
            "The position error at late_step, the end of a longer walk.",
            controls=("standing_still", "best_readout"),
        ),
        Metric(
            "late_relative_error", "ratio", "The late position error over that of standing still."
        ),
        Metric(
            "late_step", "steps", "The length of the walks at whose end the late errors are taken."
        ),
    )
    controls = (
        Control("standing_still", "A guess that stays at the starting position."),
        Control(
            "best_readout",
            "The position decoded from a perfect output, which shows the error of the decoding "
            "itself.",
        ),
    )

    def __init__(self, n_walks: PositiveInt = 500, beyond: PositiveInt = 5) -> None:
        self.protocol = Trials(n_walks, beyond)

    def measure(self, recording: ArenaRecording) -> Findings:
        known, length = recording.behaviour, recording.world.trial_length
        table = pd.DataFrame(
            {
                "model": errors(recording),
                "standing_still": errors(recording, known["starts"]),
                "best_readout": errors(recording, known["best_predictions"]),
            }
        )
        table.index += 1
        findings = Findings(
            {"late_step": len(table)}, tables={"error": table.reset_index(names="step")}
        )
        for prefix, step in (("", length), ("late_", len(table))):
            row, name = table.iloc[step - 1], f"{prefix}position_error"
            findings.metrics[name] = row["model"]
            findings.metrics[f"{prefix}relative_error"] = row["model"] / row["standing_still"]
            for control in ("standing_still", "best_readout"):
                findings.baselines[f"{control}/{name}"] = row[control]
        arena = recording.world.arena
        true, read = (arena.wrap(known[k][:N_DRAWN, :length]) for k in ("positions", "predictions"))
        findings.details["paths"] = Drawn(true, read, arena.segments, arena.low, arena.high)
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        assert untrained is not None
        table = own.tables["error"].assign(untrained=untrained.tables["error"]["model"])
        table = table.rename(columns={"model": "trained"}).set_index("step")
        yield Panel(
            "integration",
            "Path integration",
            "Left: mean distance from the position that is read out to the true one, after a "
            "single cue at the start. The dotted line is the trial length, at which position_error "
            "is taken. Standing still stays at the start; the best readout is a perfect output. "
            "Right: the first few trials, in black, and the positions read out.",
            integration(table, own.details["paths"]),
            shows=tuple(own.metrics),
        )
