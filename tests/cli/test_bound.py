import json
import math

import pytest
from command_line import run

import acceptance

pytestmark = pytest.mark.usefixtures("release")


def test_no_event_in_299_trials_gives_the_closed_form():
    found = json.loads(run("bound", "0/299", "--json", "-").stdout)
    assert (found["estimate"], found["lower"]) == (0, 0)
    assert found["upper"] == pytest.approx(1 - 0.05 ** (1 / 299))
    assert found["rule_of_three"] == 3 / 299


def test_a_rate_is_per_one_unit_in_json_and_per_a_round_amount_for_people():
    arguments = ("bound", "0", "--exposure", "25,000 km", "--confidence", "90%", "--sides", "2")
    assert json.loads(run(*arguments, "--json", "-").stdout)["upper"] == pytest.approx(
        -math.log(0.05) / 25_000
    )
    assert "upper bound  1.20 per 10,000 km" in run(*arguments).stdout


def test_the_view_says_that_bounds_are_one_sided():
    assert "one-sided at 95% confidence" in run("bound", "3/1,000").stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["5/3"], "more than 3 trials"),
        (["0/0"], "no trials"),
        (["3"], "give either trials"),
        (["3/10", "--exposure", "5 km"], "give either trials"),
        (["1.5/10"], "whole number"),
        (["1/-10"], "whole number"),
        (["1/1.000"], "whole number"),
        (["nan/10"], "whole number"),
        (["1/1e99"], "whole number"),
        (["1", "--exposure", "0 km"], "more than zero"),
        (["1", "--exposure", "nan"], "as an amount"),
        (["1", "--exposure", "inf km"], "as an amount"),
        (["1", "--exposure", "1e308 km"], "as an amount"),
        (["1", "--exposure", "25.000 km"], "Write 25000 or 25."),
        (["1/10", "--confidence", "95"], "Did you mean 95%?"),
        (["1/10", "--confidence", "50%"], "above 50%"),
    ],
)
def test_a_count_that_makes_no_sense_is_refused(arguments, said):
    outcome = run("bound", *arguments)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert said in outcome.stderr


def test_python_gets_the_same_bounds_as_the_command():
    found = acceptance.bound(3, 1000, confidence="99%")
    assert found.to_json() == run("bound", "3/1000", "--confidence", "0.99", "--json", "-").stdout
    assert found.to_frame().loc[0, "upper"] == found.upper
    assert "3 events in 1,000 trials" in found._repr_html_()
