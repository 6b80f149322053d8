"""Plans for `sample`, `weight` and `labels_reveal`, held against simulations that the rule itself judges."""

import numpy as np
import pandas as pd
import pytest
from pools import SAMPLE, write_file

import acceptance
from acceptance.checking.loading import load
from acceptance.kinds.dispatch import rule_of
from acceptance.qualification import samples
from acceptance.qualification.populations import kinds

RUNS = 1500


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pool(catches=0.8, marks=0.02, one_in=5, **more):
    return {"key": "id", "sample": SAMPLE | {"catches": catches, "marks": marks, "one_in": one_in}, **more}


def planned(data, criterion="lost <= 1%", power="90%", **requirement):
    plan = acceptance.plan(write_file(data, criterion, **{"expect": "0.5%"} | requirement), power=power)
    return plan, plan.requirements[0]


def drawn(rate, catches, marks, one_in):
    """The labelled rows of a pool, with weights as shares of `one_in`."""
    caught, missed, light = rate * catches, rate * (1 - catches), 1 / one_in
    unflagged = [(1, 1, missed * light), (0, 1, (1 - marks - missed) * light)]
    return kinds((light, light, caught), (0, light, marks - caught), *unflagged)


def passes(population, looks, *, is_rate=False):
    """For each run and each of the numbers of rows, whether the requirement in r.yaml has passed by then."""
    rule, generator = rule_of(load("r.yaml").requirements[0]), np.random.default_rng(5)
    counts = np.cumsum(
        [samples.draw(population.share, n, RUNS, generator) for n in np.diff([0, *looks])], axis=0
    )
    passed = [rule.verdicts(samples.of_weighted(population, each, is_rate=is_rate)).passed for each in counts]
    return np.logical_or.accumulate(passed)


@pytest.mark.parametrize("flag", [(0.5, 0.02, 4), (0.8, 0.02, 5), (0.95, 0.01, 8), (0.1, 0.1, 3)])
@pytest.mark.parametrize(
    ("limit", "expect", "power"), [(0.01, 0.005, 0.9), (0.01, 0.002, 0.8), (0.1, 0.01, 0.8)]
)
def test_a_fixed_number_of_labels_passes_as_often_as_planned(flag, limit, expect, power):
    _, requirement = planned(pool(*flag), f"lost <= {limit:.0%}", power, expect=expect)
    (sized,) = requirement["slices"]
    assert sized["power"] >= power
    assert passes(drawn(expect, *flag), [sized["planned"]]).mean() == pytest.approx(sized["power"], abs=0.05)


@pytest.mark.parametrize("flag", [(0.5, 0.02, 4), (0.8, 0.02, 5), (0.95, 0.01, 8)])
def test_a_sequential_test_passes_as_often_and_as_soon_as_planned(flag):
    (sized,) = planned(pool(*flag), method="sequential")[1]["slices"]
    looks = np.linspace(0, sized["planned"], 61)[1:].astype(int)
    passed = passes(drawn(0.005, *flag), looks)
    assert passed[-1].mean() == pytest.approx(sized["power"], abs=0.05)
    labels = np.where(passed[-1], looks[passed.argmax(axis=0)], looks[-1])
    assert labels.mean() == pytest.approx(sized["average"], rel=0.1)


def test_a_good_flag_needs_less_than_half_of_the_2546_labels():
    plan, requirement = planned(pool(), method="sequential")
    figures = requirement["sampling"]
    assert figures["unweighted"] == 2546 and figures["labels"] < 2546 / 2 < 2546 < figures["pool"]
    assert figures["best_one_in"] in (4, 5, 6)
    assert "saves nothing" not in plan.to_text() and "5 (stated" in plan.to_html()


@pytest.mark.parametrize("method", ["auto", "sequential"])
def test_a_useless_flag_is_said_to_save_nothing(method):
    plan, requirement = planned(pool(catches=0.02), method=method)
    assert requirement["sampling"]["best_one_in"] == 1
    assert "saves nothing" in plan.to_text() and "one_in: 1" in plan.to_text()


def test_a_pool_without_labels_can_be_planned():
    pd.DataFrame({"id": range(99), "odd": 0, "miss": None}).to_csv("t.csv", index=False)
    assert planned(pool())[1]["slices"][0]["in_hand"] == 0


def test_a_rate_is_planned_in_labelled_exposure():
    data = pool(exposure={"km": "km"})
    (sized,) = planned(data, "lost <= 1 per 1,000 km", expect="0.5 per 1,000 km")[1]["slices"]
    passed = passes(drawn(0.0005, 0.8, 0.02, 5), [int(sized["planned"])], is_rate=True)  # rows of 1 km
    assert passed.mean() == pytest.approx(sized["power"], abs=0.05)


def test_tracks_that_may_be_three_times_their_mean_need_three_times_as_many():
    rows = planned(pool())[1]["slices"][0]["planned"]
    tracks = planned(pool(correlated_by="track", largest_cluster=30, typical_cluster=10))[1]
    assert (tracks["unit"], tracks["slices"][0]["planned"]) == ("clusters", pytest.approx(3 * rows, rel=0.02))


def test_weights_save_nothing_until_results_show_that_failures_are_light():
    data = {"weight": "w", "largest_weight": 1.1}
    plan, requirement = planned(data)
    assert requirement["slices"][0]["planned"] == pytest.approx(1.1 * 2546, rel=0.03)
    assert "saves nothing" in plan.to_text()
    runs = [(1.1, 0)] * 8990 + [(1.1, 1)] * 9 + [(0.1, 0)] * 600 + [(0.1, 1)] * 400
    pd.DataFrame(runs, columns=["w", "miss"]).to_csv("t.csv", index=False)
    plan, requirement = planned(data)
    (sized,) = requirement["slices"]
    assert sized["planned"] < 0.7 * 2546 and "saves nothing" not in plan.to_text()
    population = kinds((0, 1, 8990), (1, 1, 9), (0, 1 / 11, 600), (1 / 11, 1 / 11, 400))
    assert passes(population, [sized["planned"]]).mean() == pytest.approx(sized["power"], abs=0.05)


@pytest.mark.parametrize("method", ["auto", "sequential"])
def test_poor_labels_are_planned_at_the_limit_times_what_they_show(method):
    poor = planned({"labels_reveal": "90%"}, method=method)[1]["slices"][0]
    assert poor["planned"] == planned({}, "lost <= 0.9%", method=method)[1]["slices"][0]["planned"]


def test_a_weighted_mean_is_not_planned_as_if_it_had_no_weights():
    with pytest.raises(acceptance.InputError, match="no plan for a mean with 'sample'"):
        planned(pool(), "mean(miss) <= 0.01", expect=0.005, range=[0, 1])


def test_a_sampled_rate_with_a_limit_from_below_is_not_planned():
    data = pool(correlated_by="row", burst=1, largest_exposure=9, exposure={"km": "km"})
    with pytest.raises(acceptance.InputError, match="no plan for a limit from below"):
        planned(data, "lost >= 1 per km", expect="2 per km")
