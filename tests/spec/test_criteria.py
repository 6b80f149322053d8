import re

import pytest

from acceptance.errors import InputError
from acceptance.spec.criteria import parse_criterion
from acceptance.spec.units import Quantity


@pytest.mark.parametrize(
    ("text", "operator", "limit"),
    [
        ("miss_rate <= 1%", "<=", 0.01),
        ("miss_rate<0.01", "<", 0.01),
        ("FNR ≤ 1e-2", "<=", 0.01),
        ("recall ≥ 99 %", ">=", 0.99),
        ("  recall\n > 0.99 ", ">", 0.99),
        ("precision >= 0.0099", ">=", 0.0099),
    ],
)
def test_a_criterion_has_an_operator_and_a_limit(text, operator, limit):
    criterion = parse_criterion(text)
    assert (criterion.operator, criterion.limit, criterion.is_rate) == (operator, limit, False)


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        ("fnr", "miss_rate"),
        ("tpr", "recall"),
        ("sensitivity", "recall"),
        ("ppv", "precision"),
        ("fpr", "false_positive_rate"),
        ("fall_out", "false_positive_rate"),
        ("tnr", "specificity"),
    ],
)
def test_built_in_metrics_have_their_usual_other_names(alias, name):
    sign = "<=" if name.endswith("rate") else ">="
    assert parse_criterion(f"{alias} {sign} 50%").built_in.name == name


@pytest.mark.parametrize(
    ("limit", "amount", "per"),
    [
        ("2 per 10,000 km", 2, Quantity(10_000, "km")),
        ("0.1% per image", 0.001, Quantity(1, "image")),
        ("1e-9/h", 1e-9, Quantity(1, "h")),
        ("1.09 PER 100 million miles", 1.09, Quantity(1e8, "miles")),
    ],
)
def test_a_rate_has_an_amount_of_exposure(limit, amount, per):
    criterion = parse_criterion(f"false_alarms <= {limit}")
    assert (criterion.limit, criterion.per) == (amount, per)


@pytest.mark.parametrize(
    ("text", "kind", "limit"),
    [
        ("miss_rate <= baseline + 0.5%", "difference", 0.005),
        ("recall >= baseline − 1%", "difference", -0.01),
        ("miss_rate <= baseline", "difference", 0),
        ("miss_rate <= 1.2 * baseline", "ratio", 1.2),
        ("miss_rate <= baseline × 120%", "ratio", 1.2),
    ],
)
def test_a_baseline_takes_a_margin_or_a_factor(text, kind, limit):
    criterion = parse_criterion(text)
    assert (criterion.baseline, criterion.limit) == (kind, limit)


def test_a_quantile_keeps_its_tail_without_rounding():
    criterion = parse_criterion("p99.9(abs(error_m)) <= 0.5")
    assert (criterion.value, criterion.quantile.level, criterion.quantile.above) == (
        "abs(error_m)",
        0.999,
        0.001,
    )


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("miss_rate <= 1", "Did you mean 1%?"),
        ("miss_rate <= 100%", "cannot be broken"),
        ("recall >= 0", "cannot be broken"),
        ("recall >= 99", "Did you mean 99%?"),
        ("recall >= 0.99%", "Did you mean 99%?"),
        ("miss_rate <= -1%", "out of range"),
        ("miss_rate <= 0%", "method: observed"),
        ("recall >= 100%", "method: observed"),
        ("crashes <= 0 per km", "method: observed"),
        ("miss_rate < 0", "nothing can meet"),
        ("miss_rate >= 1%", "wrong way round"),
        ("recall <= 99%", "wrong way round"),
        ("false_alarms >= 1 per km", "wrong way round"),
        ("miss_rate == 1%", "Write it like"),
        ("1% >= miss_rate", "metric must come first"),
        ("miss_rate <= 1% and recall >= 99%", "not the name of a metric"),
        ("miss_rate <= 0,5%", "decimal mark is the point"),
        ("miss_rate <= 1% per lighting", "per: CONDITION"),
        ("miss_rate <= TODO", "replace TODO"),
        ("false_alarms <= 1%", "is a count"),
        ("false_alarms <= 2 per 1000", "names no unit"),
        ("false_alarms <= 2 per 0 km", "more than zero"),
        ("false_alarms <= 2 per 10.000 km", "Write 10000 or 10."),
        ("miss_rate <= baseline + 1", "100% or more"),
        ("miss_rate <= 0 * baseline", "more than zero"),
        ("miss_rate <= baseline + baseline", "'baseline + 0.5%'"),
        ("p100(e) <= 1", "no quantile"),
        ("p0.99(e) <= 1", "Did you mean p99?"),
        ("p99(e) <= 1 per km", "plain number"),
        ("max(e) <= 1", "method: observed"),
        ("x" * 10_001, "longer than"),
    ],
    ids=lambda value: value[:40],
)
def test_a_criterion_that_makes_no_sense_is_refused_with_the_remedy(text, says):
    with pytest.raises(InputError, match=re.escape(says)):
        parse_criterion(text)


@pytest.mark.parametrize(
    ("text", "limit"), [("collisions <= 0", 0), ("recall >= 100%", 1), ("min(gap) > 2", 2)]
)
def test_what_no_bound_could_show_may_be_observed(text, limit):
    assert parse_criterion(text, observed=True).limit == limit


def test_an_expected_rate_is_put_on_the_scale_of_the_limit():
    criterion = parse_criterion("false_alarms <= 2 per 10,000 km")
    assert criterion.parse_value("1 per 1,000 miles") == pytest.approx(10 / 1.609344)
    for text in ("1", "1 per hour"):
        with pytest.raises(InputError, match="criterion's unit"):
            criterion.parse_value(text)
