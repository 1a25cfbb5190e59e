import numpy as np
import pytest
from scipy import ndimage, stats

from analysis.accuracy import accuracy, tenths_seen
from analysis.correlation import MIN_OVERLAP, autocorrelograms, map_correlation
from analysis.fields import count_fields, spatial_information
from analysis.figures import mosaic, thumbnails
from analysis.grids import grid_scores, grid_spacings, is_grid_cell
from analysis.rate_maps import mean_by_place, nearest_place, to_maps

Y, X = np.mgrid[:40, :40]


def waves(spacing, degrees, x=X, y=Y):
    k = 4 * np.pi / (np.sqrt(3) * spacing)
    return sum(np.cos(k * (x * np.cos(a) + y * np.sin(a))) for a in np.radians(degrees))


def lattice(spacing, turn=0):
    return np.maximum(waves(spacing, turn + np.array([0, 60, 120])), 0)


def bump(x, y):
    return np.exp(-((X - x) ** 2 + (Y - y) ** 2) / 30)


def test_a_rate_is_a_mean_over_visits_and_unvisited_is_nan():
    rates = mean_by_place(np.array([[1.0, 0], [3, 0], [5, 7]]), np.array([0, 0, 2]), 3)
    np.testing.assert_array_equal(rates, [[2, np.nan, 5], [0, np.nan, 7]])


@pytest.mark.parametrize("step", [1, 0.07, 250])
def test_each_node_fills_three_by_three_bins_with_y_ascending_and_walls_blank(step):
    picture = nearest_place(step * np.array([[0, 0], [1, 0], [0, 1.0]]) + 5, step)
    expected = np.kron([[1, 2], [3, np.nan]], np.ones((3, 3)))
    np.testing.assert_array_equal(to_maps(np.array([[1.0, 2, 3]]), picture)[0], expected)


def test_an_autocorrelogram_is_pearsons_r_at_each_shift():
    rng = np.random.default_rng(0)
    rates = np.where(rng.random((9, 12)) < 0.15, np.nan, 100 + rng.random((9, 12)))
    padded = np.pad(rates, ((8, 8), (11, 11)), constant_values=np.nan)
    expected = np.full((17, 23), np.nan)
    for i, j in np.ndindex(17, 23):
        shifted = padded[i : i + 9, j : j + 12]
        both = np.isfinite(rates + shifted)
        if both.sum() >= MIN_OVERLAP:
            expected[i, j] = stats.pearsonr(rates[both], shifted[both])[0]
    np.testing.assert_allclose(autocorrelograms(rates[None])[0], expected, atol=1e-9)


def test_map_correlation_uses_the_bins_that_both_visited():
    a, b = np.random.default_rng(0).random((2, 1, 30))
    a[0, :3], b[0, -4:] = np.nan, np.nan
    assert map_correlation(a, b)[0] == pytest.approx(stats.pearsonr(a[0, 3:-4], b[0, 3:-4])[0])


def test_the_grid_score_equals_its_definition_written_out():
    maps = np.stack([lattice(13, 7), bump(9, 20), np.random.default_rng(0).random((40, 40))])
    radius = np.hypot(*np.mgrid[-39:40, -39:40])
    for r, found in zip(autocorrelograms(maps), grid_scores(autocorrelograms(maps)), strict=True):
        r, scores = np.nan_to_num(r), []
        for outer in np.linspace(0.4, 1, 10):
            ring = (radius > 8) & (radius <= outer * 40)
            mean, variance = r[ring].mean(), r[ring].var() + 1e-5
            c = {
                a: np.mean((r - mean)[ring] * (ndimage.rotate(r, a, reshape=False) - mean)[ring])
                for a in (30, 60, 90, 120, 150)
            }
            scores.append((min(c[60], c[120]) - max(c[30], c[90], c[150])) / variance)
        assert found == pytest.approx(max(scores), abs=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_a_lattice_of_any_turn_and_scale_is_a_grid_with_its_own_spacing(seed):
    rng = np.random.default_rng(seed)
    spacing = rng.uniform(8, 20)
    maps = rng.uniform(1e-6, 1e3) * lattice(spacing, rng.uniform(0, 60))[None]
    r = autocorrelograms(maps)
    assert is_grid_cell(grid_scores(r), count_fields(maps), np.ones(1)).all()
    assert grid_spacings(r)[0] == pytest.approx(spacing, rel=0.025)


def test_bumps_stripes_squares_and_noise_are_not_grid_cells():
    shapes = np.stack(
        [bump(20, 20), bump(10, 10) + bump(30, 25), waves(12, [20]), waves(12, [0, 90])]
    )
    noise = ndimage.gaussian_filter(np.random.default_rng(0).random((2, 200, 40, 40)), (0, 0, 2, 2))
    early, late = (np.concatenate([shapes, half]) for half in noise)
    maps = early + late
    assert count_fields(maps)[:2].tolist() == [1, 2]
    scores = grid_scores(autocorrelograms(maps))
    assert not is_grid_cell(scores, count_fields(maps), map_correlation(early, late)).any()


@pytest.mark.filterwarnings("error")
def test_constant_silent_and_empty_maps_have_no_scores_and_raise_no_warning():
    maps = np.stack([np.full((12, 12), value) for value in (5.0, 0.0, np.nan)])
    maps[0, 0, 0] += 1e-7  # rounding
    r = autocorrelograms(maps)
    assert np.isnan([grid_scores(r), grid_spacings(r), map_correlation(maps, maps)]).all()
    assert not count_fields(maps).any()


def test_spatial_information_has_its_known_values():
    rates = np.array([[3, 1, np.nan], [5, 5, np.nan], [0, 0, np.nan], [2, -1, np.nan]])
    found = spatial_information(rates, np.array([10.0, 10, 0]))
    np.testing.assert_allclose(found, [0.1887, 0, np.nan, np.nan], atol=5e-5)
    assert spatial_information(np.array([[1.0, 0]]), np.array([1.0, 7])) == pytest.approx(3)


def test_accuracy_is_undefined_without_events():
    correct = np.array([1.0, 0, 1])
    assert accuracy(correct, np.array([True, True, False])) == 0.5
    assert np.isnan(accuracy(correct, np.zeros(3, dtype=bool)))


def test_the_share_seen_excludes_the_current_step():
    is_new = np.array([[True, True, False, True, True, False]])
    assert tenths_seen(is_new, np.array([4])).tolist() == [[0, 2, 5, 5, 7, 9]]


def test_tiles_are_in_reading_order_with_north_up():
    maps = np.array([[[1.0], [2]], [[4], [1]], [[0], [0]]])
    expected = [[1, 0.25], [0.5, 1], [0, np.nan], [0, np.nan]]
    np.testing.assert_array_equal(mosaic(maps, 2), expected)
    np.testing.assert_array_equal(thumbnails(np.array([[[1, 3, np.nan, 5]]]), 2), [[[2, 5]]])
