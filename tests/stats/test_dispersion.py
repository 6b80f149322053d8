"""The test of whether events bunch in some rows."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from acceptance.stats.dispersion import dispersion


def dispersion_of(counts, exposure):
    """`counts` has one row for each slice."""
    pairs, ones = (counts * (counts - 1) / exposure).sum(axis=1), np.ones(len(counts))
    return dispersion(counts.sum(axis=1) * 1.0, ones * exposure.sum(), ones * len(exposure), pairs)


@pytest.mark.parametrize("mean", [0.1, 20])
def test_independent_events_are_seldom_called_bunched(mean):
    generator = np.random.default_rng(1)
    exposure = generator.uniform(0.5, 1.5, 200)
    found = [dispersion_of(generator.poisson(mean * exposure, (2, 200)), exposure) for _ in range(2000)]
    assert np.mean([one.p_value < 0.05 for one in found]) == pytest.approx(0.05, abs=0.02)
    assert np.mean([one.index for one in found]) == pytest.approx(1, abs=0.01)


def test_the_dispersion_of_equal_rows_is_pearsons():
    counts = np.array([[5, 0, 0, 10, 0, 5, 0, 0]])
    found = dispersion_of(counts, np.ones(8))
    assert found.index == pytest.approx(stats.chisquare(counts[0]).statistic / 7, rel=0.15)
    assert found.p_value < 0.001


def test_one_event_or_one_row_says_nothing_of_dispersion():
    assert dispersion_of(np.array([[1, 0, 0]]), np.ones(3)) is None
    assert dispersion_of(np.array([[9]]), np.ones(1)) is None
    assert dispersion_of(np.array([[2, 0]]), np.ones(2)) is not None


def test_the_dispersion_test_uses_the_exact_mean_and_variance_of_its_statistic():
    """Four events fall into three equal rows in 81 equally likely ways."""
    ways = np.array([np.bincount(rows, minlength=3) for rows in product(range(3), repeat=4)])
    statistics = (ways * (ways - 1)).sum(axis=1) * 3 / 4
    mean, variance = statistics.mean(), statistics.var()
    expected = stats.gamma(mean**2 / variance, scale=variance / mean).sf(4 * 3 * 3 / 4)
    assert dispersion_of(np.array([[4, 0, 0]]), np.ones(3)).p_value == pytest.approx(expected)
