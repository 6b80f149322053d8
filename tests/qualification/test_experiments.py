"""The experiments measure what they claim to, and the methods page reports them."""

import re
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import acceptance
from acceptance.kinds.dispatch import KINDS
from acceptance.kinds.rule import Feature
from acceptance.qualification import samples
from acceptance.qualification.chances import Role, binomial, poisson, rule
from acceptance.qualification.populations import drives, tracks
from acceptance.qualification.scenarios import all_scenarios
from acceptance.qualification.scenarios.independent import trials
from acceptance.qualification.scenarios.sequential import every_look
from acceptance.stats.tallies import Counts

PAGE = (Path(__file__).parents[2] / "docs" / "methods.md").read_text(encoding="utf-8")


def test_enumerated_counts_have_their_distributions():
    for count, known in (
        (binomial(10**9, 1e-6), stats.binom(10**9, 1e-6)),
        (poisson(0.3), stats.poisson(0.3)),
    ):
        assert count.probabilities == pytest.approx(known.pmf(count.values), rel=1e-5)
        assert count.probabilities.sum() == pytest.approx(1, abs=1e-5)


def test_299_trials_pass_as_often_as_none_of_them_fails():
    assert trials(299, 0.01)(rule("x <= 1%"), 0, None).passing == pytest.approx(0.99**299)


def test_the_few_looks_that_are_enumerated_see_all_that_every_look_would():
    judge, running, passed = rule("x <= 10%", method="sequential", expect=0.04), np.ones(1), 0
    for n in range(1, 201):
        running = np.convolve(running, [0.9, 0.1])
        stops = judge.judge(Counts.of(np.arange(n + 1), n)).passed
        passed, running = passed + running[stops].sum(), running * ~stops
    assert every_look(lambda n: binomial(n, 0.1), 200)(judge, 0, None).passing == pytest.approx(passed)


def test_populations_have_the_truth_that_was_asked_for():
    for misses in ("in whole tracks", "in parts of tracks", "one to a track", "in the longest tracks"):
        assert tracks("log-normal", misses, 0.01).truth == pytest.approx(0.01)
    assert drives("of 1 to 9", 0.3).truth == pytest.approx(0.003, rel=0.02)  # less its rarest drives


def rows_of(domain, counts):
    kinds = np.repeat(np.arange(len(domain.share)), counts[0].astype(int))
    cells = (
        (n, light, domain.events[k, s], domain.size[k, s])
        for n, k in enumerate(kinds)
        for s, light in enumerate(["day", "night"])
    )
    return pd.DataFrame([cell for cell in cells if cell[3]], columns=["id", "light", "y", "m"])


@pytest.mark.parametrize("mixed", [False, True])
@pytest.mark.parametrize("burst", [None, 6])
def test_a_simulated_tally_gives_the_bounds_that_check_gives_on_its_rows(burst, mixed):
    part = drives("of 1 to 9", 1) if burst else tracks("geometric", "in parts of tracks", 0.05)
    strata = ((1, 0), (0, 1), (1, 1)) if mixed else ((1, 0),)
    domain = samples.Domain.of((0.7, 0.3), *((part, 1 / len(strata), where) for where in strata))
    counts = samples.draw(domain.share, 300, 1, np.random.default_rng(4))
    if mixed:
        tally = samples.of_domain(domain, counts, is_rate=bool(burst))
    else:
        tally = samples.of_drives(part, counts) if burst else samples.of_tracks(part, counts)
    own = {"burst": burst, "exposure": {"km": "m"}, "metrics": {"x": {"events": "y"}}}
    data = own if burst else {"metrics": {"x": {"events": "y", "trials": "m"}}}
    criterion, mix = "x <= 1 per km" if burst else "x <= 10%", {"mix": {"light": {"day": 0.7, "night": 0.3}}}
    spec = {
        "data": {"d": {"correlated_by": "id", "conditions": {"light": ["day", "night"]}, **data}},
        "requirements": [{"id": "R", "criterion": criterion, **(mix if mixed else {})}],
    }
    (found,) = acceptance.check(spec, data={"d": rows_of(domain, counts)}).requirements[0].slices
    bounds = rule(criterion, burst=burst or 1, mixed=mixed).judge(tally).bounds
    assert (found.lower, found.upper) == pytest.approx((bounds.lower.item(), bounds.upper.item()), rel=5e-4)


def test_the_page_has_a_row_for_every_method_and_every_false_statement():
    scenarios = all_scenarios()
    for name in {scenario.method for scenario in scenarios}:
        count = sum(one.method == name and one.role is Role.AT_LIMIT for one in scenarios)
        assert f"\n| {name} | {count} | " in PAGE
    assert all(
        f"| {one.method} | {one.description} |" in PAGE for one in scenarios if one.role is Role.MISSTATED
    )


@pytest.mark.parametrize(
    "kind", [kind for kind in KINDS.values() if kind.why_no_others], ids=lambda k: k.__name__
)
def test_the_page_lists_what_each_kind_goes_with_and_why_with_nothing_else(kind):
    rows = [
        line.rsplit("|", 2)[0] for line in PAGE.splitlines() if line.endswith(f"| {kind.why_no_others} |")
    ]
    listed = [{name for name in get_args(Feature) if re.search(rf"\b{name}\b", row)} for row in rows]
    assert kind.features in listed
