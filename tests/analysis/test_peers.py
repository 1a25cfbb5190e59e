"""Against other people's code: pynapple's tuning curves, and RatInABox's cells."""

import numpy as np
import pynapple
import pytest
from ratinabox.Agent import Agent
from ratinabox.Environment import Environment
from ratinabox.Neurons import BoundaryVectorCells, GridCells, PlaceCells

from analysis.cells import cell_table
from analysis.session import arena_session


def test_maps_and_information_are_pynapples(forage, fire):
    time, xy, _ = forage(300)
    trains = fire(time, [20 * xy[:, 0] ** 3, 10 * np.sin(6 * xy[:, 1]) ** 2])
    trains = [np.sort(train[(train > 0) & (train < time[-1])]) for train in trains]
    curves = pynapple.compute_tuning_curves(
        pynapple.TsGroup(
            {i: pynapple.Ts(train) for i, train in enumerate(trains)},
            time_support=pynapple.IntervalSet(0, time[-1]),
        ),
        pynapple.TsdFrame(time, xy),
        bins=10,
        range=[(0, 1), (0, 1)],
        fs=25,
    )
    bounds = [(0, 0), (1, 1)]
    plain = {"bin_size": 0.1, "smoothing": 0, "min_speed": 0}
    session, _ = arena_session(time, xy, spikes=trains, bounds=bounds, **plain)
    np.testing.assert_allclose(session.maps(), curves.values.transpose(0, 2, 1), rtol=1e-6)
    expected = pynapple.compute_mutual_information(curves)["bits/spike"]
    np.testing.assert_allclose(cell_table(session, 20)["spatial_information"], expected, atol=2e-3)


def test_ratinaboxs_cells_get_their_types_and_their_geometry(forage):
    time, xy, _ = forage(900)
    agent = Agent(Environment())
    spacings, turns = np.array([0.3, 0.45]), np.radians([10, 40])
    grid = {"n": 2, "gridscale": spacings * 3**0.5 / 2, "orientation": turns}
    grid |= {"phase_offset": np.array([[1.0, 2], [3, 0.5]])}
    place = {"place_cell_centres": np.array([[0.3, 0.7]]), "widths": 0.08}
    wall = {"n": 1, "tuning_distance": [0.02], "tuning_angle": [90.0]}
    wall |= {"sigma_distance": [0.06]}
    cells = [
        GridCells(agent, grid),
        PlaceCells(agent, place),
        BoundaryVectorCells(agent, wall),
    ]
    activity = np.vstack([c.get_state(evaluate_at=None, pos=xy[::4]) for c in cells]).T
    table = cell_table(arena_session(time[::4], xy[::4], activity=activity)[0], 40)
    assert table["type"].tolist() == ["grid", "grid", "place", "border"]
    np.testing.assert_allclose(table["grid_spacing"][:2], spacings, rtol=0.03)
    # Their orientation is that of a wave vector, 30 degrees from the lattice's axis.
    np.testing.assert_allclose(table["grid_orientation"][:2], [40, 10], atol=2)
    assert table.loc[2, ["peak_x", "peak_y"]].tolist() == pytest.approx([0.3, 0.7], abs=0.03)
    assert table["module"][:2].tolist() == [0, 1]
