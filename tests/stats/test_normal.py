"""Normal tolerance factors and the test of normality."""

import numpy as np
import pytest

from acceptance.stats.normal import chance_within, normality, tolerance_factor

# One-sided factors at 95% confidence, for 90%, 95% and 99% of a population (Montgomery and Runger, Applied
# Statistics and Probability for Engineers, 7th edition, table XII, as quoted by toleranceinterval).
PUBLISHED = {
    5: (3.407, 4.203, 5.741),
    10: (2.355, 2.911, 3.981),
    20: (1.926, 2.396, 3.295),
    30: (1.777, 2.220, 3.064),
    50: (1.646, 2.065, 2.862),
}


@pytest.mark.parametrize("size", PUBLISHED)
def test_tolerance_factors_equal_the_published_table(size):
    factors = [tolerance_factor(np.array([size]), level, risk=0.05)[0] for level in (0.9, 0.95, 0.99)]
    assert factors == pytest.approx(PUBLISHED[size], abs=0.0006)


def test_the_factor_of_the_median_is_students():
    assert tolerance_factor(np.array([10.0]), 0.5, risk=0.05) * 10**0.5 == pytest.approx(1.833, abs=5e-4)


@pytest.mark.parametrize("risk", [0.05, 1e-6])
@pytest.mark.parametrize("level", [0.01, 0.5, 0.999999])
def test_the_factor_for_very_many_values_joins_the_exact_one_on_the_safe_side(level, risk):
    exact, approximate = tolerance_factor(np.array([100_000, 100_001.0]), level, risk=risk)
    assert exact <= approximate <= exact + 0.002


def test_a_quantile_at_its_limit_passes_with_the_chance_of_the_risk():
    size = np.array([30.0])
    factor = tolerance_factor(size, 0.99, risk=0.05)
    assert chance_within(np.array([2.326348]), size, factor) == pytest.approx(0.05, abs=5e-4)


def test_one_value_has_no_bound():
    factor = tolerance_factor(np.array([1.0]), 0.99, risk=0.05)
    assert factor == np.inf and chance_within(np.array([50.0]), np.array([1.0]), factor) == 0


def _fit(values):
    standard = np.sort((values - values.mean()) / values.std(ddof=1))
    return normality(standard, values.size, np.abs(standard).max())


@pytest.mark.parametrize("step", [1e-9, 0.3])
def test_normal_values_are_rarely_doubted_even_if_rounded(step):
    samples = np.random.default_rng(1).normal(size=(300, 500))
    assert np.mean([_fit(np.round(each / step) * step) < 0.01 for each in samples]) <= 0.025


def test_skew_lumps_and_one_outlier_are_found():
    generator = np.random.default_rng(2)
    assert _fit(generator.lognormal(size=60)) < 0.01
    assert _fit(np.repeat([1.85, 1.95], 15)) < 0.01
    assert _fit(np.append(generator.normal(size=4000), 6.0)) < 0.01
