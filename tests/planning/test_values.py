"""Plans for means and normal bounds, held against simulated tests of the planned size."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import acceptance
from acceptance.cli import commands
from acceptance.errors import InputError

RUNS = 400


def share_passing(criterion, size, draw, **keys):
    """Each run is a slice of one check."""
    table = pd.DataFrame({"x": draw(RUNS * size), "run": np.repeat(np.arange(RUNS), size)})
    data = {"correlated_by": "none", "conditions": {"run": "seen"}}
    spec = {"data": {"t": data}, "requirements": [{"id": "R", "criterion": criterion, "per": "run", **keys}]}
    return np.mean([s.verdict == "pass" for s in acceptance.check(spec, {"t": table}).requirements[0].slices])


@pytest.mark.parametrize(
    ("criterion", "expect", "options", "keys"),
    [
        ("mean(x) <= 0.33", 0.3, {"range": "0,1"}, {"range": [0, 1]}),
        ("0.27 <= mean(x) <= 0.33", 0.3, {"range": (0, 1)}, {"range": [0, 1]}),
        ("rms(x) <= 0.35", 0.1**0.5, {"range": (0, 1)}, {"range": [0, 1]}),
        ("mean(x) >= 0.25", 0.3, {"normal": True}, {"method": "normal"}),
        ("p99(x) <= 0.63", 0.3, {"normal": True}, {"method": "normal"}),
        (
            "mean(x) <= 0.4",
            0.3,
            {"range": (0, 1), "sequential": True},
            {"range": [0, 1], "method": "sequential", "expect": 0.3},
        ),
    ],
)
def test_a_test_of_the_planned_size_passes_as_often_as_planned(criterion, expect, options, keys):
    plan, generator = (
        acceptance.plan(criterion, expect=expect, spread=0.1, **options),
        np.random.default_rng(1),
    )
    seen = share_passing(criterion, plan.trials, lambda n: generator.normal(0.3, 0.1, n).clip(0, 1), **keys)
    assert plan.power >= 0.8 and seen == pytest.approx(plan.power, abs=0.07)


def test_the_smallest_test_of_a_mean_is_that_of_a_proportion_without_a_failure():
    assert acceptance.plan("mean(x) <= 0.05", range=(0, 5)).trials == 299


@pytest.mark.parametrize(
    ("criterion", "options", "says"),
    [
        ("rmse <= 0.5", {}, r"rms\(COLUMN\)"),
        ("mean(x) <= 0.5", {}, "--range.*--normal"),
        ("mean(x) <= 0.5", {"normal": True, "expect": 0.1}, "--spread"),
        ("mean(x) <= 0.5", {"range": "0,1", "expect": 0.6}, "do not meet"),
        ("mean(x) <= 0.5", {"range": "0,1", "allow": 2}, "--allow"),
        ("miss_rate <= 1%", {"range": "0,1"}, "--range"),
    ],
)
def test_what_cannot_be_planned_says_what_to_give(criterion, options, says):
    with pytest.raises(InputError, match=says):
        acceptance.plan(criterion, **options)


def test_a_criterion_that_starts_with_a_minus_is_no_option():
    result = CliRunner().invoke(commands, ["plan", "-0.1 <= mean(x) <= 0.1", "--range", "-5,5"])
    assert (result.exit_code, "149 values" in result.output) == (0, True)  # 5·(1 − 0.05^(1/n)) ≤ 0.1


def test_a_file_is_planned_from_what_it_states_or_else_from_its_results():
    stated = {"id": "A", "criterion": "mean(x) <= 0.33", "range": [0, 1]}
    spec = {"data": {"t": {"correlated_by": "none"}}, "requirements": [stated]}
    alone = acceptance.plan("mean(x) <= 0.33", range=(0, 1), expect=0.3, spread=0.1).trials
    from_pilot = acceptance.plan(spec, {"t": pd.DataFrame({"x": [0.2, 0.4] * 25})})
    stated |= {"expect": 0.3, "spread": 0.1}
    from_file = acceptance.plan(spec)
    assert from_file.requirements[0]["slices"][0]["needed"] == alone
    assert from_pilot.requirements[0]["slices"][0]["needed"] == pytest.approx(alone, rel=0.03)
    assert f"{alone} " in from_file.to_text() and "<html" in from_pilot.to_html()
