"""The floor and anchoring probes on agents whose answers are known, and runs that see vectors."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from contract import Handmade

from cogmaps.cli import main
from cogmaps.evaluation.arena_protocols import SESSION
from cogmaps.evaluation.probes.cells import spacing_ratio
from cogmaps.modeling import CORRECTION, Output
from cogmaps.runtime import CPU
from cogmaps.store.loading import load_run
from envs.arenas.foraging import Motion
from envs.arenas.world import OpenField
from envs.lattices import Square
from tem.probes.anchoring import Anchoring
from tem.probes.floor import FloorAccuracy


class Echo(Handmade):
    """Its layer is the symbol, or noise once the senses are cut. It predicts the last symbol."""

    is_corrected = True

    def initial_state(self, batch_size):
        return {"last": torch.zeros(batch_size, 1, dtype=torch.long)}

    def forward(self, inputs, state, silence=None):
        seen = torch.cat([state["last"], inputs.observations], dim=1)
        hot = torch.nn.functional.one_hot(seen, 45).float()
        noise = torch.rand(hot.shape, generator=torch.Generator().manual_seed(int(seen.sum())))
        g = noise if CORRECTION in (silence or {}) else hot
        return Output(hot[:, :-1], {"g": g[:, 1:]}, {"last": seen[:, -1:]})


class Surveyor(Echo):
    """It adds up its moves exactly, and recalls what it saw nearest by, a tile or more ago."""

    def forward(self, inputs, state, silence=None):
        places = inputs.moves.double().cumsum(dim=1)
        walked = inputs.moves.norm(dim=-1).cumsum(dim=1)
        gaps = torch.cdist(places, places) + 9 * (walked[:, :, None] - walked[:, None] < 0.05)
        guesses = inputs.observations.gather(1, gaps.argmin(dim=-1))
        return Output(torch.nn.functional.one_hot(guesses, 45).float(), {}, state)


def measured(probe, model, world):
    findings = probe.measure(probe.protocol(model, world, np.random.default_rng(0), CPU))
    return findings.metrics | findings.baselines


def test_a_code_of_the_senses_returns_only_in_the_same_world():
    found = measured(Anchoring(visits_per_node=30), Echo(), Square([6]))
    assert found["g/return_correlation"] == pytest.approx(1)
    for control in ("new_world", "same_start", "uncorrected"):
        assert abs(found[f"{control}/g/return_correlation"]) < 0.1


def test_a_pure_path_integrator_keeps_its_map_only_if_it_is_not_moved(refused):
    class Odometer(Echo):
        def forward(self, inputs, state, silence=None):
            turns = state["last"] + torch.tensor([1, 5, -1, -5])[inputs.actions].cumsum(dim=1)
            g = torch.nn.functional.one_hot(turns % 25, 25).float()
            return Output(g, {"g": g}, {"last": turns[:, -1:]})

    found = measured(Anchoring(n_walks=20, visits_per_node=30), Odometer(), Square([5]))
    assert found["same_start/g/return_correlation"] == pytest.approx(1)
    assert found["g/return_correlation"] < 0.2
    assert "across worlds" in refused("train", "model=pred_ae", "world=hex", "probe=[anchoring]")


@pytest.mark.parametrize("dt", [0.1, 0.02])
def test_on_the_floor_an_exact_integrator_is_ideal_and_an_echo_scores_nothing(dt):
    world = OpenField(size=(1, 1), motion=Motion(dt=dt, speed=0.5, turning=4)).with_floor()
    exact, echo = (measured(FloorAccuracy(25, 250), model, world) for model in (Surveyor(), Echo()))
    assert exact["return_events"] > 100
    assert exact["return_accuracy"] == pytest.approx(exact["ideal_agent/return_accuracy"], abs=0.01)
    assert (exact["return_accuracy"] > 0.5, echo["return_accuracy"]) == (True, 0)


def test_the_spacing_ratio_ignores_stray_cells_and_needs_a_module():
    modules = pd.array([0] * 10 + [1] * 12 + [2] * 3 + [None] * 20, "Int64")
    table = pd.DataFrame(
        {"module": modules, "grid_spacing": np.repeat([4, 6, 9, 1], [10, 12, 3, 20])}
    )
    assert spacing_ratio(table) == 1.5
    assert np.isnan(spacing_ratio(table[22:]))


def metrics(folder):
    return json.loads(Path(folder, "metrics.json").read_text())


def test_a_run_keeps_its_vectors_and_takes_others(train, refused):
    rng = np.random.default_rng(0)
    np.save("my vectors, 1.npy", rng.normal(size=(9, 5)))
    np.savetxt("other.csv", rng.normal(size=(30, 2)), delimiter=",")
    train("run", "world.vectors=my vectors, 1.npy", "probe=[accuracy]", without=("probe.cells",))
    assert "cannot see vectors" in refused("train", "model=lstm", "world.vectors=other.csv")
    Path("my vectors, 1.npy").unlink()
    shutil.move("run", "moved")
    changes = {9: "world.sides=[2]", 30: "world.vectors=other.csv", 45: "world.vectors=null"}
    for n_symbols, change in changes.items():
        assert main(["evaluate", "run=moved", change, f"out={n_symbols}"]) == 0
        chance = metrics(str(n_symbols))["edge_agent/zero_shot_accuracy"]
        assert chance == pytest.approx(1 / n_symbols)


@pytest.mark.slow
def test_tem_t_runs_in_open_space_on_one_unbroken_walk_and_along_the_real_rat_s_path(refused):
    np.save("v.npy", np.random.default_rng(0).normal(size=(20, 4)))
    sizes = ["model.n_modules=1", "model.module_size=4", "model.p_units=2", "trainer.max_steps=2"]
    sizes += ["probe=[floor,real_path]", "probe.floor.n_walks=4", "probe.floor.length=150"]
    settings = ["experiment=tem_t_arena", "world.vectors=v.npy", "world.motion.speed=3", *sizes]
    assert main(["train", *settings, "run_dir=run"]) == 0
    found = metrics("run/eval")
    assert {"uncut_rat/g/grid_fraction", "uncorrected/uncut_rat/g/grid_fraction"} <= found.keys()
    assert Path("run/eval/figures/real_path_g.png").exists()
    assert main(["evaluate", "run=run", "world.outline=circle", "probe=[floor]", "out=o"]) == 0
    assert metrics("o")["return_events"] > 0
    assert "needs a ArenaModel" in refused("evaluate", "run=run", "probe=[integration]")
    assert "sees the floor" in refused("train", "experiment=rnn_place", "probe=[floor]")

    run = load_run("run")
    (sessions,) = SESSION(run.model, run.world, np.random.default_rng(0), CPU).sessions
    steps = np.linalg.norm(np.diff(sessions["g"].positions, axis=0), axis=1)
    assert steps == pytest.approx(0.1 * sessions["g"].speed[1:], abs=1e-5)
