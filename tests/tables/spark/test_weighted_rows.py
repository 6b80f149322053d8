"""Weights give on Spark what they give on DuckDB, and a sample is refused there."""

import numpy as np
import pandas as pd
import pytest
from pools import SAMPLE, write_file

import acceptance


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ids = np.arange(300)
    columns = {
        "id": ids,
        "drive": ids // 3,
        "w": 0.3 + ids // 3 % 7 / 3,
        "miss": ids % 41 == 0,
        "km": ids / 9,
    }
    pd.DataFrame(columns).assign(odd=False).to_parquet("t.parquet")


@pytest.mark.parametrize(
    ("data", "criterion"),
    [
        ({"correlated_by": "drive", "weigh": "up to 2"}, "lost <= 9%"),
        ({"exposure": {"km": "km"}}, "lost <= 1 per km"),
    ],
)
def test_weighted_bounds_are_the_same_on_both_engines(spark, data, criterion):
    file = write_file(data | {"path": "t.parquet", "weight": "w", "largest_weight": 3}, criterion)
    ours, theirs = (acceptance.check(file, engine=e).requirements[0].slices[0] for e in ("duckdb", "spark"))
    assert (theirs.lower, theirs.estimate, theirs.upper) == pytest.approx(
        (ours.lower, ours.estimate, ours.upper)
    )


def test_a_sample_is_refused(spark):
    with pytest.raises(acceptance.InputError, match="check it without Spark"):
        acceptance.check(write_file({"path": "t.parquet", "key": "id", "sample": SAMPLE}), engine="spark")
