import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

from acceptance import InputError, check, plan

WILKS = {  # OpenTURNS' sample sizes, for 0 to 4 failures
    ("10%", "90%"): (22, 38, 52, 65, 78),
    ("10%", "95%"): (29, 46, 61, 76, 89),
    ("5%", "90%"): (45, 77, 105, 132, 158),
    ("5%", "95%"): (59, 93, 124, 153, 181),
}


@pytest.mark.parametrize(("limit", "confidence"), WILKS)
def test_the_smallest_tests_are_those_of_wilks(limit, confidence):
    found = tuple(plan(f"miss_rate <= {limit}", confidence=confidence, allow=k).trials for k in range(5))
    assert found == WILKS[limit, confidence]


def test_two_risk_plans_match_acceptance_sampling_and_clinfun():
    first = plan("miss_rate <= 15%", confidence="92.5%", expect="5%", power="95%")
    second = plan("miss_rate <= 40%", confidence="90%", expect="30%", power="90%")
    assert (first.trials, first.allowed, second.trials, second.allowed) == (80, 7, 156, 54)


@pytest.mark.parametrize(
    ("limit", "confidence", "n", "c", "true", "chance"),
    [
        (0.15, 0.925, 20, 0, 0.05, 0.35848592),  # AcceptanceSampling's manual
        (0.15, 0.925, 20, 0, 0.15, 0.03875953),
        (0.4, 0.9, 156, 54, 0.4, 0.09760318),  # clinfun's ph2single
        (0.4, 0.9, 156, 54, 0.3, 0.90938992),
        (0.4, 0.9, 159, 55, 0.4, 0.09412761),
    ],
)
def test_a_budget_has_the_published_operating_characteristic(limit, confidence, n, c, true, chance):
    found = plan(f"miss_rate <= {limit}", confidence=confidence, budget=n, expect=true)
    assert (found.allowed, found.power) == (c, pytest.approx(chance, abs=5e-9))


def test_the_smallest_test_comes_with_the_rule_of_three_and_the_chances_of_better_systems():
    found = plan("miss_rate <= 1%")
    assert (found.trials, found.allowed, found.rule_of_three, found.power) == (299, 0, 300, None)
    assert [c["power"] for c in found.chances] == pytest.approx([0.995**299, 0.998**299, 0.999**299])
    assert [(o["allowed"], o["trials"]) for o in found.options[:3]] == [(0, 299), (1, 473), (2, 628)]


def test_two_sides_halve_the_risk():
    assert plan("recall >= 99%", sides=2).trials == math.ceil(math.log(0.025) / math.log(0.99))


def test_one_fatality_in_92_million_miles_takes_rands_275_million():
    assert round(plan("fatalities <= 1.09 per 100,000,000 miles").exposure / 1e6) == 275


@pytest.mark.parametrize(
    ("limit", "expect", "power"),
    [
        (0.01, 0.005, 0.8),
        (0.01, 0.005, 0.9),
        (0.3, 0.25, 0.8),
        (0.5, 0.46, 0.6),
        (0.9, 0.8, 0.95),
        (0.05, 0, 0.8),
    ],
)
def test_the_smallest_and_the_steady_size_agree_with_trying_every_size(limit, expect, power):
    n = np.arange(1, 6000)
    k = stats.binom.ppf(0.05, n, limit)
    k -= stats.binom.cdf(k, n, limit) > 0.05
    enough = stats.binom.cdf(k, n, expect) >= power
    found = plan(f"miss_rate <= {limit}", expect=expect, power=power)
    assert (found.trials, found.allowed) == (n[enough][0], k[enough][0])
    assert found.steady["trials"] == n[~enough][-1] + 1


def test_a_rate_is_planned_as_the_poisson_distribution_has_it():
    found = plan("brakes <= 1e-9 per h", expect="0.9e-9 per h")
    k = np.arange(2000)
    hours = stats.gamma.isf(0.05, k + 1) / 1e-9
    first = np.argmax(stats.poisson.cdf(k, hours * 0.9e-9) >= 0.8)
    assert (found.allowed, found.exposure) == (first, pytest.approx(hours[first]))


def test_a_rate_with_a_limit_from_below_needs_events():
    found = plan("hits >= 1 per km", expect="2 per km")
    assert found.allowed is None
    assert stats.poisson.sf(found.events_needed - 1, found.exposure) <= 0.05
    assert stats.poisson.sf(found.events_needed - 1, 2 * found.exposure) == pytest.approx(0.8)


def verdict(criterion, confidence, sides, events, size):
    metric = {"events": "k"} if " per " in criterion else {"events": "k", "trials": "n"}
    data = {"t": {"correlated_by": "none", "exposure": {"km": "n"}, "metrics": {"m": metric}}}
    requirement = {"id": "R", "criterion": criterion, "confidence": confidence, "sides": sides}
    table = pd.DataFrame({"k": [events], "n": [size]})
    return check({"data": data, "requirements": [requirement]}, {"t": table}).verdict


@settings(max_examples=20)
@example("m <= 3 per 10,000 km", 0.8, 1, 0)
@given(
    st.sampled_from(["m <= 1%", "m < 30%", "m <= 1e-7", "m >= 99.9%", "m > 60%", "m <= 3 per 10,000 km"]),
    st.sampled_from([0.8, 0.95, 0.999]),
    st.sampled_from([1, 2]),
    st.integers(0, 1200),
)
def test_check_passes_the_plan_and_nothing_less(criterion, confidence, sides, allow):
    found = plan(criterion, confidence=confidence, sides=sides, allow=allow).to_dict()
    size = found.get("trials") or found["exposure"]
    less = size - 1 if "trials" in found else size * (1 - 1e-9)
    verdicts = [
        verdict(criterion, confidence, sides, k if "<" in criterion else n - k, n)
        for k, n in ((allow, size), (allow, less), (allow + 1, size))
    ]
    assert [v == "pass" for v in verdicts] == [True, False, False]


def test_a_budget_says_what_it_can_show():
    found = plan("brakes <= 1 per 10,000 km", budget="50,000 miles", expect="0.3 per 10,000 km")
    km = 50_000 * 1.609344
    assert (found.exposure, found.allowed) == (pytest.approx(km), 3)
    assert found.budget["shows"][0] == {"count": 0, "limit": pytest.approx(-math.log(0.05) / km * 1e4)}
    assert found.budget["likely"]["count"] == stats.poisson.ppf(0.8, km * 0.3e-4)


def test_a_budget_that_is_too_small_says_so():
    found = plan("miss_rate <= 1%", budget=298)
    assert found.allowed is None
    assert "No result of 298 trials can show" in str(found)


def test_a_margin_gets_the_exact_size_beside_the_normal_one():
    def width(n):
        return stats.beta.ppf(0.975, 0.95 * n + 1, 0.05 * n) - stats.beta.ppf(0.025, 0.95 * n, 0.05 * n + 1)

    found = plan("recall >= 95%", margin="1%")
    assert width(found.trials) <= 0.02 < width(found.trials - 1)
    assert found.margin["trials_by_normal"] == math.ceil(1.959964**2 * 0.95 * 0.05 / 0.01**2)


def test_a_limit_is_derived_from_the_accepted_harm():
    found = plan("brakes", harm="1e-8/h", p_exposure=0.05, p_uncontrolled="10%", p_severity=0.01)
    assert (found.limit, found.unit) == (2e-4, "h")
    assert "1e-8 / (0.05 × 0.1 × 0.01) = 0.0002 per h" in str(found)
    assert plan(harm="1 per million km").limit == 1  # a chance that is not given is 100%


def test_f1_and_quantiles_are_planned_as_the_shares_that_judge_them():
    assert plan("p99(abs(error)) <= 0.5", expect="0.5%").trials == 1941
    assert plan("f1 >= 0.9").trials == math.ceil(math.log(0.05) / math.log(0.9 / 1.1))


@pytest.mark.parametrize(
    ("criterion", "options", "said"),
    [
        ("miss_rate <= 1%", {"expect": "1%"}, "no better than the limit"),
        ("recall >= 99%", {"expect": "0.5%"}, "above the limit"),
        ("b <= 1 per km", {"expect": "1 per mile", "budget": "9 h"}, "must be in km"),
        ("b <= 1 per km", {"expect": "0.5"}, "must be a rate"),
        ("b <= 1 per km", {"expect": "0.9999999 per km"}, "1e9 failures"),
        ("b >= 1 per km", {"allow": 0}, "wants events"),
        ("miss_rate <= 1e-20", {}, "1e15 trials"),
        ("miss_rate <= 1%", {"expect": "0.999%", "sequential": True}, "plan a fixed size"),
        ("miss_rate <= 1%", {"power": "90%"}, "needs --expect"),
        ("miss_rate <= 1%", {"sequential": True}, "needs --expect"),
        ("miss_rate <= 1%", {"expect": "0.5%", "power": 80}, "Did you mean 80%"),
        ("miss_rate <= 1%", {"expect": "0.5%", "power": 1}, "at most 99.9999%"),
        ("miss_rate <= 1%", {"expect": "0.5%", "allow": 0}, "Give one of them"),
        ("miss_rate <= 1%", {"budget": 10, "margin": "1%"}, "Give one of them"),
        ("miss_rate <= 1%", {"allow": -1}, "whole number"),
        ("miss_rate <= 1%", {"budget": "500 km"}, "whole number of trials"),
        ("miss_rate <= 1%", {"budget": "1.000"}, "two ways"),
        ("miss_rate <= 1%", {"budget": "1.5"}, "whole number"),
        ("miss_rate <= 1%", {"margin": 0}, "more than zero"),
        ("miss_rate <= 1%", {"sides": 3}, "1 or 2"),
        ("miss_rate <= 1%", {"p_severity": 0.1}, "needs --harm"),
        ("miss_rate <= 1%", {"harm": "1e-8/h"}, "just the name"),
        ("miss_rate <= 1%", {"only": "R"}, "requirement file"),
        ("miss_rate <= baseline + 1%", {}, "baseline's results"),
        ("b", {"harm": "1e-8/h", "p_exposure": 0}, "any rate"),
        ("recall", {}, "neither a file nor a criterion"),
    ],
)
def test_a_question_with_no_answer_gets_its_reason(criterion, options, said):
    with pytest.raises(InputError, match=said):
        plan(criterion, **options)
