"""The bounds that hold at every look, and those on AUC and on precision at another prevalence."""

import csv
import math

import formulas
import numpy as np
import pytest
from formulas import bounds, of_ranks, of_two, rule, verdicts
from scipy import integrate, stats

from acceptance.stats.auc import delong
from acceptance.stats.tallies import Classes, Counts

SEQUENTIAL = rule("x <= 1%", method="sequential", expect=0.005)


def test_a_sequential_test_passes_exactly_when_the_likelihood_ratio_reaches_twenty():
    k, n = (grid.ravel() for grid in np.meshgrid(np.arange(40), np.arange(40, 6000, 7)))
    ratio = stats.binom.logpmf(k, n, 0.005) - stats.binom.logpmf(k, n, 0.01)
    assert (SEQUENTIAL.judge(Counts.of(k, n)).passed == (ratio >= math.log(20))).all()
    ratio = stats.poisson.logpmf(k, n * 0.005) - stats.poisson.logpmf(k, n * 0.01)
    judge = rule("x <= 1 per 100 km", method="sequential", expect=0.5)
    assert (judge.judge(Counts.of(k, n)).passed == (ratio >= math.log(20))).all()


@pytest.mark.parametrize(("k", "n"), [(0, 700), (3, 1500), (40, 1000)])
def test_the_sequential_bounds_are_where_each_likelihood_ratio_is_twenty(k, n):
    lower, upper = bounds(SEQUENTIAL, Counts.of(k, n))
    assert upper == pytest.approx(formulas.sequential_upper(k, n, 0.005, 0.05))
    if k:
        spread = stats.betabinom.pmf(k, n, 1, 0.99 / 0.02)
        assert spread / stats.binom.pmf(k, n, lower) == pytest.approx(20)
    assert lower <= k / n
    mirrored = rule("recall >= 99%", method="sequential", expect=0.995)
    assert bounds(mirrored, Counts.of(n - k, n)) == pytest.approx((1 - upper, 1 - lower))


@pytest.mark.parametrize(("sign", "expect", "mean"), [("<=", 1.0, 4.0), (">=", 3.0, 1.0)])
def test_a_sequential_rate_takes_expect_towards_a_pass_and_a_spread_towards_a_fail(sign, expect, mean):
    found = bounds(rule(f"x {sign} 2 per 100 km", method="sequential", expect=expect), Counts.of(12, 500))
    passing, failing = found[::-1] if sign == "<=" else found
    spread, _ = integrate.quad(lambda r: stats.poisson.pmf(12, 5 * r) * stats.expon.pdf(r, scale=mean), 0, 30)
    assert stats.poisson.pmf(12, 5 * expect) / stats.poisson.pmf(12, 5 * passing) == pytest.approx(20)
    assert spread / stats.poisson.pmf(12, 5 * failing) == pytest.approx(20)
    assert found[0] < 2.4 < found[1]


def test_who_expects_no_failure_can_never_pass_after_one():
    assert bounds(rule("x <= 1%", method="sequential", expect=0), Counts.of(1, 1e9))[1] == 1
    assert bounds(rule("x <= 1 per km", method="sequential", expect=0), Counts.of(1, 1e9))[1] == math.inf
    judge = rule("x <= 1%", method="sequential", expect=0)
    assert verdicts(judge, Counts.of(0, [298, 299])) == ["inconclusive", "pass"]


def test_a_sequential_f1_is_the_test_of_its_proportion():
    tally = Counts.of(180, 200)
    shares = bounds(rule(f"x >= {0.9 / 1.1}", method="sequential", expect=0.96 / 1.04), tally)
    found = bounds(rule("f1 >= 0.9", method="sequential", expect=0.96), tally)
    assert found == pytest.approx([2 * j / (1 + j) for j in shares])


@pytest.mark.parametrize("classes", [(40, 900), (900, 40)])
def test_auc_is_bounded_as_a_proportion_of_the_smaller_class(classes):
    judge, tally = rule("auc >= 0.8"), of_ranks(0.91, *classes)
    assert judge.judge(tally).estimate == pytest.approx([0.91])
    assert bounds(judge, tally) == pytest.approx(formulas.clopper_pearson(0.91 * 40, 40, 0.05))


def test_six_perfectly_ranked_rows_do_not_show_a_high_auc():
    assert bounds(rule("auc >= 0.95"), of_ranks(1, 3, 3)) == pytest.approx((0.05 ** (1 / 3), 1))


@pytest.mark.parametrize(
    ("genders", "expected"),
    [
        (("Female", "Male"), (0.501244999271703, 0.611957994579946, 0.722670989888189)),
        (("Female",), (0.5261398281, 0.6671428571, 0.8081458862)),
    ],
)
def test_delongs_interval_is_that_in_the_tests_of_the_r_package_proc(real_data, genders, expected):
    with open(real_data / "asah" / "aSAH.csv") as file:
        rows = [row for row in csv.DictReader(file) if row["gender"] in genders]
    poor, good = ([float(r["ndka"]) for r in rows if r["outcome"] == kind] for kind in ("Poor", "Good"))
    wins = (np.sign(np.subtract.outer(poor, good)) + 1) / 2
    variance = wins.mean(axis=1).var(ddof=1) / len(poor) + wins.mean(axis=0).var(ddof=1) / len(good)
    found = delong(wins.mean(), variance, risk=0.025)
    assert (found.lower, wins.mean(), found.upper) == pytest.approx(expected, abs=1e-10)


def test_delongs_interval_stays_between_zero_and_one():
    found = delong(np.array([0.05, 0.95]), np.array([0.01, 0.01]), risk=0.025)
    assert found.lower == pytest.approx([0, 0.7540036])
    assert found.upper == pytest.approx([0.2459964, 1])


def test_precision_at_a_prevalence_spends_half_of_the_risk_on_each_class():
    def bayes(recall, alarms):
        return 0.01 * recall / (0.01 * recall + 0.99 * alarms)

    recall, alarms = formulas.clopper_pearson(69, 100, 0.025), formulas.clopper_pearson(60, 900, 0.025)
    judge, tally = rule("precision >= 5%", prevalence=0.01), of_two(69, 100, 60, 900, Classes)
    assert bounds(judge, tally) == pytest.approx((bayes(recall[0], alarms[1]), bayes(recall[1], alarms[0])))
    assert judge.judge(tally).estimate == pytest.approx([bayes(0.69, 60 / 900)])


def test_a_detector_that_never_fires_shows_no_precision():
    judge, tally = rule("precision >= 5%", prevalence=0.01), of_two(0, 100, 0, 900, Classes)
    assert bounds(judge, tally) == (0, 1)
    assert math.isnan(judge.judge(tally).estimate.item())


def test_an_auc_of_zero_has_a_lower_bound_of_zero():
    assert bounds(rule("auc >= 0.6"), of_ranks(0, 3, 3)) == pytest.approx((0, 1 - 0.05 ** (1 / 3)))
