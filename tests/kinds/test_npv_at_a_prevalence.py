"""The negative predictive value at a stated prevalence. Its false-pass rates are among the scenarios."""

import json

import numpy as np
import pytest
from scipy import stats

import acceptance

TABLE = "label,score\n690 × 1,0.9\n310 × 1,0.1\n60 × 0,0.9\n940 × 0,0.1\n"


def npv(miss_rate, specificity):
    return 0.99 * specificity / (0.99 * specificity + 0.01 * miss_rate)


def lower_bound(misses, positives, alarms, negatives):
    """From Clopper-Pearson bounds at 2.5% each."""
    most_missed = stats.beta.isf(0.025, misses + 1, positives - misses)
    return npv(most_missed, 1 - stats.beta.isf(0.025, alarms + 1, negatives - alarms))


def test_it_follows_from_bayes_rule(check):
    (only,) = check(TABLE, criterion="npv >= 99.6%", prevalence="1%").slices
    assert (only.estimate, only.lower) == pytest.approx((npv(0.31, 0.94), lower_bound(310, 1000, 60, 1000)))
    assert only.verdict == "pass"


@pytest.mark.parametrize(("expect", "miss_rate"), [(None, 0.31), (npv(0.25, 0.94), 0.25)])
def test_a_planned_test_passes_about_as_often_as_planned(write, expect, miss_rate):
    write("t.csv", TABLE)
    data = {"path": "t.csv", "correlated_by": "none", "actual": "label == 1", "predicted": "score >= 0.5"}
    requirement = {"id": "R", "criterion": "npv >= 99.6%", "prevalence": "1%", "expect": expect}
    plan = json.loads(acceptance.plan({"data": {"t": data}, "requirements": [requirement]}).to_json())
    each = round(plan["requirements"][0]["slices"][0]["needed"] / 2)  # the classes are as in the pilot
    rng = np.random.default_rng(1)
    misses, alarms = rng.binomial(each, miss_rate, 20_000), rng.binomial(each, 0.06, 20_000)
    assert (lower_bound(misses, each, alarms, each) >= 0.996).mean() == pytest.approx(0.8, abs=0.03)
