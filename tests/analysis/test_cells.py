import numpy as np
import pandas as pd
import pytest
from scipy import ndimage

from analysis.behaviour.tracking import clean_track
from analysis.cells import TESTED, cell_table
from analysis.session import arena_session
from analysis.stats.nulls import circular_shifts, p_values


def waves(xy, spacing, degrees):
    angles = np.radians(degrees)
    k = 4 * np.pi / (3**0.5 * spacing) * np.stack([np.cos(angles), np.sin(angles)])
    return np.cos(xy @ k).sum(axis=1)


def bump(xy, centre, width=0.09):
    return np.exp(-((xy - centre) ** 2).sum(axis=1) / (2 * width**2))


@pytest.fixture(scope="module")
def zoo(forage):
    time, xy, heading = forage(900)
    speed = clean_track(time, xy).speed
    # Direction is taken from another path, so that it says nothing about the walls.
    heading = forage(900, seed=1)[2]
    rates = {
        "grid": 5 * waves(xy, 0.4, [10, 70, 130]).clip(0),
        "place": 15 * bump(xy, (0.4, 0.6)),
        "two fields": 15 * (bump(xy, (0.25, 0.3)) + bump(xy, (0.7, 0.7))),
        "band": 6 * (1 + waves(xy, 0.35, [25])),
        "square": 6 * waves(xy, 0.4, [5, 95]).clip(0),
        "border": 15 * np.exp(-((xy[:, 0] / 0.09) ** 2)),
        "head_direction": 15 * np.exp(2 * (np.cos(heading - np.radians(120)) - 1)),
        "speed": 40 * speed,
        "flat": np.full(len(time), 4.0),
        "silent": np.zeros(len(time)),
    }
    return time, xy, heading, rates


@pytest.mark.parametrize(("spiking", "method"), [(True, "fixed_rings"), (False, "grown_ring")])
def test_each_planted_cell_gets_its_own_type_and_no_other(zoo, fire, spiking, method):
    time, xy, heading, rates = zoo
    given = {"spikes": fire(time, rates.values())} if spiking else {"activity": pd.DataFrame(rates)}
    table = cell_table(arena_session(time, xy, heading=heading, **given)[0], 60, method)
    table.index = list(rates)
    other = {"two fields": "place", "flat": "none", "silent": "none"}
    assert table["type"].to_dict() == {name: other.get(name, name) for name in rates}
    assert table.loc["head_direction", "preferred_direction"] == pytest.approx(120, abs=3)
    assert table.loc["grid", "grid_spacing"] == pytest.approx(0.4, rel=0.03)
    assert table.loc["place", ["peak_x", "peak_y"]].tolist() == pytest.approx([0.4, 0.6], abs=0.04)
    assert table.loc["flat", "mean_rate"] == pytest.approx(4, rel=0.05)
    assert table.loc["silent", list(TESTED)].isna().all()
    assert set(table["grid_method"]) == {method}


def test_of_200_units_of_smooth_noise_about_one_in_twenty_passes_each_test(forage):
    time, xy, heading = forage(400)
    noise = np.random.default_rng(0).normal(size=(len(time), 200))
    activity = np.exp(4 * ndimage.gaussian_filter1d(noise, 25, axis=0))
    session, _ = arena_session(
        time, xy, activity=activity, heading=heading, bin_size=0.05, smoothing=1
    )
    table = cell_table(session, 100)
    shares = (table[[f"{name}_p" for name in TESTED[:-1]]] < 0.05).mean()
    assert shares.between(0.01, 0.1).all(), shares  # 3 s.d. of a binomial
    assert shares.mean() == pytest.approx(0.05, abs=0.02)
    assert (table["grid_score"] > 0.3).any()
    assert not table["type"].str.contains("grid").any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("smoothing", [0, 2])
def test_a_constant_cell_in_a_circle_maps_to_its_rate_and_carries_nothing(forage, smoothing):
    time, xy, _ = forage(300)
    xy = np.where(np.linalg.norm(xy - 0.5, axis=1, keepdims=True) < 0.5, xy, np.nan)
    session, _ = arena_session(time, xy, activity=np.full((len(time), 1), 5.0), smoothing=smoothing)
    visited = session.occupancy[session.space.picture] > 0
    np.testing.assert_allclose(session.maps()[0], np.where(visited, 5, np.nan))
    assert not visited[:4, :4].any()
    table = cell_table(session, 20)
    assert (table["spatial_information"][0], table["type"][0]) == (
        pytest.approx(0, abs=1e-9),
        "none",
    )


def test_half_at_3_hz_and_half_at_1_hz_gives_0_1887_bits_on_a_linear_track():
    time = np.arange(4000) / 50
    x = abs((np.arange(4000) + 0.5) / 200 % 2 - 1)
    session, _ = arena_session(time, x, activity=np.where(x < 0.5, 3.0, 1)[:, None], smoothing=0)
    assert session.maps().shape == (1, 1, 40)
    table = cell_table(session, 0)
    assert table["spatial_information"][0] == pytest.approx(0.1887, abs=1e-4)
    assert np.isnan(table["grid_score"][0])


def test_a_speed_filter_drops_spikes_and_dwell_alike():
    time = np.arange(3000) / 50
    x = np.minimum(time, 30)  # running for 30 s, then still
    spikes = np.concatenate([np.arange(0.05, 30, 0.1), np.arange(30.5, 60, 0.01)])
    session, dropped = arena_session(time, x, spikes=[spikes], min_speed=0.5)
    assert session.dwell.sum() == pytest.approx(30, abs=0.05)
    assert dropped["slow_samples"] == pytest.approx(1500, abs=2)
    assert dropped["untracked_spikes"] == 2950
    np.testing.assert_allclose(session.maps(), 10, rtol=0.03)
    np.testing.assert_allclose(session.speed[:1400], 1)


def test_a_long_gap_owns_no_time_and_no_spikes_and_a_short_one_shows_no_speed_spike():
    time = np.delete(np.arange(3000) / 50, [*range(500, 518), *range(1000, 2000)])
    session, dropped = arena_session(time, 0.2 * time, spikes=[np.arange(0.05, 59.9, 0.1)])
    assert session.dwell.sum() == pytest.approx(40)
    assert dropped["untracked_spikes"] == 200
    np.testing.assert_allclose(session.speed, 0.2)


# Where there is no lattice, which poor one is best is a matter of chance.
SCORES = [*(name for name in TESTED[:-1] if name != "lattice_score"), "n_fields"]


@pytest.fixture(scope="module")
def score(zoo, fire):
    time, xy, heading, rates = zoo
    spikes = fire(time, list(rates.values())[:8])

    def score(xy=xy, offset=0.0, heading=heading):
        trains = [train + offset for train in spikes]
        session, dropped = arena_session(time + offset, xy, spikes=trains, heading=heading)
        return cell_table(session, 20), dropped

    return score, score()[0]


@pytest.mark.parametrize("seed", range(2))
def test_units_origin_and_a_late_start_change_no_score_and_no_p_value(zoo, score, seed):
    rng = np.random.default_rng(seed)
    scale, (score, clean) = 10 ** rng.uniform(-3, 3), score
    table, dropped = score(scale * (zoo[1] + rng.normal(size=2)), offset=rng.uniform(1e3, 1e5))
    columns = [*SCORES, *(f"{name}_p" for name in TESTED), "type"]
    pd.testing.assert_frame_equal(table[columns], clean[columns], atol=1e-4)
    np.testing.assert_allclose(table["grid_spacing"], scale * clean["grid_spacing"], rtol=1e-4)
    assert dropped == score()[1]


def test_turning_the_room_turns_the_directions_and_keeps_the_scores(zoo, score):
    score, clean = score
    table, _ = score(zoo[1] @ [[0, 1], [-1, 0]], heading=zoo[2] + np.pi / 2)
    pd.testing.assert_frame_equal(table[SCORES], clean[SCORES], atol=0.03)
    assert (table["grid_orientation"][0] - clean["grid_orientation"][0]) % 60 == pytest.approx(
        30, abs=1
    )
    assert table["preferred_direction"][6] - clean["preferred_direction"][6] == pytest.approx(90)


@pytest.mark.parametrize(("lost", "reason"), [(np.nan, "lost_samples"), (-9, "glitch_samples")])
def test_losing_one_frame_in_a_hundred_barely_moves_a_score_and_is_counted(
    zoo, score, lost, reason
):
    (score, clean), xy = score, zoo[1].copy()
    xy[np.random.default_rng(0).choice(len(xy), len(xy) // 100, replace=False)] = lost
    table, dropped = score(xy)
    assert dropped[reason] == pytest.approx(len(xy) // 100, abs=0 if np.isnan(lost) else 6)
    pd.testing.assert_frame_equal(table[SCORES], clean[SCORES], atol=0.03)


def test_an_object_vector_cell_follows_the_object_and_a_place_cell_does_not(forage, fire):
    time, xy, _ = forage(1200)
    objects = np.array([[np.nan, np.nan], [0.3, 0.3], [0.6, 0.55]])[(time // 400).astype(int)]
    rates = [15 * np.nan_to_num(bump(xy - objects, (0, 0.2))), 15 * bump(xy, (0.3, 0.5))]
    table = cell_table(arena_session(time, xy, spikes=fire(time, rates), objects=objects)[0], 40)
    assert table["type"].tolist() == ["object_vector", "place"]
    assert table["object_distance"][0] == pytest.approx(0.2, abs=0.04)
    assert table["object_direction"][0] == pytest.approx(90, abs=12)


def test_shifts_keep_clear_of_zero_and_p_values_count_the_observation():
    shifts = circular_shifts(1000, 5000, np.random.default_rng(0))
    assert (shifts.min(), shifts.max()) == (50, 950)
    null = np.arange(19.0)[:, None].repeat(3, axis=1)
    np.testing.assert_array_equal(p_values([100, 18, np.nan], null), [0.05, 0.1, np.nan])


@pytest.mark.parametrize("fault", ["reflection", "many zeros", "x alone"])
def test_tracking_faults_are_dropped_as_if_they_had_been_blank(forage, fault):
    (time, xy, _), rng = forage(300), np.random.default_rng(0)
    xy, bad = (
        xy + 0.5,
        rng.random(len(time)) < 0.25 if fault == "many zeros" else (time % 100) > 99.8,
    )
    saved = xy.copy()
    saved[bad] = {
        "reflection": rng.normal(2.5, 0.005, (bad.sum(), 2)),
        "many zeros": 0,
        "x alone": xy[bad] * [0, 1],
    }[fault]
    np.testing.assert_array_equal(clean_track(time, saved).rows, np.flatnonzero(~bad))


def test_a_fine_lattice_in_a_large_box_keeps_its_spacing(forage):
    time, xy, _ = forage(1500)
    activity = waves(2 * xy, 0.35, [5, 65, 125]).clip(0)[:, None]
    table = cell_table(arena_session(2.5 * time, 2 * xy, activity=activity)[0], 0)
    assert (table["type"][0], table["grid_spacing"][0]) == ("grid", pytest.approx(0.35, rel=0.03))


def test_on_a_tilted_track_a_field_where_the_animal_slows_is_a_place_cell_only(fire):
    time = np.arange(15_000) / 25
    along = 0.5 + 0.5 * np.sin(time * (0.6 + 0.05 * np.sin(time / 90)))
    xy = along[:, None] * [0.98, 0.2]
    heading = np.radians(15 * np.random.default_rng(0).integers(24, size=len(time)))
    rates = [1 + 10 * np.exp(-((along / 0.1) ** 2)), 8 * np.exp(2 * (np.cos(heading) - 1))]
    table = cell_table(arena_session(time, xy, spikes=fire(time, rates), heading=heading)[0], 100)
    assert table["type"].tolist() == ["place", "head_direction"]
    assert table["speed_score"][0] < -0.1
    assert table["grid_score"].isna().all()
