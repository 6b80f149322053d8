"""Nested fields, lists, durations and time zones, against counts made by hand."""

import pandas as pd
import pytest
from fleet import one_table

import acceptance

EXPLODED = {"actual": True, "predicted": "samples.score >= 0.5", "read": {"explode": "samples"}}


def failures(table, data, **requirement):
    result = acceptance.check(one_table(data, **requirement), {"t": table}, engine="spark").requirements[0]
    return result.slices[0].trials, [row.line for row in result.failing_rows]


def test_a_list_in_parquet_is_exploded_and_a_time_keeps_its_zone(spark, tmp_path):
    at = pd.to_datetime(["2026-03-01 22:00", "2026-03-01 21:00", "2026-03-01 13:00"])
    pd.DataFrame(
        {
            "samples": [[{"Score": 0.9}], [{"Score": 0.9}, {"Score": 0.1}], [{"Score": 0.1}]],
            "run": [{"rig.é": {"ttc": pd.Timedelta("200ms")}}] * 3,
            "at": at.tz_localize("Asia/Tokyo").as_unit("us"),
        }
    ).to_parquet(tmp_path / "t.parquet")
    data = EXPLODED | {"read": {"explode": "samples", "durations": "ms"}}
    address = (tmp_path / "t.parquet").as_uri()
    assert failures(address, data, where="`at` >= '20:00' and `run.rig.é.ttc` == 200") == (3, [2])


def test_a_dataframes_fields_and_intervals_are_read(spark):
    sample = "named_struct('score', IF(id = 2, 0.1, 0.9), 'ttc', INTERVAL '2' MINUTE)"
    frame = spark.sql(f"SELECT array({sample}, {sample}) AS samples FROM range(0, 4, 1, 2)")
    data = EXPLODED | {"read": {"explode": "samples", "durations": "s"}}
    assert failures(frame, data, where="samples.ttc == 120") == (8, [3, 3])


def test_a_delta_table_is_refused_at_an_address_too(spark, tmp_path):
    (tmp_path / "t/_delta_log").mkdir(parents=True)
    (tmp_path / "t/site=a").mkdir()
    pd.DataFrame({"label": [1], "score": 0.9}).to_parquet(tmp_path / "t/site=a/part-0.parquet")
    with pytest.raises(acceptance.InputError, match="a Delta table"):
        failures((tmp_path / "t/site=a").as_uri().replace("%3D", "="), {})
