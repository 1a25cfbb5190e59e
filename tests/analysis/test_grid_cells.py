"""What is called a grid cell, on simulated rats and on drawn maps."""

import numpy as np
import pytest
from scipy import ndimage

from analysis.behaviour import simulation
from analysis.cells import cell_table
from analysis.grids import symmetry, unstretched_score
from analysis.session import arena_session, map_session
from analysis.spatial.correlation import autocorrelograms
from analysis.spatial.smoothing import smooth
from analysis.spatial.waves import Spectrum, ellipticity

Y, X = (np.mgrid[:40, :40] + 0.5) / 40


def fields(centres, width=0.06):
    return sum(np.exp(-((X - c.real) ** 2 + (Y - c.imag) ** 2) / (2 * width**2)) for c in centres)


def nodes(spacing, turn=0.2, stretch=1.0, origin=0.45 + 0.52j):
    points = (np.mgrid[-8:9, -8:9].reshape(2, -1).T @ [1, np.exp(1j * np.pi / 3)]) * np.exp(
        1j * turn
    )
    return origin + spacing * (points.real * stretch**0.5 + 1j * points.imag / stretch**0.5)


def table_of(*maps):
    return cell_table(map_session(np.stack(maps), 0.025))


@pytest.mark.parametrize(
    ("side", "minutes", "spacings"), [(0.8, 10, [0.3, 0.4]), (2.5, 30, [0.3, 0.8, 1.4])]
)
def test_fine_and_coarse_grids_are_found_with_no_settings(side, minutes, spacings):
    rng = np.random.default_rng(0)
    path = simulation.forage(side, minutes, rng)
    tuning = np.transpose([simulation.lattice(path, rng, spacing) for spacing in spacings])
    counts = simulation.spike_counts(tuning, 12, rng)
    table = cell_table(arena_session(path.time, path.xy, activity=counts)[0], 40)
    assert table["type"].tolist() == ["grid"] * len(spacings)
    np.testing.assert_allclose(table["grid_spacing"], spacings, rtol=0.1)
    assert (table["smoothing"][0] < table["smoothing"].iloc[-1]) == (side > 1)


def test_a_units_scores_do_not_depend_on_the_units_beside_it():
    rng = np.random.default_rng(1)
    path = simulation.forage(1.5, 8, rng)
    tuning = np.transpose([simulation.scattered(path, rng, 1), simulation.lattice(path, rng, 0.3)])
    counts = simulation.spike_counts(tuning, 15, rng)
    both, alone = (
        cell_table(arena_session(path.time, path.xy, activity=own)[0], 20).iloc[0]
        for own in (counts, counts[:, :1])
    )
    for name in ("smoothing", "spatial_information", "grid_score", "grid_score_p", "stability"):
        assert both[name] == pytest.approx(alone[name])


@pytest.mark.parametrize("seed", range(4))
def test_a_lattice_stretched_by_1_3_is_a_grid_and_one_stretched_by_1_6_is_not(seed):
    rng = np.random.default_rng(seed)
    spacing, turn = rng.uniform(0.28, 0.4), rng.uniform(0, 1)
    table = table_of(*(fields(nodes(spacing, turn, s), spacing / 7) for s in (1, 1.3, 1.6)))
    assert table["type"].str.contains("grid").tolist() == [True, True, False]
    np.testing.assert_allclose(table["grid_ellipticity"][:2], [1, 1.3], atol=0.03)
    assert table["grid_score"][1] < 0.8 < table["grid_score_unstretched"][1]


def test_a_grid_has_the_fields_that_its_spacing_predicts():
    points = nodes(0.3)
    inside = points[(abs(points.real - 0.5) < 0.5) & (abs(points.imag - 0.5) < 0.5)]
    nearest = points[np.argsort(abs(points - (0.55 + 0.62j)))]
    table = table_of(*(fields(own, 0.045) for own in (points, nearest[1:], nearest[:3])))
    assert table["type"].tolist() == ["grid", "grid", "none"]
    assert table["grid_score"][2] > 0.8
    assert len(inside) <= table["grid_fields_expected"][0] <= len(inside) + 5
    assert (table["grid_fields_expected"] - table["grid_fields_found"])[:2].tolist() == [0, 1]
    assert table["grid_repeats"][0] == pytest.approx(1 / (0.3**2 * 3**0.5 / 2), rel=0.02)


def test_wedges_at_a_wall_scattered_fields_a_honeycomb_and_noise_are_no_grids():
    rng, place = np.random.default_rng(0), X + 1j * Y - (0.5 + 0.5j)
    wedges = [(place**3 * np.exp(1j * turn)).real.clip(0) for turn in rng.uniform(0, 7, 5)]
    round_ = table_of(*(np.where(abs(place) < 0.5, rates, np.nan) for rates in wedges))
    assert not round_["type"].str.contains("grid").any()
    assert table_of(1.1 - fields(nodes(0.3)))["type"][0] == "none"
    scattered = [fields(rng.random((n, 2)) @ [1, 1j]) for n in rng.integers(3, 9, 100)]
    noise = ndimage.gaussian_filter(rng.normal(size=(100, 40, 40)), (0, 3, 3))
    for maps in (scattered, noise):
        assert table_of(*maps)["type"].str.contains("grid").mean() <= 0.03


def test_a_lattice_too_coarse_for_the_arena_is_undetermined():
    table = table_of(fields(nodes(0.85, 0, origin=0.08 + 0.12j), 0.12), fields([0.4 + 0.5j], 0.12))
    assert table["type"].tolist() == ["undetermined", "place"]
    assert table["module"].isna().all()


def test_smoothing_at_the_walls_does_not_stretch_the_spacing():
    time = np.arange(40 * 40 * 4) / 50
    xy = np.random.default_rng(0).permutation(np.tile(np.stack([X.ravel(), Y.ravel()], 1), (4, 1)))
    rates = fields(nodes(0.4))[tuple((40 * xy[:, ::-1]).astype(int).T)]
    bounds = [(0, 0), (1, 1)]
    session, _ = arena_session(time, xy, activity=rates, signal="rates", smoothing=2, bounds=bounds)
    assert cell_table(session, 0)["grid_spacing"][0] == pytest.approx(0.4, rel=0.015)


def test_the_spectrum_and_the_scores_equal_their_definitions():
    rates = np.random.default_rng(0).random((1, 12, 15))
    rates[0, 3, 4] = np.nan
    spectrum, z = Spectrum(rates), (rates[0] - np.nanmean(rates)) / np.nanstd(rates)
    y, x = np.mgrid[-5.5:6, -7:8]
    k = spectrum.cycles[5, 3] * 2 * np.pi / 15
    expected = np.nanmean(z * np.exp(-1j * (k.real * x + k.imag * y)))
    assert spectrum.values[0, 5, 3] == pytest.approx(expected, abs=1e-6)

    waves = 6 * np.exp(2j * np.pi * np.arange(3) / 3)
    cosines = sum(np.cos(2 * np.pi * (k.real * X + k.imag * Y)) for k in waves)
    assert Spectrum(cosines[None]).best_triple().score[0] == pytest.approx(1, abs=0.03)
    assert ellipticity(np.array(1), np.array(1j)) == pytest.approx(3**0.5)  # a square lattice

    regular = fields(nodes(0.3, 0), 0.045)[None]
    axes = 12 * np.exp([0, 1j * np.pi / 3])
    found = unstretched_score(autocorrelograms(regular)[0], axes)
    assert found == pytest.approx(symmetry(regular, "grown_ring").grid[0], abs=0.15)


def test_each_unit_can_have_its_own_smoothing():
    maps, widths = np.random.default_rng(0).random((3, 9, 11)), np.array([2, 0.7, 2])
    for own, width, found in zip(maps, widths, smooth(maps, widths), strict=True):
        np.testing.assert_allclose(found, ndimage.gaussian_filter(own, width, mode="constant"))


@pytest.mark.filterwarnings("error")
def test_maps_alone_keep_their_values_and_gaps_and_have_no_test_that_needs_time():
    maps = np.stack([fields(nodes(0.35)), fields([0.3 + 0.6j], 0.1), 0 * X, np.nan * X])
    maps[0, :3, :5] = maps[1, -4:] = np.nan
    session = map_session(maps, 2.5)
    np.testing.assert_allclose(session.maps(), maps)
    table = cell_table(session)
    assert table["type"].tolist() == ["grid", "place", "none", "none"]
    assert table["grid_spacing"][0] == pytest.approx(35, rel=0.02)
    assert table.loc[1, ["peak_x", "peak_y"]].tolist() == pytest.approx([30, 60], abs=1.3)
    assert table["mean_rate"][1] == pytest.approx(np.nanmean(maps[1]))
    assert table.filter(regex="_p$|stability|speed|head").isna().all(axis=None)


def test_rough_maps_are_smoothed():
    rough = np.random.default_rng(0).poisson(
        2 * np.stack([fields(nodes(0.4)), fields([0.5 + 0.5j])])
    )
    table = table_of(*rough)
    assert table["type"].tolist() == ["grid", "place"]
    assert (table["smoothing"] > 0).all()


def test_a_few_spikes_in_bins_that_were_barely_visited_make_no_place_cell():
    rng = np.random.default_rng(0)
    dwell = rng.exponential(0.3, (50, 50)) + 0.02
    table = table_of(*rng.poisson(0.1 * dwell, (100, 50, 50)) / dwell)
    assert (table["type"] != "none").mean() <= 0.03
