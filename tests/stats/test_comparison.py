"""A release against its baseline."""

import math

import formulas
import pytest
from formulas import bounds, of_pairs, of_two, rule, verdicts
from hypothesis import example, given, settings
from hypothesis import strategies as st

from acceptance.stats.tallies import Releases

COUNTS = st.integers(1, 900).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))
DIFFERENCE, RATIO = rule("x <= baseline + 0.5%"), rule("x <= 1.2 * baseline")


def part(k, n, exact=formulas.clopper_pearson):
    return k / n, *exact(k, n, 0.05)


@given(COUNTS, COUNTS)
def test_a_difference_lies_between_square_and_add_and_the_plain_sum_of_the_limits(new, old):
    lower, upper = bounds(DIFFERENCE, of_two(*new, *old))
    ours, theirs = part(*new), part(*old)
    inner = formulas.square_and_add(ours, theirs)
    assert ours[1] - theirs[2] - 1e-9 <= lower <= inner[0] + 1e-9
    assert inner[1] - 1e-9 <= upper <= ours[2] - theirs[1] + 1e-9


@given(COUNTS, COUNTS)
@example((1, 55), (0, 1))
@example((150, 1527), (1, 115))
@example((20, 20), (0, 42))
@example((0, 20), (42, 42))
@example((700, 1000), (1, 3))
def test_an_unpaired_difference_follows_its_formula(new, old):
    parts = (1, *new), (-1, *old)
    assert bounds(DIFFERENCE, of_two(*new, *old)) == pytest.approx(formulas.mover(parts, 0.05))
    found = bounds(rule("x <= baseline per km", 0.99), of_two(*new, *old))
    assert found == pytest.approx(formulas.mover(parts, 0.01, rates=True))


@pytest.mark.parametrize(
    "cells",
    [
        (3, 2, 98, 2000),
        (0, 1, 1, 5),
        (1, 0, 1, 2),
        (20, 19, 1, 40),
        (1, 30, 2, 40),
        (9, 0, 3, 100),
        (2, 9, 0, 100),
    ],
)
def test_paired_bounds_are_gaffkes(cells):
    new, old, both, n = cells
    changes = [(1, 1)] * new + [(-1, 1)] * old + [(0, 1)] * (n - new - old)
    expected = (
        formulas.gaffke_lower(changes, (-1, 1), 0.05, (-1, 1)),
        formulas.gaffke_upper(changes, (1, 1), 0.05, (-1, 1)),
    )
    assert bounds(DIFFERENCE, of_pairs(*cells)) == pytest.approx(expected, rel=1e-5)
    failures = [(1, 0)] * new + [(0, 1)] * old + [(1, 1)] * both
    expected = (
        formulas.gaffke_lower(failures, (0, 1), 0.05, (0, 1e6)),
        formulas.gaffke_upper(failures, (1, 0), 0.05, (0, 1e6)),
    )
    assert bounds(RATIO, of_pairs(*cells)) == pytest.approx(expected, rel=1e-5)


def test_unpaired_clusters_take_each_releases_own_bound_at_half_of_the_risk():
    new, old = [(0, 10)] * 50 + [(4, 10), (1, 3)], [(0, 8)] * 40 + [(2, 8)] * 9
    (new_low, new_high), (old_low, old_high) = (formulas.gaffke(each, 0.025, 10) for each in (new, old))
    tally = Releases(formulas.of_tracks(new), formulas.of_tracks(old))
    found = bounds(rule("x <= baseline + 1%", largest_cluster=10), tally)
    assert found == pytest.approx((new_low - old_high, new_high - old_low), rel=1e-5)
    found = bounds(rule("x <= 2 * baseline", largest_cluster=10), tally)
    assert found == pytest.approx((new_low / old_high, new_high / old_low), rel=1e-5)


def test_with_many_events_a_difference_is_plain_square_and_add():
    expected = formulas.square_and_add(part(150, 10_000), part(100, 10_000))
    assert bounds(DIFFERENCE, of_two(150, 10_000, 100, 10_000)) == pytest.approx(expected, abs=1e-5)
    expected = formulas.square_and_add(part(150, 2e4, formulas.garwood), part(100, 2e4, formulas.garwood))
    found = bounds(rule("x <= baseline + 1 per 1,000 km"), of_two(150, 2e4, 100, 2e4))
    assert found == pytest.approx([1000 * bound for bound in expected], abs=1e-2)


@settings(max_examples=10)
@given(COUNTS, COUNTS)
def test_swapping_the_releases_mirrors_the_difference_and_inverts_the_ratio(new, old):
    lower, upper = bounds(DIFFERENCE, of_two(*new, *old))
    assert bounds(DIFFERENCE, of_two(*old, *new)) == pytest.approx((-upper, -lower))
    if new[0] and old[0]:
        lower, upper = bounds(RATIO, of_two(*new, *old))
        assert bounds(RATIO, of_two(*old, *new)) == pytest.approx((1 / upper, 1 / lower))


def test_a_paired_difference_depends_only_on_the_pairs_that_differ():
    found = bounds(DIFFERENCE, of_pairs(3, 2, 198, 2000))
    assert found == pytest.approx(bounds(DIFFERENCE, of_pairs(3, 2, 0, 2000)))
    assert found == pytest.approx(formulas.square_and_add(part(3, 2000), part(2, 2000)), rel=0.1)
    assert verdicts(DIFFERENCE, of_pairs(3, 2, 198, 2000)) == ["pass"]
    assert verdicts(DIFFERENCE, of_two(201, 2000, 200, 2000)) == ["inconclusive"]


def test_with_nothing_newly_caught_the_upper_bound_is_that_of_the_newly_missed():
    _, upper = bounds(DIFFERENCE, of_pairs(4, 0, 10, 539))
    assert upper == pytest.approx(formulas.clopper_pearson(4, 539, 0.05)[1])


def test_paired_recall_mirrors_paired_miss_rate():
    lower, upper = bounds(DIFFERENCE, of_pairs(9, 2, 30, 800))
    found = bounds(rule("recall >= baseline - 0.5%"), of_pairs(9, 2, 30, 800, count_failures=False))
    assert found == pytest.approx((-upper, -lower))


def test_a_paired_ratio_of_recalls_counts_what_both_releases_found():
    found = bounds(rule("recall >= 0.9 * baseline"), of_pairs(9, 2, 30, 800, count_failures=False))
    assert found == pytest.approx(bounds(RATIO, of_pairs(2, 9, 759, 800)))


def test_with_many_events_a_ratio_has_the_bounds_of_its_logarithm():
    """Katz's standard error for two samples, and its counterpart for pairs."""
    for tally, error in (
        (of_two(30_000, 1e6, 50_000, 2e6), math.sqrt(1 / 30_000 - 1e-6 + 1 / 50_000 - 0.5e-6)),
        (of_pairs(10_000, 5000, 20_000, 1e7), math.sqrt(15_000 / 30_000 / 25_000)),
    ):
        assert RATIO.judge(tally).estimate == pytest.approx([1.2])
        found = [math.log(bound / 1.2) / error for bound in bounds(RATIO, tally)]
        assert found == pytest.approx([-1.645, 1.645], rel=0.02)


@pytest.mark.parametrize("criterion", ["x <= 1.2 * baseline", "x <= 1.2 * baseline per km"])
def test_a_baseline_without_events_shows_no_ratio(criterion):
    judge = rule(criterion)
    assert bounds(judge, of_two(0, 5000, 0, 5000)) == (0, math.inf)
    assert math.isnan(judge.judge(of_two(0, 5000, 0, 5000)).estimate.item())
    assert judge.judge(of_two(40, 5000, 0, 5000)).estimate.item() == math.inf
    assert verdicts(judge, of_two([0, 1, 40, 0], 5000, [0, 0, 0, 40], 5000)) == [
        "inconclusive",
        "inconclusive",
        "fail",
        "pass",
    ]
    assert bounds(judge, of_two(0, 5000, 40, 5000))[0] == 0


def test_a_ratio_of_rates_is_the_odds_of_the_releases_share_of_all_events():
    lower, upper = formulas.clopper_pearson(11, 32, 0.05)
    found = bounds(rule("x <= 2 * baseline per 100 km"), of_two(11, 800, 21, 3011))
    assert found == pytest.approx([p / (1 - p) * 3011 / 800 for p in (lower, upper)])


def test_the_estimate_of_a_difference_of_rates_is_per_the_criterions_amount():
    judged = rule("x <= baseline + 1 per 1,000 km").judge(of_two(30, 10_000, 10, 5000))
    assert judged.estimate.item() == 1


def test_equal_releases_have_a_ratio_of_one():
    assert RATIO.judge(of_two(10, 300, 20, 600)).estimate == [1]


@pytest.mark.parametrize("judge", [DIFFERENCE, RATIO])
def test_a_slices_bounds_do_not_depend_on_the_other_slices(judge):
    slices = [(700, 1000, 1, 3), (150, 1527, 1, 115), (1, 5, 400, 900), (30, 40, 2, 9)]
    together = judge.judge(of_two(*zip(*slices, strict=True))).bounds
    assert list(zip(together.lower, together.upper, strict=True)) == [
        bounds(judge, of_two(*one)) for one in slices
    ]
