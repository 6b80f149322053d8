"""Clopper-Pearson and Garwood, against arithmetic of 40 digits."""

import math

import mpmath
import numpy as np
import pytest
from scipy import special

from acceptance.stats.bisection import first_float, first_whole
from acceptance.stats.exact import clopper_pearson, garwood, rule_of_three

RELATIVE = 1e-9
RISKS = (0.4, 0.05, 1e-4, 1e-9)
COUNTS = [
    *((k, n) for n in (1, 2, 30) for k in sorted({0, 1, n // 2, n - 1, n})),
    *((k, n) for n in (10_089, 2**31 + 1, 10**12) for k in (0, 1, 7, 999, 1000, n // 3, n - 1000, n - 1, n)),
    (10**6, 10**12),
]


@pytest.fixture(autouse=True)
def _forty_digits():
    with mpmath.workdps(40):
        yield


def area(log_density, start, step, end):
    """From `start`, away from the mode. Both densities are log-concave, so 100 steps take in all."""
    stops = [start + step * times for times in (0, 1, 3, 10, 30, 100)]
    stops = sorted({min(stop, end) if step > 0 else max(stop, end) for stop in stops})
    return mpmath.quad(lambda x: mpmath.exp(log_density(x)), stops, method="gauss-legendre", maxdegree=3)


def beta_tail(a, b, x, direction):
    a, b = mpmath.mpf(a), mpmath.mpf(b)
    if not 0 < x < 1:
        return float((x <= 0) == (direction > 0))
    scale = mpmath.loggamma(a + b) - mpmath.loggamma(a) - mpmath.loggamma(b)
    step = direction * mpmath.sqrt(a * b / (a + b + 1)) / (a + b)
    return area(
        lambda t: scale + (a - 1) * mpmath.log(t) + (b - 1) * mpmath.log1p(-t), x, step, direction > 0
    )


def gamma_tail(a, x, direction):
    scale, end = mpmath.loggamma(a), mpmath.inf if direction > 0 else 0
    return area(lambda t: (a - 1) * mpmath.log(t) - t - scale, x, direction * mpmath.sqrt(a), end)


def assert_quantile(tail, found, slack, direction, risk):
    inside, outside = (tail(mpmath.mpf(found) + side * direction * slack, direction) for side in (-1, 1))
    assert inside > risk > outside


@pytest.mark.parametrize(("k", "n"), COUNTS)
def test_clopper_pearson_is_right_to_nine_digits_of_the_rarer_outcome(k, n):
    for risk in RISKS:
        found = clopper_pearson(k, n, risk=risk)
        for bound, shapes, direction in ((found.lower, (k, n - k + 1), -1), (found.upper, (k + 1, n - k), 1)):
            x = bound.item()
            if 0 in shapes:
                assert x == (direction > 0)
                continue
            slack = max(RELATIVE * min(x, 1 - x), 8 * math.ulp(x))
            assert_quantile(lambda *at, shapes=shapes: beta_tail(*shapes, *at), x, slack, direction, risk)


@pytest.mark.parametrize("k", [0, 1, 2, 30, 999, 1000, 99_999, 100_001, 10**7, 2**31 + 1, 10**12])
def test_garwood_is_right_to_nine_digits(k):
    for risk in RISKS:
        found = garwood(k, 8, risk=risk)
        lower, upper = found.lower.item() * 8, found.upper.item() * 8
        assert_quantile(lambda *at: gamma_tail(k + 1, *at), upper, RELATIVE * upper, 1, risk)
        if k:
            assert_quantile(lambda *at: gamma_tail(k, *at), lower, RELATIVE * lower, -1, risk)
        else:
            assert lower == 0


def test_the_counts_at_which_scipys_inverse_beta_is_wrong():
    """SciPy 1.17.1 gives 0.250806, 9.0897e-8 and 1.9031e-6."""
    found = clopper_pearson([999, 999, 1000], [10_089, 1e10, 1e9], risk=0.05)
    assert found.upper[:2] == pytest.approx([0.10404555, 1.052577115e-7], rel=1e-7, abs=0)
    assert found.lower[2] == pytest.approx(9.485598733e-7, rel=1e-9, abs=0)


@pytest.mark.parametrize("factor", [0.5, 1 - 1e-8, 1 + 1e-8, 1.2, math.nan])
@pytest.mark.parametrize("inverse", ["betaincinv", "betainccinv", "gammaincinv", "gammainccinv"])
def test_a_wrong_inverse_is_noticed_for_any_shape(monkeypatch, inverse, factor):
    def all_bounds():
        both = clopper_pearson([3, 40], [50, 900], risk=0.05), garwood([3, 40], 2, risk=0.05)
        return np.array([[found.lower, found.upper] for found in both])

    right, real = all_bounds(), getattr(special, inverse)
    monkeypatch.setattr(special, inverse, lambda *args: real(*args) * [1, factor])
    assert all_bounds() == pytest.approx(right, rel=1e-10)


@pytest.mark.parametrize(("k", "n"), [(-1, 5), (6, 5), (math.nan, 5), (1, math.nan), (1, math.inf)])
def test_impossible_counts_raise_rather_than_turn_into_nan(k, n):
    with pytest.raises(ValueError, match="events must lie"):
        clopper_pearson([1, k], [5, n], risk=0.05)


@pytest.mark.parametrize(("k", "t"), [(-1, 5), (1, 0), (1, -2), (math.nan, 5), (math.inf, 5), (1, math.inf)])
def test_impossible_rates_raise_rather_than_turn_into_nan(k, t):
    with pytest.raises(ValueError, match="events must be"):
        garwood([1, k], [5, t], risk=0.05)


def test_no_trials_rule_nothing_out():
    found = clopper_pearson(0, 0, risk=0.05)
    assert (found.lower.item(), found.upper.item()) == (0, 1)


def test_the_rule_of_three_is_three_only_at_a_risk_of_five_percent():
    assert rule_of_three(1, risk=1 - 0.95, per=1) == 3
    assert rule_of_three(1, risk=0.025, per=1) == pytest.approx(3.688879454)
    assert rule_of_three(1, risk=0.0499, per=1) == pytest.approx(2.997734276)


def test_bisection_ends_on_the_very_first_value_that_holds():
    targets = np.array([5e-324, 1e-300, 0.1, 1e300])
    assert (first_float(lambda x, at: x >= targets[at], np.zeros(4), np.full(4, np.inf)) == targets).all()
    wholes = np.array([1.0, 2, 299, 2**52, 2**52 + 9])
    found = first_whole(lambda n, at: n >= wholes[at], np.zeros(5), np.full(5, 2.0**52))
    assert found.tolist() == [1, 2, 299, 2**52, 2**52]


def test_bisection_on_whole_numbers_tries_nothing_else():
    for target in range(1, 12):
        assert first_whole(lambda n, _, least=target: n >= least, np.zeros(1), np.full(1, 11.0)) == [target]
