"""Joins, groups and the functions on text give on Spark what they give on DuckDB."""

import pandas as pd
import pytest
from fleet import assert_same

import acceptance

FRAMES = pd.DataFrame(
    {
        "scenario": [1, 1, 1, 2, 2, 2],
        "track": ["a", "A", "a", "b", "b", "c"],
        "distance": [60, 45.5, 30, 50, 20.25, 40],
        "log": ["none", "[SEEN] far", "[seen] near", "none", "[SEEN] near", "none"],
        "marks": [[], [1], [1, 2], [], [3], []],
        "codes": ["[]", "[1]", "[1, 2]", "[]", "abc", "[]"],
    }
)
TRACKS = {
    "from": "frames",
    "group_by": "track",
    "columns": {
        "first": "max(if(starts_with(log, '[seen]'), distance, 0))",
        "usual": "mean(distance)",
        "near": "any(contains(log, 'near'))",
        "size": "sum(length(marks) + length(codes)) / count()",
    },
    "correlated_by": "none",
    "conditions": {"sky": ["clear", "fog"]},
    "metrics": {"late": {"events": "first < 30 or usual + size < 0 or (not near and first > 99)"}},
}


def requirements(join):
    return {
        "data": {"frames": {"path": "frames.parquet", "join": join}, "tracks": TRACKS},
        "requirements": [{"id": "R1", "criterion": "late <= 5%", "per": "sky"}],
    }


def test_joined_and_grouped_rows_are_the_same_on_both_engines(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAMES.to_parquet("frames.parquet")
    pd.DataFrame({"scenario": [1, 2, 3], "sky": ["clear", "fog", "fog"]}).to_parquet("plan.parquet")
    spec = requirements({"path": "plan.parquet", "on": "scenario"})
    on_spark = acceptance.check(spec, engine="spark")
    (requirement,) = on_spark.requirements
    assert [(each.events, each.trials) for each in requirement.slices] == [(0, 1), (2, 2)]
    assert [row.line for row in requirement.failing_rows] == [4, 6]
    assert [doubt.id for doubt in requirement.doubts] == ["missing-results"]
    assert_same(requirement, acceptance.check(spec).requirements[0])


def test_a_dataframe_is_joined_to_a_table_by_position(spark):
    spark.sql("SELECT 1 AS af FROM range(0, 5, 1, 2)").createOrReplaceTempView("truth")
    data = {"correlated_by": "none", "actual": "truth.af", "predicted": "af"}
    spec = {
        "data": {"t": data | {"join": {"table": "truth", "on": "row_number", "as": "truth"}}},
        "requirements": [{"id": "R1", "criterion": "miss_rate <= 1%"}],
    }
    try:
        result = acceptance.check(spec, {"t": spark.sql("SELECT id <> 2 AS af FROM range(0, 5, 1, 3)")})
        with pytest.raises(acceptance.InputError, match="6 rows here and 5 there"):
            acceptance.check(spec, {"t": spark.sql("SELECT id <> 2 AS af FROM range(6)")})
    finally:
        spark.catalog.dropTempView("truth")
    assert [row.line for row in result.requirements[0].failing_rows] == [3]
