import numpy as np
import pytest
from scipy import stats

from analysis.behaviour.learning import Difference, blocks_to_criterion, effect_size


def test_blocks_to_criterion_agrees_with_reading_each_record():
    passes = np.random.default_rng(0).random((200, 12)) < 0.6
    blocks, reached = blocks_to_criterion(passes, 3)
    firsts = ["".join(map(str, [*row.astype(int), 1, 1])).find("111") for row in passes]
    assert list(blocks) == [11 if k < 0 else k for k in firsts]
    assert list(reached) == [k >= 0 for k in firsts]
    assert 0 < reached.mean() < 1


@pytest.mark.parametrize("paired", [False, True])
def test_the_interval_is_scipy_s_and_d_is_cohen_s(paired):
    rng = np.random.default_rng(1)
    a = rng.normal(1, 2, 30)
    b = 0.5 * a + rng.normal(size=30)
    size = effect_size(Difference(a, b, paired))
    test = stats.ttest_rel(a, b) if paired else stats.ttest_ind(a, b, equal_var=False)
    assert (size.low, size.high) == pytest.approx(tuple(test.confidence_interval()))
    assert size.d == pytest.approx(stats.ttest_ind(a, b).statistic * np.sqrt(2 / 30))


def test_the_gap_between_two_equal_effects_excludes_zero_one_time_in_twenty():
    samples = np.random.default_rng(2).normal(
        [[1], [0], [3], [2]], [[1], [3], [1], [1]], (600, 4, 20)
    )
    sizes = [effect_size(Difference(a, b), Difference(c, d, True)) for a, b, c, d in samples]
    assert np.mean([size.low > 0 or size.high < 0 for size in sizes]) == pytest.approx(
        0.05, abs=0.025
    )


@pytest.mark.parametrize(
    ("n", "shift", "verdict"), [(2000, 0.6, 1), (2000, -0.6, -1), (2000, 0.3, 0), (4, 0.6, 0)]
)
def test_an_effect_needs_both_its_interval_and_its_size(n, shift, verdict):
    x = stats.zscore(np.arange(n), ddof=1)
    assert effect_size(Difference(x + shift, x)).verdict == verdict


def test_constant_and_undefined_readings():
    ones = np.ones(5)
    assert effect_size(Difference(ones, 0 * ones)).verdict == 1
    assert effect_size(Difference(ones + 1e-8, ones)).verdict == 0
    assert np.isnan(effect_size(Difference(ones * np.nan, ones)).verdict)
    assert np.isnan(effect_size(Difference(ones[:1], 0 * ones[:1])).verdict)
