import numpy as np
import pytest

from acceptance import plan
from acceptance.kinds.dispatch import rule_for
from acceptance.spec.criteria import parse_criterion
from acceptance.stats.tallies import Counts


@pytest.fixture(scope="module")
def found():
    return plan("miss_rate <= 1%", expect="0.5%", power="90%", sequential=True)


def trial_by_trial(lines, rate, *, giving_up=True):
    """The chance of passing and the average size, following the table with a look after every trial."""
    passes = np.array([line["pass_at"] for line in lines])
    gives_up = np.array([(line["give_up_by"] or 0) * giving_up for line in lines])
    running, passed, size = np.eye(len(lines))[0], 0.0, 0.0
    for n in range(1, passes[-1] + 1):
        size += running.sum()
        running = running * (1 - rate) + np.append(0, running[:-1]) * rate * (n > gives_up)
        passed += running[n >= passes].sum()
        running[n >= passes] = 0
    return passed, size


def test_the_stated_risks_and_sizes_are_those_of_following_the_table(found):
    for system in found.sequential["systems"]:
        expected = trial_by_trial(found.sequential["lines"], system["value"])
        assert (system["power"], system["expected_trials"]) == pytest.approx(expected, rel=1e-6, abs=1e-12)


def test_it_needs_far_fewer_trials_than_the_fixed_plan(found):
    shares = {s["value"]: s["expected_trials"] / 2546 for s in found.sequential["systems"]}
    assert (found.trials, found.expected_trials) == (2546, pytest.approx(shares[0.005] * 2546))
    assert shares[0.005] <= 0.65 and shares[0.0025] <= 0.40 and shares[0.02] <= 0.15
    assert found.sequential["power"] >= 0.9


def test_it_never_takes_more_than_twice_the_fixed_plan(found):
    assert found.sequential["most_trials"] <= 2 * 2546


def test_it_keeps_the_risk_even_if_nobody_gives_up(found):
    assert trial_by_trial(found.sequential["lines"], 0.01, giving_up=False)[0] <= 0.05


def test_the_pass_line_is_where_the_evaluator_starts_to_pass(found):
    rule = rule_for(parse_criterion("miss_rate <= 1%"), 0.95, method="sequential", expect=0.005)
    lines = found.to_frame()
    assert rule.judge(Counts.of(lines.failures, lines.pass_at)).passed.all()
    assert not rule.judge(Counts.of(lines.failures, lines.pass_at - 1)).passed.any()


def test_recall_gets_the_same_lines_as_the_miss_rate(found):
    mirrored = plan("recall >= 99%", expect="99.5%", power="90%", sequential=True)
    assert mirrored.sequential["lines"] == found.sequential["lines"]


@pytest.mark.parametrize(("criterion", "expect"), [("b <= 1 per km", 0.5), ("b >= 1 per km", 2)])
def test_the_chances_for_a_rate_agree_with_simulation(criterion, expect):
    found = plan(criterion, expect=f"{expect} per km", sequential=True)
    table = found.to_frame().astype(float).fillna(0)
    reach, by = (table.filter(like=end).to_numpy().ravel() for end in ("_at", "_by"))
    rng = np.random.default_rng(0)
    for system in found.sequential["systems"]:
        times = rng.exponential(1 / system["value"], (20_000, len(table))).cumsum(axis=1)  # of event k + 1
        few = np.where(times > reach, reach, np.inf).min(axis=1)
        many = np.where(times <= np.append(by[1:], np.inf), times, np.inf).min(axis=1)
        last = times[:, -1] == many
        passed = few < many if "<" in criterion else (many < few) & ~last
        assert system["power"] == pytest.approx(passed.mean(), abs=0.01)
        assert system["expected_exposure"] == pytest.approx(np.minimum(few, many).mean(), rel=0.02)
    assert found.sequential["false_pass"] <= 0.05 and found.sequential["power"] >= 0.8


def test_expecting_no_failure_gives_up_at_the_first():
    found = plan("miss_rate <= 1%", expect=0, sequential=True)
    assert found.sequential["lines"] == [{"failures": 0, "pass_at": 299, "give_up_by": None}]
