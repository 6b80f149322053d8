"""What a result says of its worst slices: whether they could be chance, and which rows to look at."""

import pandas as pd
import pytest

from acceptance import check


def checked(counts, **keys):
    """`counts` has each slice's misses and trials, in the order of the file."""
    rows = [(f"v{n}", row < misses) for n, (misses, trials) in enumerate(counts) for row in range(trials)]
    data = {"correlated_by": "none", "metrics": {"missed": {"events": "miss"}}, "conditions": {"sky": "seen"}}
    asked = {"id": "R", "criterion": "missed <= 1%", "per": "sky", **keys}
    table = pd.DataFrame(rows, columns=["sky", "miss"])
    return check({"data": {"t": data}, "requirements": [asked]}, {"t": table}).requirements[0]


# At a true 1%, P(X >= 17 of 1,000) is 2.6%, and P(X >= 21) is 0.15%, which is below 5% / 20.
@pytest.mark.parametrize(
    ("worst", "keys", "said"),
    [
        ([(17, 1000)], {}, True),
        ([(21, 1000)], {}, False),
        ([(2000, 2000)], {}, False),
        ([(17, 1000)] * 2, {}, False),
        ([(21, 1000)], {"simultaneous": True}, False),
    ],
)
def test_a_fail_is_put_down_to_chance_only_if_the_simultaneous_bound_clears_it(worst, keys, said):
    requirement = checked(worst + [(0, 300)] * (20 - len(worst)), **keys)
    assert requirement.verdict == "fail"
    assert any("by chance alone" in warning for warning in requirement.warnings) == said


@pytest.mark.parametrize(
    ("counts", "worst"),
    [
        ([(10, 100), (60, 100), (20, 100)], "v1"),
        ([(6, 5000), (0, 3), (6, 600)], "v2"),  # the thin slice is worse, but has no failing row
    ],
)
def test_the_failing_rows_come_from_the_worst_slice_and_not_from_the_top_of_the_file(counts, worst):
    assert [row.slice for row in checked(counts).failing_rows] == [{"sky": worst}] * 5
