"""Representational similarity between trained models, all driven along one walk."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis import population
from analysis.spatial.rate_maps import Floats
from cogmaps.errors import UserError
from cogmaps.evaluation.arena_protocols import SESSION
from cogmaps.modeling import WalkModel
from cogmaps.reporting.comparing.groups import Group
from cogmaps.reporting.comparing.runs import Stored
from cogmaps.runtime import CPU, Stream, cpu_threads, generator, torch_stream
from cogmaps.store.loading import load_run

MAX_GROUPS, MAX_SEEDS = 8, 3


def similarities(groups: Sequence[Group], trust: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """Mean Spearman's r between each pair of (group, layer), and notes on who is left out.

    Runs of one seed start from the same weights, which would flatter a pair of groups beside the
    diagonal. So only runs of different seeds are paired, unless there are none.
    """
    codes: dict[str, list[tuple[int, Floats]]] = {}
    notes, n_taken = [], 0
    for group in groups:
        try:
            if "world" in group.unlike:
                raise UserError("its places are those of another world")
            if group.basis()["learns"]["learns"] == "one_world":
                raise UserError("it learned one world of its own")
            if n_taken == MAX_GROUPS:
                raise UserError(f"only {MAX_GROUPS} groups are compared")
            runs = group.runs[:MAX_SEEDS]
            for run, layers in zip(
                runs, [_dissimilarities(run, trust) for run in runs], strict=True
            ):
                for layer, matrix in layers.items():
                    codes.setdefault(f"{layer} of {group.label}", []).append(
                        (run.settings["seed"], matrix)
                    )
            n_taken += 1
        except UserError as reason:
            notes.append(f"Group {group.name} is left out: {reason}.")
    table = pd.DataFrame(np.nan, list(codes), list(codes))
    for a, b in itertools.combinations_with_replacement(codes, 2):
        pairs = [(x, y) for x, y in itertools.product(codes[a], codes[b]) if x is not y]
        found = [
            population.representational_similarity(x[1], y[1], n_shuffles=0).value
            for x, y in [(x, y) for x, y in pairs if x[0] != y[0]] or pairs
        ]
        table.loc[a, b] = table.loc[b, a] = np.mean(found) if found else np.nan
    return table, notes


def _dissimilarities(stored: Stored, trust: Sequence[str]) -> dict[str, Floats]:
    run = load_run(stored.folder.path, trust)
    if run.world.kind not in ("graph", "arena") or not isinstance(run.model, WalkModel):
        raise UserError(f"{run.world.kind_in_words()} has no places")
    with cpu_threads(1), torch_stream(0, Stream.EVALUATION):
        recording = SESSION(run.model, run.world, generator(0, Stream.EVALUATION), CPU)
    matrices = {}
    for layer, session in recording.sessions[0].items():
        patterns = session.rates()[:, session.occupancy > 0].T
        some = population.sample_places(len(patterns))
        matrices[layer] = population.dissimilarities(patterns[some])
    return matrices
