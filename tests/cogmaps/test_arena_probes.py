"""The probes of arenas, on models whose answers are known."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shipped
import torch
from contract import Handmade
from stored import assert_same_run, resume

from cogmaps.cli import main
from cogmaps.evaluation.probes.cells import Cells
from cogmaps.evaluation.probes.integration import Integration
from cogmaps.evaluation.probes.lesions import Lesions
from cogmaps.evaluation.probes.population import Population
from cogmaps.evaluation.probes.real_path import RealPath
from cogmaps.modeling import ArenaModel, Output
from cogmaps.recordings import tracked
from cogmaps.store.loading import load_run
from envs.arenas.foraging import Motion
from envs.arenas.targets import squared_distances
from envs.arenas.world import OpenField

TYPES = ["grid", "grid", "square", "band", "border", "place", "head_direction", "none"]


class Designed(ArenaModel, Handmade):
    """Adds up `gain` of each move. Its units are `TYPES`, and it stands still without its band."""

    def __init__(self, gain=1.0):
        super().__init__()
        self.gain = gain

    def initial_state(self, batch_size):
        return {"at": torch.zeros(batch_size, 1, 2)}

    def forward(self, inputs, state, silence=None):
        start = torch.where(inputs.resets[:, None, None], inputs.cues[:, :1, :2], state["at"])
        moves = self.gain * inputs.moves * (not (silence and silence["g"][3]))
        at = start + moves.cumsum(dim=1)

        def waves(*degrees):
            angles = torch.tensor(degrees).deg2rad()
            return (12 * at @ torch.stack([angles.cos(), angles.sin()])).cos().sum(-1).relu()

        units = [waves(0.0, 60, 120), waves(20.0, 80, 140), waves(0.0, 90), waves(30.0)]
        units += [(-((at[..., 0] + 1.1) ** 2) / 0.02).exp(), (-(at**2).sum(-1) / 0.08).exp()]
        units += [inputs.headings.cos(), torch.zeros_like(inputs.headings)]
        return Output(at, {"g": torch.stack(units, dim=-1)}, {"at": at[:, -1:]})


def measured(probe, model, **settings):
    world = OpenField(**{"size": (2.2, 2.2), "trial_length": 20} | settings)
    recording = probe.protocol(model, world, np.random.default_rng(0), torch.device("cpu"))
    findings = probe.measure(recording)
    return findings, findings.metrics | findings.baselines


def the_rat(size=2.2, speed=1.024, held_out=0.25):
    return tracked.Rat("rectangle", (size, size), 0.02, speed, held_out, 20, 0.07)


def metrics(folder):
    return json.loads(Path(folder, "metrics.json").read_text())


def test_errors_are_those_of_a_model_that_goes_half_as_far():
    straight = Motion(speed=1, turning=0)
    settings = {"size": (50, 50), "periodic": True, "motion": straight, "trial_length": 60}
    findings, found = measured(Integration(2000), Designed(0.5), **settings)
    for prefix, distance in (("", 1.2), ("late_", 6.0)):
        assert found[f"standing_still/{prefix}position_error"] == pytest.approx(distance, rel=0.01)
        assert found[f"{prefix}relative_error"] == pytest.approx(0.5, abs=1e-3)
        assert found[f"best_readout/{prefix}position_error"] == 0
    assert findings.tables["error"]["step"].tolist() == list(range(1, 301))


def test_an_error_read_from_overflowed_activity_is_undefined():
    assert np.isnan(measured(Integration(5), Designed(np.inf))[1]["position_error"])


def test_designed_units_get_their_types_and_spacing():
    findings, found = measured(Cells(), Designed())
    assert findings.units["type"].tolist() == TYPES
    assert found["g/median_grid_spacing"] == pytest.approx(4 * np.pi / (12 * 3**0.5), rel=0.03)
    assert found["coverage"] == 1


def test_position_is_decoded_from_a_layer_that_holds_it():
    class Plain(Designed):
        def forward(self, inputs, state):
            output = super().forward(inputs, state)
            return Output(output.predictions, {"g": output.predictions}, output.state)

    found = measured(Population(), Plain())[1]
    assert 0 < found["g/decoding_error"] < 0.03 < 0.8 < found["shuffled/g/decoding_error"]


def test_an_arena_that_was_half_explored_says_so():
    shut = {"walls": [[(-0.1, -1.1), (-0.1, 1.1)]], "motion": Motion(start=(-0.6, 0))}
    findings, found = measured(Cells(), Designed(), trial_length=300, **shut)
    assert 0.4 < found["coverage"] < 0.5
    assert np.isnan(findings.maps["g"][:, :, 16:]).all()
    assert any("never visited" in panel.caption for panel in Cells().draw(findings, findings))


class Bumps(Designed):
    """Place cells that know nothing of heading. Their fields wrap round the box."""

    def forward(self, inputs, state):
        output = super().forward(inputs, state)
        centres = torch.cartesian_prod(*[torch.linspace(-1.1, 0.7, 4)] * 2)
        squared = squared_distances(output.predictions, centres, (2.2, 2.2))
        return Output(output.predictions, {"g": (-squared / 0.08).exp()}, output.state)


def test_place_cells_stay_so_across_a_periodic_arena_s_edges_and_on_paths_from_one_start():
    for motion in (Motion(), Motion(start=(0, 0), turning=0.5)):
        findings, found = measured(Cells(), Bumps(), periodic=True, motion=motion, trial_length=75)
        assert set(findings.units["type"]) == {"place"}
    assert (findings.units["head_direction_score"] > 0.2).sum() >= 8
    assert np.isnan(found["g/border_fraction"])


def test_a_large_round_arena_keeps_its_grids_and_is_covered_whole():
    found = measured(Cells(visits_per_node=10), Designed(), outline="circle", size=(5, 5))[1]
    assert found["g/median_grid_spacing"] == pytest.approx(4 * np.pi / (12 * 3**0.5), rel=0.03)
    assert found["coverage"] > 0.95


def test_what_training_saw_of_a_track_is_never_tested_on_wherever_the_model_goes():
    trained_in, again, box = the_rat(), the_rat(held_out=0.9), OpenField(size=(2.2, 2.2))
    n_steps = len(trained_in.whole.positions)
    for world in (again, box):
        world.receive(trained_in)
    assert len(again.for_testing().source.positions) == pytest.approx(n_steps / 4, abs=1)
    box.trial_length = 20
    replayed = RealPath().protocol(Designed(), box, np.random.default_rng(0), torch.device("cpu"))
    assert replayed.results["uncut_rat"].located.behaviour["positions"].shape[1] <= n_steps / 4
    again.receive(OpenField(size=(2.2, 2.2)))
    assert len(again.for_testing().source.positions) == n_steps
    with pytest.warns(UserWarning, match="75% of this floor lies outside"):
        again.receive(OpenField(size=(1.1, 1.1)))


def test_a_lesion_finds_the_units_that_integrate():
    found = measured(Lesions(n_random=70), Designed())[1]
    assert (found["g/grid_lesion_units"], found["g/band_lesion_units"]) == (2, 1)
    assert found["g/intact_error"] == found["g/grid_lesion_error"] < 1e-5
    assert found["g/band_lesion_error"] > 0.3
    chance = found["random/g/band_lesion_error"] / found["g/band_lesion_error"]
    assert chance == pytest.approx(1 / 7, abs=0.1)


def test_true_grids_survive_the_real_rat_cut_or_not_and_the_extra_may_be_missing(monkeypatch):
    found = measured(RealPath(), Designed())[1]
    assert found["rat/g/grid_fraction"] == found["uncut_rat/g/grid_fraction"] == 2 / 8
    assert found["uncut_rat/mean_position_error"] < 1e-4
    monkeypatch.setattr(tracked.importlib.util, "find_spec", lambda _: None)
    with pytest.warns(UserWarning, match="needs an extra"):
        assert measured(RealPath(), Designed())[1] == {}


def test_the_real_rat_s_gaps_give_no_speed_spike():
    saved = np.load(tracked.rat_file())
    time, speeds = saved["t"], np.linalg.norm(np.diff(saved["pos"], axis=0), axis=1)
    assert np.diff(time).max() == pytest.approx(0.36, abs=0.01)
    rat = the_rat(size=1, speed=None)
    replayed = np.linalg.norm(np.diff(rat.whole.positions, axis=0), axis=1) / rat.whole.scale
    assert replayed.max() <= 0.02 * (speeds / np.diff(time)).max() * 1.001 < speeds.max()


def test_hexagons_grow_only_with_non_negativity(patterns_run):
    found = metrics(patterns_run / "eval")
    assert found["g/grid_fraction"] >= 0.75 > 0.25 >= found["unconstrained/grid_fraction"]


@pytest.mark.slow
def test_a_model_is_evaluated_in_another_arena_with_its_own_place_cells(arena_run, refused):
    run = shutil.copytree(arena_run, "run")
    larger = ["probe=integration", "world.outline=circle", "world.size=[5,5]", "out=larger"]
    assert main(["evaluate", f"run={run}", *larger]) == 0
    floors = [metrics(out)["best_readout/position_error"] for out in (f"{run}/eval", "larger")]
    assert floors[0] < 0.02 < 0.5 < floors[1]
    assert "learned an arena world" in refused("evaluate", f"run={run}", "world=hex")


def test_training_never_sees_the_end_of_a_track_and_resumes_exactly(train_in_arena):
    shipped.write_files()
    settings = [*shipped.with_a_model("track"), "evaluate=false", "trainer.log_every=1"]
    whole = train_in_arena("whole", *settings)
    half = train_in_arena("half", *settings, "trainer.max_steps=3")
    Path("track.csv").unlink()
    resume(half, "trainer.max_steps=6")
    assert_same_run(whole, half)
    world = load_run(half).world
    parts = world.source.positions, world.for_testing().source.positions
    np.testing.assert_array_equal(np.concatenate(parts), world.whole.positions)
    assert len(parts[0]) == pytest.approx(3 * len(parts[1]), abs=3)


@pytest.mark.slow
def test_a_track_as_a_spreadsheet_saves_it_gives_the_clean_file_s_result(arena_run, refused):
    shipped.write_files()
    table = pd.read_csv("track.csv").rename(columns={"time": "Time (ms)", "x": "X", "y": "Y"})
    table["Time (ms)"] *= 1000
    table.to_csv("saved.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig")
    command = ["evaluate", f"run={arena_run}", "world=track", "probe=integration"]
    for name in ("track", "saved"):
        assert main([*command, f"world.path={name}.csv", f"out={name}"]) == 0
    assert metrics("saved") == pytest.approx(metrics("track"))
    command.append("world.path=track.csv")
    assert "track.csv: the track leaves its arena" in refused(*command, "world.fit=false")
    assert "world.file.time=NAME" in refused(*command, "world.file.time=t")


@pytest.mark.slow
def test_the_emergence_sweep_ends_in_grid_fraction_against_error(monkeypatch):
    figures = []
    monkeypatch.setattr("cogmaps.sweeps.summary.png", lambda x: figures.append(x) or b"")
    small = ["model.n_units=4", "trainer.max_steps=2", "seed=0", "probe.cells.visits_per_node=1"]
    small += ["model.targets=gaussian,coordinates", "model.activation=tanh", "hydra.sweep.dir=s"]
    assert main(["train", "-m", "sweep=grid_emergence", *small]) == 0
    points = np.concatenate([line.get_xydata() for line in figures[0].axes[0].lines])
    table = pd.read_csv("s/summary.csv")
    np.testing.assert_allclose(points, table[["position_error", "g/grid_fraction"]])
