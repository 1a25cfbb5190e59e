"""Does the model know where it is, and for how long?"""

from collections.abc import Iterator

import pandas as pd
from pydantic import PositiveInt

from analysis.plots.path_figures import Drawn, integration
from cogmaps.evaluation.arena_protocols import Trials, errors
from cogmaps.evaluation.probe import Findings, Panel, Probe
from cogmaps.evaluation.protocols import Recording
from cogmaps.modeling import ArenaModel

N_DRAWN = 6  # walks


class Integration(Probe):
    writes = ("error.csv",)
    world_kinds = ("arena",)
    model_class = ArenaModel

    def __init__(self, n_walks: PositiveInt = 500, beyond: PositiveInt = 5) -> None:
        self.protocol = Trials(n_walks, beyond)

    def measure(self, recording: Recording) -> Findings:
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
