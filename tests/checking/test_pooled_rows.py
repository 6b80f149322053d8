"""Trials and events that share a row, although they were declared independent."""

import numpy as np
import pandas as pd
import pytest
from containers import COUNTED, DRIVES, LOSS, RATE, doubts_in, events_of

PROMPTS = events_of("unsafe", trials="samples")
MATRIX = COUNTED | {"counts": {"tp": "samples", "fn": "unsafe", "fp": "unsafe", "tn": "samples"}}


def prompts(rows, samples):
    return pd.DataFrame({"unsafe": 0, "samples": [samples] * rows, "sky": "clear"})


@pytest.mark.parametrize(
    ("data", "asked"),
    [
        (PROMPTS, {"criterion": LOSS}),
        (PROMPTS, {"criterion": LOSS, "method": "rule_of_three"}),
        (PROMPTS, {"criterion": LOSS, "method": "sequential", "expect": "0.1%"}),
        (PROMPTS | {"conditions": {"sky": "seen"}}, {"criterion": LOSS, "mix": {"sky": {"clear": 1}}}),
        (events_of("unsafe > 0", trials="samples"), {"criterion": LOSS}),
        (MATRIX, {"criterion": "recall >= 99%"}),
        (MATRIX, {"criterion": "f1 >= 0.99"}),
        (MATRIX, {"criterion": "precision >= 98%", "prevalence": "50%"}),
    ],
)
def test_few_rows_of_many_trials_are_in_doubt_and_many_rows_are_not(check, data, asked):
    few = check(prompts(40, 50), data, **asked)
    assert (few.verdict, doubts_in(few)) == ("inconclusive", ["pooled-rows"])
    assert check(prompts(1000, 2), data, **asked).verdict == "pass"


def test_it_takes_as_many_equal_rows_as_it_takes_trials(check):
    """0.99 ** 299 is just below 5%, and 0.99 ** 298 is above it."""
    verdicts = [check(prompts(rows, 10), PROMPTS, criterion=LOSS).verdict for rows in (298, 299)]
    assert verdicts == ["inconclusive", "pass"]


def test_one_row_of_counts_pools_nothing(check):
    assert check(prompts(1, 400), PROMPTS, criterion=LOSS).verdict == "pass"


def test_a_truth_value_cannot_count_the_failures_among_several_trials(check):
    table = "failed,samples\n1,5000\n"
    assert doubts_in(check(table, events_of("failed == 1", trials="samples"), criterion=LOSS)) == [
        "pooled-rows"
    ]


def test_events_that_bunch_in_one_drive(check):
    result = check("km,fa\n99 × 10000,0\n10000,60\n", DRIVES, criterion=RATE)
    assert (result.verdict, doubts_in(result)) == ("inconclusive", ["pooled-rows"])


def test_independent_events_on_uneven_drives_do_not_bunch(check):
    random = np.random.default_rng(0)
    for _ in range(10):
        km = random.lognormal(7, 1.5, 200)
        drives = pd.DataFrame({"km": km, "fa": random.poisson(km / 20_000)})
        assert check(drives, DRIVES, criterion=RATE).doubts == []
