import pytest

from acceptance.errors import InputError
from acceptance.spec.expressions.moments import Moment, parse_moment
from acceptance.spec.units import Quantity, conversion, parse_confidence, parse_number, parse_quantity


@pytest.mark.parametrize("text", ["1%", "1 %", "0.01", ".01", "1e-2", "1E-2", "+0.010"])
def test_a_limit_may_be_written_in_several_ways(text):
    assert parse_number(text) == 0.01


def test_a_percentage_is_the_float_nearest_to_it():
    assert 0.07 / 100 != 0.0007
    assert parse_number("0.07%") == 0.0007


@pytest.mark.parametrize("text", ["10000", "10,000", "10 000", "10\u00a0000", "10_000", "1e4"])
def test_thousands_may_be_grouped(text):
    assert parse_number(text) == 10_000


@pytest.mark.parametrize(
    "text", ["", "nan", "inf", "0,5", "0,500", "1,00", "1,0000", "1e999", "0x10", "1%%", "١"]
)
def test_what_is_no_plain_number_is_refused(text):
    with pytest.raises(InputError, match="not a number"):
        parse_number(text)


@pytest.mark.parametrize("text", ["50%", "0.3", "100%", "95", "0.95%", "-1"])
def test_a_confidence_lies_between_a_half_and_one(text):
    with pytest.raises(InputError):
        parse_confidence(text)


@pytest.mark.parametrize(
    ("text", "amount", "unit"),
    [
        ("2000", 2000, None),
        ("50,000 km", 50_000, "km"),
        ("10km", 10, "km"),
        ("10k km", 10_000, "km"),
        ("1M miles", 1e6, "miles"),
        ("100 m", 100, "m"),
        ("1.5 million miles", 1.5e6, "miles"),
        ("hundred hours", 100, "hours"),
        ("left turn", 1, "left turn"),
    ],
)
def test_an_amount_has_a_size_and_a_unit(text, amount, unit):
    assert parse_quantity(text) == Quantity(amount, unit)


@pytest.mark.parametrize(
    ("source", "target", "factor"),
    [
        ("mi", "km", 1.609344),
        ("m", "KM", 0.001),
        ("miles", "mi", 1),
        ("hours", "s", 3600),
        ("min", "h", 1 / 60),
        ("images", "image", 1),
        ("journey", "journeys", 1),
        ("delivery", "deliveries", 1),
        ("km", "h", None),
        ("images", "frames", None),
    ],
)
def test_lengths_and_times_convert_and_other_units_match_by_name(source, target, factor):
    assert conversion(source, target) == factor


@pytest.mark.parametrize(("source", "target"), [("ms", "m"), ("m", "ms")])
def test_milliseconds_are_not_the_plural_of_metres(source, target):
    assert conversion(source, target) is None


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("1970-01-02", Moment("day", 86_400)),
        ("1970-01-01T02:00+01:00", Moment("instant", 3600)),
        ("6:30", Moment("clock", 23_400)),
        ("24:00", Moment("clock", 86_400)),
        ("2024-13-01", None),
        ("25:00", None),
        ("01/02/2024", None),
    ],
)
def test_dates_and_times_are_read_in_iso_form_only(text, moment):
    assert parse_moment(text) == moment
