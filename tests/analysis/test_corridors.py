"""Tracks and mazes: telling them from open floors, and their two running directions."""

import numpy as np
import pytest
from scipy import ndimage

from analysis.behaviour import simulation
from analysis.cells import cell_table
from analysis.session import arena_session
from analysis.spatial.rate_maps import arena_space, graph_space

TIME = np.arange(15_000) / 25
RING = 50 * np.exp(2j * np.pi * np.linspace(0, 0.97, 40))
ROUTES = {
    "track": [0, 200],
    "tilted track": [0, 120 + 160j],
    "L": [100j, 0, 100],
    "W": [80j, 0, 40, 40 + 80j, 40, 80, 80 + 80j],
    "plus": [50j, 0, 50, -50, 0, -50j],
    "ring": RING,
    "hairpin": [15 * i + y for i in range(10) for y in ((0, 140j), (140j, 0))[i % 2]],
}


def run(route, laps=30):
    """Positions along the route and back, the share of it that each is at, and which way."""
    rng, points = np.random.default_rng(0), np.asarray(route, dtype=complex)
    pace = 1 + 0.3 * np.sin(TIME / 7) + 0.2 * np.sin(TIME / 31)
    phase = laps * np.cumsum(pace) / pace.sum()
    lengths = np.append(0, np.cumsum(abs(np.diff(points))))
    share = abs((phase + 1) % 2 - 1)
    sway = ndimage.gaussian_filter1d(rng.normal(size=(len(TIME), 2)), 15, axis=0)
    here = np.interp(share * lengths[-1], lengths, points)
    return np.stack([here.real, here.imag], 1) + 1.5 * sway / sway.std(), share, phase % 2 < 1


def field(share, centre):
    return 15 * np.exp(-(((share - centre) / 0.06) ** 2))


@pytest.mark.parametrize("name", ROUTES)
def test_corridors_are_no_plane(name):
    assert not arena_space(run(ROUTES[name])[0]).planar


def test_open_floors_are_planes_whatever_their_shape_and_however_briefly_explored():
    xy = simulation.forage(1, 15, np.random.default_rng(0)).xy
    hugging_walls = np.sign(xy) * abs(2 * xy) ** 0.4
    for floor in (xy, xy[:1500], xy * [3, 1], xy[(xy < 0).any(axis=1)], hugging_walls, xy.round(1)):
        assert arena_space(floor).planar


def test_a_long_rest_under_a_jittery_tracker_changes_no_layout_and_is_left_out():
    rng = np.random.default_rng(0)
    path = simulation.forage(1, 10, rng)
    rest = path.xy[-1] + rng.normal(0, 0.007, (5000, 2))
    time = np.arange(20_000) / 25
    session, dropped = arena_session(time, np.vstack([path.xy, rest]), spikes=[time[::50]])
    assert session.space.planar
    assert dropped["slow_samples"] > 5000 + 0.8 * (path.speed < 0.01).sum()


def test_a_stated_layout_is_taken_as_it_is():
    xy = run(ROUTES["W"])[0]
    assert arena_session(TIME, xy, spikes=[TIME[::50]], layout="open")[0].space.planar
    xy = simulation.forage(1, 10, np.random.default_rng(0)).xy
    assert not arena_session(TIME, xy, spikes=[TIME[::50]], layout="corridors")[0].space.planar


def test_a_graph_of_corridors_is_no_plane():
    def space(points):
        edges = np.array(np.nonzero(abs(points - points[:, None]) == 1))
        return graph_space(edges[0], np.stack([points.real, points.imag], 1), edges, 1, planar=True)

    room = np.mgrid[:7, :7].reshape(2, -1).T @ [1, 1j]
    maze = space(room[(room.real % 3 == 0) | (room.imag == 0)])
    assert (space(room).planar, maze.planar, maze.is_drawing) == (True, False, False)


@pytest.mark.parametrize("name", ["line", "tilted track", "L"])
def test_each_running_direction_has_its_map(name, fire):
    xy, share, out = run(ROUTES.get(name, [0, 200]))
    rates = [out * field(share, 0.3), field(share, 0.3)]
    rates.append(np.where(out, field(share, 0.25), field(share, 0.75)))
    heading = np.arctan2(*np.gradient(xy, axis=0).T[::-1])
    heading += np.random.default_rng(0).normal(size=len(xy))
    positions = xy[:, 0] if name == "line" else xy
    session, _ = arena_session(TIME, positions, spikes=fire(TIME, rates), heading=heading)
    table = cell_table(session, 40)
    assert table["type"].tolist() == ["place"] * 3
    np.testing.assert_allclose(table["directionality"], [1, 0, 1], atol=0.1)
    assert (table["directionality_p"] < 0.05).tolist() == [True, False, True]
    assert table["type_outward"].tolist() == ["place"] * 3
    assert table["type_back"].tolist() == ["none", "place", "place"]
    assert table.filter(regex="grid_score|square|band|border").isna().all(axis=None)
    if name == "line":
        assert table.loc[2, ["peak_x_outward", "peak_x_back"]].tolist() == pytest.approx(
            [50, 150], abs=6
        )


def test_laps_at_a_constant_pace_have_place_cells_and_few_false_ones(fire):
    share, rng = TIME / 10 % 1, np.random.default_rng(0)
    drifts = np.exp(6 * ndimage.gaussian_filter1d(rng.normal(size=(150, len(TIME))), 25))
    rates = [field(share, 0.3), field(share, 0.8), *drifts]
    table = cell_table(arena_session(TIME, 200 * share, spikes=fire(TIME, rates))[0], 100)
    assert table["type"][:2].tolist() == ["place", "place"]
    for name in ("spatial_information_p", "stability_p"):
        assert (table[name][2:] < 0.05).mean() < 0.1  # 3 s.d. of a binomial


def test_a_track_that_is_run_one_way_has_no_directions():
    session, dropped = arena_session(TIME, 20 * TIME % 200, spikes=[TIME[::50]])
    assert session.direction is None
    np.testing.assert_allclose(session.speed, 20, rtol=1e-6)
    assert not any(dropped.values())


def test_being_carried_on_and_off_does_not_make_a_track_a_plane():
    xy = run(ROUTES["track"])[0]
    xy[:125, 1] += np.linspace(130, 0, 125)
    xy[-125:, 1] += np.linspace(0, 130, 125)
    session, dropped = arena_session(TIME, xy, spikes=[TIME[::50]])
    assert not session.space.planar
    assert session.space.picture.shape[0] < 10
    assert 200 < dropped["excursion_samples"] <= 250


def test_frozen_tracking_is_dropped_and_counted(fire):
    xy, share, _ = run(ROUTES["track"])
    spikes = fire(TIME, [field(share, 0.3), field(share, 0.7)])
    xy[7000:] = xy[7000]
    for min_speed in (None, 0):
        session, dropped = arena_session(TIME, xy, spikes=spikes, min_speed=min_speed)
        assert dropped["frozen_samples"] == 8000
        assert cell_table(session, 40)["type"].tolist() == ["place", "place"]
