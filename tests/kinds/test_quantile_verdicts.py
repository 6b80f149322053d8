"""Quantile criteria, from rows to verdicts, with values at the very limit."""

import operator

import pandas as pd
import pytest

import acceptance

OPERATORS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt}


def judged(values, criteria, **settings):
    requirements = [{"id": f"R{n}", "criterion": text, **settings} for n, text in enumerate(criteria)]
    spec = {"data": {"d": {"correlated_by": "none"}}, "requirements": requirements}
    result = acceptance.check(spec, data={"d": pd.DataFrame({"x": values})})
    return [requirement.slices[0] for requirement in result.requirements]


@pytest.mark.parametrize("sign", OPERATORS)
@pytest.mark.parametrize(("name", "value"), [("min", 1), ("p50", 2), ("max", 3)])
def test_an_observed_quantile_is_judged_as_plain_arithmetic_would(name, value, sign):
    limits = (0, 1, 2, 3, 4)
    found = judged([2, 3, 1], [f"{name}(x) {sign} {limit}" for limit in limits], method="observed")
    assert [one.verdict for one in found] == [
        "pass" if OPERATORS[sign](value, at) else "fail" for at in limits
    ]
    assert {one.estimate for one in found} == {value}


def test_values_at_the_limit_meet_a_loose_operator_and_break_a_strict_one():
    found = judged([0.5] * 59, ["p95(x) <= 0.5", "p5(x) >= 0.5", "p95(x) < 0.5", "p5(x) > 0.5"])
    assert [one.verdict for one in found] == ["pass", "pass", "fail", "fail"]
