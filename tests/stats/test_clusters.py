"""The bounds for correlated rows and for `mix`, against their formulas."""

from itertools import product

import formulas
import numpy as np
import pytest
from formulas import bounds, of_drives, of_strata, of_tracks, rule
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats

from acceptance.stats.clusters import effective_trials
from acceptance.stats.dispersion import dispersion
from acceptance.stats.tallies import ClusterSums

TRACKS = st.lists(st.integers(1, 400).flatmap(lambda m: st.tuples(st.integers(0, m), st.just(m))), min_size=1)
DRIVES = st.lists(st.tuples(st.integers(0, 40), st.floats(0.5, 500)), min_size=1)
CONFIDENCES = st.sampled_from([0.6, 0.95, 0.999])


def close(values):
    return pytest.approx(values, rel=1e-7, abs=1e-12)


@given(TRACKS, CONFIDENCES, st.sampled_from([0, 50, 1000]))
@example([(1, 30)] * 99 + [(30, 30)], 0.99, 0)  # the two levels decide the upper bound
@example([(29, 30)] * 99 + [(0, 30)], 0.99, 0)  # and the lower one
@example([(1, 2)] * 50, 0.95, 0)  # the rows decide
@example([(0, 30), (0, 5), (0, 1)], 0.95, 0)
@example([(30, 30), (5, 5), (1, 1)], 0.95, 0)
def test_the_worst_cluster_bound_follows_its_formula(tracks, confidence, largest):
    found = bounds(rule("x <= 1%", confidence, largest_cluster=largest), of_tracks(tracks))
    assert found == close(formulas.worst_cluster(tracks, 1 - confidence, largest))


@pytest.mark.parametrize("length", [1, 30])
@pytest.mark.parametrize(("k", "n"), [(0, 299), (1, 2), (3, 1000), (50, 100), (99, 100), (7, 7)])
def test_equal_tracks_that_fail_as_a_whole_count_as_one_trial_each(k, n, length):
    tracks = [(length, length)] * k + [(0, length)] * (n - k)
    assert bounds(rule("x <= 1%"), of_tracks(tracks)) == close(formulas.clopper_pearson(k, n, 0.05))


@pytest.mark.parametrize("k", [0, 3])
def test_a_recall_next_to_one_keeps_the_digits_of_its_miss_rate(k):
    n = 1e10
    sums = ClusterSums(*(np.array([value]) for value in (n - k, n, n, n - k, n - k, n, 1.0)))
    lower, _ = bounds(rule("recall >= 99%"), sums)
    assert 1 - lower == pytest.approx(formulas.garwood(k, n, 0.05)[1], rel=1e-5, abs=0)


def test_clusters_that_weigh_the_same_have_no_floor_from_rows():
    tracks = [(0.1, 1), (0.2, 1), (0.15, 1)] * 40
    found = bounds(rule("x <= 20%"), of_tracks(tracks))
    assert found == close(formulas.worst_cluster(tracks, 0.05))
    assert found[1] < 0.18 < formulas.clopper_pearson(18, 120, 0.05)[1]


def test_two_clean_tracks_are_worth_two_trials():
    for failures_are_events, events in ((True, 0), (False, 1500)):
        tally = of_tracks([(events, 1500)] * 2)
        assert effective_trials(failures_are_events, tally.events, tally.size, tally) == close([2])


def test_tracks_are_never_worth_more_trials_than_they_have_rows():
    tally = of_tracks([(1, 2)] * 50)
    assert effective_trials(True, tally.events, tally.size, tally) == [100]


@given(DRIVES, st.integers(1, 12), CONFIDENCES)
@example([(1, 100)] * 50, 1, 0.95)
@example([(9, 100)], 3, 0.95)
@example([(40, 100), (0, 100)], 1, 0.95)
@example([(1, 100)] * 20 + [(0, 100)] * 80, 30, 0.999)
def test_the_burst_bound_follows_its_formula(drives, burst, confidence):
    found = bounds(rule("x <= 1 per 1,000 km", confidence, burst=burst), of_drives(drives, burst))
    assert found == close([1000 * bound for bound in formulas.burst_bound(drives, burst, 1 - confidence)])


@pytest.mark.parametrize("k", [0, 1, 12])
def test_full_bursts_count_as_one_event_each(k):
    found = bounds(rule("x <= 1 per km", burst=5), of_drives([(5, 300)] * k + [(0, 300)] * (100 - k), 5))
    assert found == close(formulas.garwood(k, 30_000 / 5, 0.05))


@pytest.mark.parametrize("night", [0, 1, 20])
def test_a_mix_follows_its_formula_as_a_miss_rate_a_recall_and_a_rate(night):
    tally = of_strata([(0.7, 10, 10_000), (0.3, night, 200)])
    total = 0.7e-3 + 0.0015 * night
    lower, upper = formulas.weighted(total, 10 * 0.7e-4**2 + night * 0.0015**2, 0.0015, 0.05)
    for criterion, expected in (
        ("x <= 1%", (total, lower, upper)),
        ("x >= 99%", (1 - total, 1 - upper, 1 - lower)),
        ("x <= 1 per 100 km", (100 * total, 100 * lower, 100 * upper)),
    ):
        judge = rule(criterion, mixed=True)
        assert (judge.judge(tally).estimate.item(), *bounds(judge, tally)) == close(expected)


def test_a_mix_in_the_shares_that_were_tested_is_garwoods_bound():
    tally = of_strata([(0.75, 4, 3000), (0.25, 7, 1000)])
    assert bounds(rule("x <= 1 per km", mixed=True), tally) == close(formulas.garwood(11, 4000, 0.05))


def test_a_mixed_proportion_stays_within_one():
    judged = rule("x <= 50%", mixed=True).judge(of_strata([(0.5005, 2e9, 2e9), (0.5005, 2e9, 2e9)]))
    assert (judged.estimate, judged.bounds.lower, judged.bounds.upper) == (1, 1, 1)


def test_a_well_tested_stratum_does_not_hide_what_a_thin_one_may_hold():
    """With no miss in 100 night trials, Fay and Feuer's own bound allows for 3.4 of them at 99%, not 4.6."""
    _, upper = bounds(rule("x <= 5%", 0.99, mixed=True), of_strata([(0.5, 10**6, 10**8), (0.5, 0, 100)]))
    assert upper >= 0.5 * 0.01 + 0.5 * formulas.clopper_pearson(0, 100, 0.01)[1]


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


def test_a_tiny_miss_rate_keeps_its_digits():
    n = 1e14
    sums = ClusterSums(*(np.array([value]) for value in (3.0, n, n, 3.0, 3.0, n, 1.0)))
    _, upper = bounds(rule("x <= 1%"), sums)
    assert upper == pytest.approx(formulas.garwood(3, n, 0.05)[1], rel=1e-7, abs=0)
