import pytest

from acceptance.spec.units import conversion
from acceptance.words import counted, plural


@pytest.mark.parametrize(
    ("noun", "many"),
    [
        ("foot", "feet"),
        ("person", "people"),
        ("pass", "passes"),
        ("study", "studies"),
        ("day", "days"),
        ("miles", "miles"),
        ("km", "km"),
        ("true box", "true boxes"),
        ("trials of each class", "trials of each class"),
    ],
)
def test_a_noun_gets_its_plural_and_a_symbol_stays(noun, many):
    assert plural(noun) == many


def test_one_of_a_thing_is_singular():
    assert [counted(n, "row") for n in (0, 1, 2000)] == ["0 rows", "1 row", "2,000 rows"]


def test_an_exposure_in_feet_meets_a_limit_per_foot():
    assert conversion("feet", "foot") == 1
