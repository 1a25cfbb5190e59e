"""The example notebooks run, and show what their text says."""

import runpy
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error::UserWarning")]


@pytest.mark.slow
def test_silencing_coarse_grids_gives_place_cells_more_fields(root):
    summary = runpy.run_path(str(root / "examples/dissect_a_model.py"))["summary"]
    places, fields = summary["share of place cells"], summary["fields per cell"]
    assert places["intact"] > 0.5
    assert places["lesioned"] < places["intact"] - 0.2
    assert fields["lesioned"] > fields["intact"]


@pytest.mark.slow
def test_the_simulated_cells_are_found_to_be_what_they_are(root):
    cells = runpy.run_path(str(root / "examples/analyse_a_recording.py"))["result"].cells
    types = cells.set_index("unit")["type"]
    assert types.pop("untuned") == "none"
    assert types.pop("direction") == "head_direction"
    assert types.tolist() == types.index.tolist()
    assert Path("runs/simulated_rat/figures/maps_neurons.pdf").exists()
