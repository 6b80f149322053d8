from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acceptance.formats.common import numbers

shares = st.floats(1e-15, 1, exclude_max=True)


def read(shown):
    return Decimal(shown.rstrip("%").replace(",", "")).scaleb(-2 if shown.endswith("%") else 0)


@pytest.mark.parametrize(
    ("rounding", "value", "limit", "shown"),
    [
        (numbers.upper, 0.01000243, 0.01, "1.01%"),
        (numbers.upper, 0.009999, 0.01, "0.9999%"),
        (numbers.lower, 0.0100001, 0.01, "1.00001%"),
        (numbers.lower, 0.98999999, 0.99, "98.9%"),
        (numbers.nearest, 0.9999999, None, "99.999990%"),
        (numbers.upper, 0.01, 0.01, "1%"),
        (numbers.lower, 0.0, 0.01, "0%"),
        (numbers.upper, None, 0.01, "n/a"),
    ],
)
def test_a_share_gets_the_digits_that_its_verdict_needs(rounding, value, limit, shown):
    assert rounding(value, limit, percent=True) == shown


@given(shares, st.booleans())
def test_bounds_round_outward(value, percent):
    lower, upper = (read(rounding(value, percent=percent)) for rounding in (numbers.lower, numbers.upper))
    assert lower <= Decimal(repr(value)) <= upper


@given(shares, st.integers(1, 15), st.sampled_from([-1, 1]))
def test_no_rounding_crosses_or_touches_the_limit(limit, digits, side):
    value = limit * (1 + side * 10.0**-digits)
    for rounding in (numbers.lower, numbers.nearest, numbers.upper):
        assert read(rounding(value, limit, percent=True)).compare(Decimal(repr(limit))) == side


@given(shares)
def test_nothing_rounds_to_a_false_0_or_100_percent(value):
    for rounding in (numbers.lower, numbers.nearest, numbers.upper):
        assert 0 < read(rounding(value, percent=True)) < 1


def test_a_count_keeps_every_digit():
    assert numbers.amount(123_456_789_012) == "123,456,789,012"


def test_two_sided_bounds_state_the_confidence_of_each_side():
    assert numbers.confidence(0.95, 2) == "two-sided at 95% confidence (each one-sided at 97.5%)"
