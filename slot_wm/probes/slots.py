"""Does a network hold a problem in slots, or does it keep track of where it is?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from scipy.stats import ortho_group

from analysis.plots import slot_figures
from analysis.population import slots
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel
from cogmaps.evaluation.protocols import LayerRecording
from cogmaps.modeling import WalkModel
from envs.tasks.cyclic import Navigation
from envs.tasks.task import UNKNOWN, Task
from slot_wm.probes.trials import TaskProbe, TrialCount, Trials, settled


class Slots(TaskProbe[Task]):
    writes = ("decoding.csv",)
    metrics = (
        Metric(
            "slot_decoding",
            "balanced accuracy",
            "How well a linear decoder tells the symbol in each memory slot, as a mean over all "
            "slots but the one in view.",
            controls=("shuffled",),
            headline=True,
        ),
        Metric(
            "position_decoding",
            "balanced accuracy",
            "How well a linear decoder tells the position in the task, counted from the start.",
            controls=("shuffled",),
            headline=True,
        ),
        Metric(
            "past_decoding",
            "balanced accuracy",
            "How well a linear decoder tells the symbol seen some steps ago, as a mean over lags.",
            controls=("shuffled",),
        ),
        Metric(
            "position_excess", "balanced accuracy", "Position decoding less its shuffled control."
        ),
    )
    controls = (Control("shuffled", "The same decoder with the labels dealt out at random."),)

    def __init__(self, layer: str = "h", n_trials: TrialCount = 300) -> None:
        self.layer, self.protocol = layer, Trials(n_trials, (layer,))

    def measure(self, recording: LayerRecording[Task]) -> Findings:
        known = recording.behaviour
        counts = slots.kept_apart(known["slots"], settled(recording))
        n_slots, time = known["slots"].shape[2], np.arange(counts.shape[1])
        labels = {("slot", k): known["slots"][..., k] for k in range(n_slots)}
        labels["position", 0] = known["positions"]
        for k in range(1, n_slots):
            labels["past", k] = np.where(time >= k, np.roll(known["observations"], k, 1), UNKNOWN)
        rng, activity, rows = (
            np.random.default_rng(recording.seed),
            recording.layers[self.layer],
            [],
        )
        for (what, k), own in labels.items():
            own = np.where(counts, own, UNKNOWN)
            rows.append({"what": what, "k": k, "accuracy": slots.decoded(activity, own)})
            if what == "position" or k == 1:  # chance is the same at every k
                rows[-1]["shuffled"] = slots.decoded(activity, slots.shuffled(own, rng))
        table = pd.DataFrame(rows)
        # Slot 0 is the symbol in view, which any network holds.
        means = (
            table.query("what != 'slot' or k > 0").groupby("what")[["accuracy", "shuffled"]].mean()
        )
        findings = Findings({}, tables={"decoding": table})
        for what in means.index:
            findings.metrics[f"{what}_decoding"] = means["accuracy"][what]
            findings.baselines[f"shuffled/{what}_decoding"] = means["shuffled"][what]
        findings.metrics["position_excess"] = (
            means["accuracy"]["position"] - means["shuffled"]["position"]
        )
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        assert untrained is not None
        table = own.tables["decoding"].rename(columns={"accuracy": "trained"}).set_index("k")
        table.insert(2, "untrained", untrained.tables["decoding"]["accuracy"].to_numpy())
        table["shuffled"] = table.groupby("what")["shuffled"].transform("max")
        parts = {str(what): rows.drop(columns="what") for what, rows in table.groupby("what")}
        panels = {"slot": parts["slot"], "position": parts["position"].rename(index={0: ""})}
        yield Panel(
            "slots",
            f"Slots and position in {self.layer}",
            "Linear decoders, once every slot is filled. Slot 0 is the symbol in view, and is left "
            "out of slot_decoding. Position is counted from the start. The past equals the slots "
            "only where there is no choice of move.",
            slot_figures.decoding(panels | {"symbol this many steps ago": parts["past"]}),
            shows=tuple(own.metrics),
        )


class Algebra(TaskProbe[Navigation]):
    """Problems A and B share the symbol at one place. D and C are A and B with one other symbol
    there. Each is walked on its own, and read at its last visit to one place."""

    world_class = Navigation
    metrics = (
        Metric(
            "slot_algebra",
            "index, 0 to 1",
            "The error of predicting a state by adding the change that one symbol made in another "
            "problem: 0 is exact, and 0.5 is no better than adding nothing.",
            headline=True,
        ),
        Metric(
            "slot_algebra_quadruples",
            "quadruples",
            "The sets of four problems over which slot_algebra is averaged.",
        ),
    )

    def __init__(self, layer: str = "h", n_quadruples: TrialCount = 200) -> None:
        self.layer, self.n_quadruples, self.protocol = layer, n_quadruples, self._quadruples

    def _quadruples(
        self, model: WalkModel, task: Navigation, rng: np.random.Generator, device: torch.device
    ) -> LayerRecording[Navigation]:
        n, n_symbols, rows = self.n_quadruples, task.spec.n_symbols, np.arange(self.n_quadruples)
        a, b = rng.integers(n_symbols, size=(2, n, task.n_places))
        changed, read_at = rng.integers(task.n_places, size=(2, n))
        b[rows, changed] = a[rows, changed]
        c, d = b.copy(), a.copy()
        # Never the same symbol again, as in the original it is one time in ten.
        c[rows, changed] = d[rows, changed] = (
            a[rows, changed] + rng.integers(1, n_symbols, n)
        ) % n_symbols
        # Twice the usual length, or few walks on a large loop would see all of it.
        trials = task.walk(np.concatenate([a, b, c, d]), 2 * task.trial_length, rng)
        recording = Trials(4 * n, (self.layer,)).record(model, task, trials, device)
        recording.behaviour["read_at"] = np.tile(read_at, 4)[:, None]
        return recording

    def measure(self, recording: LayerRecording[Navigation]) -> Findings:
        known, activity = recording.behaviour, recording.layers[self.layer]
        is_there = settled(recording) & (known["positions"] == known["read_at"])
        last = (is_there * np.arange(is_there.shape[1])).argmax(axis=1)
        states = activity[np.arange(len(last)), last].reshape(4, self.n_quadruples, -1)
        ratios = slots.algebra_ratios(*states[:, is_there.any(axis=1).reshape(4, -1).all(axis=0)])
        found = {"slot_algebra": pd.Series(ratios).mean(), "slot_algebra_quadruples": len(ratios)}
        return Findings(found, details={"ratios": ratios})

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        assert untrained is not None
        ratios = {"trained": own.details["ratios"], "untrained": untrained.details["ratios"]}
        yield Panel(
            "algebra",
            "Slot algebra",
            "Changing the symbol at one place should move the state by one vector, whatever is at "
            "the others. 0: that predicts the new state exactly. 0.5: no better than no change.",
            slot_figures.histograms(ratios, "error of the prediction, as a share", "quadruples"),
            shows=("slot_algebra",),
        )


class Demixing(TaskProbe[Task]):
    metrics = (
        Metric(
            "demixing",
            "index, 0 to 1",
            "It is 1 if each unit carries information about one slot alone, and 0 if each carries "
            "as much about all.",
            controls=("rotated",),
            headline=True,
        ),
        Metric("demixing_excess", "index", "Demixing less that of the rotated activity."),
    )
    controls = (
        Control(
            "rotated",
            "The same activity after a random rotation, which keeps the slots and mixes the units.",
        ),
    )

    def __init__(self, layer: str = "h", n_trials: TrialCount = 1_000) -> None:
        self.layer, self.protocol = layer, Trials(n_trials, (layer,))

    def measure(self, recording: LayerRecording[Task]) -> Findings:
        counts = settled(recording)
        activity = recording.layers[self.layer][counts]
        contents = recording.behaviour["slots"][counts][:, 1:]  # as in the paper, without slot 0
        if not len(activity):
            return Findings({"demixing": np.nan, "demixing_excess": np.nan})
        turn = ortho_group.rvs(
            max(activity.shape[1], 2), random_state=np.random.default_rng(recording.seed)
        )
        own, turned = (
            slots.slot_information(x, contents)
            for x in (activity, activity @ turn[: activity.shape[1]])
        )
        # Units that all tell of the same slot score high too, but so does their rotation.
        score, control = slots.demixing(own), slots.demixing(turned)
        return Findings(
            {"demixing": score, "demixing_excess": score - control},
            {"rotated/demixing": control},
            details={"trained": own, "rotated": turned},
        )

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        if own.details:
            yield Panel(
                "demixing",
                "Do single units belong to single slots?",
                "What each unit tells of each slot but the first, beside the same activity after a "
                "random rotation, which keeps the slots and mixes the units.",
                slot_figures.sorted_units(own.details, "slot - 1", "share of its entropy"),
                shows=tuple(own.metrics),
            )
