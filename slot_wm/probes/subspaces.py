"""The geometry of slots: a plane for each rank of a sequence, and planes that turn after a cue."""

import itertools
from collections.abc import Iterator

import numpy as np

from analysis.plots import slot_figures
from analysis.population import slots, subspaces
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel
from cogmaps.evaluation.protocols import LayerRecording
from envs.tasks.prefrontal import Cue, Sequence
from slot_wm.probes.trials import TaskProbe, TrialCount, Trials

N_RANDOM = 100  # pairs of planes


class Ranks(TaskProbe[Sequence]):
    """Read just after the last item. Planes come from one half of the trials. The other half gives
    the split-half control and the decoding."""

    world_class = Sequence
    metrics = (
        Metric(
            "rank_angle",
            "degrees",
            "The smallest angle between the planes that hold the items at two different ranks of "
            "a sequence.",
            controls=("split_half", "random"),
            headline=True,
        ),
        Metric(
            "own_rank_decoding",
            "balanced accuracy",
            "How well a rank's plane tells the item at that rank, for the worst rank.",
        ),
        Metric(
            "other_rank_decoding",
            "balanced accuracy",
            "How well a rank's plane tells the item at another rank, for the best such pair.",
        ),
    )
    controls = (
        Control(
            "split_half",
            "The angle between one rank's planes in two halves of the trials, for the least "
            "reliable rank.",
        ),
        Control("random", "The mean angle between two random planes."),
    )

    def __init__(self, layer: str = "h", n_trials: TrialCount = 2_000) -> None:
        self.layer, self.protocol = layer, Trials(n_trials, (layer,))

    def measure(self, recording: LayerRecording[Sequence]) -> Findings:
        task, half = recording.world, len(recording.layers[self.layer]) // 2
        states = recording.layers[self.layer][:, task.size - 1].astype(float)
        items = recording.behaviour["observations"][:, : task.size]
        codes, again = (
            subspaces.rank_codes(states[part], items[part], task.spec.n_angles)
            for part in (slice(half), slice(half, None))
        )
        planes, others = ([subspaces.components(code, 2) for code in own] for own in (codes, again))
        angles, decoded = np.empty((2, task.size, task.size))
        for i, j in itertools.product(range(task.size), repeat=2):
            angles[i, j] = subspaces.first_angle(planes[i], others[i] if i == j else planes[j])
            decoded[i, j] = slots.decoded(states[half:, None] @ planes[i], items[half:, j, None])
        is_own, rng = np.eye(task.size, dtype=bool), np.random.default_rng(recording.seed)
        chance = [
            subspaces.first_angle(*x) for x in rng.normal(size=(N_RANDOM, 2, *planes[0].shape))
        ]
        points = np.stack([(codes - codes.mean(axis=1, keepdims=True)) @ plane for plane in planes])
        return Findings(
            {
                "rank_angle": angles[~is_own].min(),
                "own_rank_decoding": decoded[is_own].min(),
                "other_rank_decoding": decoded[~is_own].max(),
            },
            {
                "split_half/rank_angle": angles[is_own].max(),
                "random/rank_angle": float(np.mean(chance)),
            },
            details={"figure": (points, angles, decoded)},
        )

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        yield Panel(
            "ranks",
            "A plane for each rank",
            "Above: what each item adds to the state at each rank, seen in each rank's plane. "
            "Below: the smallest angle between planes, with one rank across two halves of the "
            f"trials on the diagonal; random planes are {own.baselines['random/rank_angle']:.0f}° "
            "apart. Beside it: how well each plane alone tells the item at each rank.",
            slot_figures.ranks(*own.details["figure"]),
            shows=(*own.metrics, *own.baselines),
        )


class Planes(TaskProbe[Cue]):
    """Before the cue: h after the second colour. After it: the prior p at the last step."""

    world_class = Cue
    metrics = (
        Metric(
            "alignment_before_cue",
            "cosine",
            "How parallel the planes of the two remembered colours are before the cue: 0 is "
            "orthogonal, and 1 is parallel.",
            headline=True,
        ),
        Metric(
            "cross_decoding_before_cue",
            "share correct",
            "Before the cue, how often the mean states of one cue's trials tell the cued colour "
            "in the other cue's trials.",
        ),
        Metric(
            "alignment_after_cue",
            "cosine",
            "How parallel the planes of the cued colour are after the cue, for the two cues.",
            headline=True,
        ),
        Metric(
            "cross_decoding_after_cue",
            "share correct",
            "After the cue, how often the mean states of one cue's trials tell the cued colour in "
            "the other cue's trials.",
        ),
    )

    def __init__(self, n_trials: TrialCount = 2_000) -> None:
        self.protocol = Trials(n_trials, ("h", "p"))

    def measure(self, recording: LayerRecording[Cue]) -> Findings:
        known, n = recording.behaviour, recording.world.spec.n_angles
        cues, colours = known["observations"][:, 2] - n, known["targets"][:, 3]
        groups, findings = cues * n + colours, Findings({})
        for when, layer, step in (("before", "h", 1), ("after", "p", 3)):
            states, alignment, across = recording.layers[layer][:, step], np.nan, np.nan
            if len(set(groups)) == 2 * n:
                means = np.array(
                    [states[groups == k].mean(axis=0, dtype=float) for k in range(2 * n)]
                )
                alignment, points = subspaces.plane_alignment(means.reshape(2, n, -1))
                across = subspaces.cross_decoding(states, colours, cues)
            if np.isfinite(alignment):
                findings.details[f"{when} the cue\n|cos| {alignment:.2f}, across {across:.2f}"] = (
                    points
                )
            findings.metrics[f"alignment_{when}_cue"] = alignment
            findings.metrics[f"cross_decoding_{when}_cue"] = across
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        assert untrained is not None
        if own.details:
            yield Panel(
                "planes",
                "The planes turn after the cue",
                "The mean state for each cued colour and each cue, in their first three "
                "components. |cos| is that between the two rings' planes, and across is how well "
                "one ring tells the colour in the other's trials.",
                slot_figures.planes(
                    own.details | {f"untrained, {k}": x for k, x in untrained.details.items()}
                ),
                shows=tuple(own.metrics),
            )
