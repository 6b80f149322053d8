"""DataFrames, catalog tables, addresses and Parquet's types."""

import datetime
import decimal

import numpy as np
import pyarrow as pa
from fleet import assert_same, examples, one_table, save

import acceptance

# Of 1,000 rows in four partitions, the 400th and the 800th are misses.
FRAMES = "SELECT 1 AS Label, IF(id IN (399, 799), 0.1F, 0.9F) AS `Score` FROM range(0, 1000, 1, 4)"


def tallies(result):
    return {" ".join(s.slice.values()): (s.events, s.trials) for s in result.requirements[0].slices}


def state(spark):
    return spark.conf.getAll, spark.sql("SHOW TABLES").collect()


def test_a_dataframe_is_checked_on_its_own_session_which_is_left_as_it_was(spark, tmp_path):
    frame = spark.sql(FRAMES).selectExpr("*", "array(1) AS `a.b`", "1 AS twice", "2 AS twice").cache()
    frame.count()
    before, stored = state(spark), spark.sparkContext._jsc.getPersistentRDDs().size()
    result = acceptance.check(one_table(), {"t": frame}, failures=tmp_path / "failures.csv")
    assert tallies(result) == {"": (2, 1000)}
    assert result.provenance.engine == "spark"
    assert [row.line for row in result.requirements[0].failing_rows] == [400, 800]
    assert len((tmp_path / "failures.csv").read_text().splitlines()) == 3
    assert "a Spark DataFrame of 1,000 rows, which is not hashed" in result.to_html()
    assert "no ROC or precision-recall curves, since Spark" in result.to_html()
    assert state(spark) == before
    assert spark.sparkContext._jsc.getPersistentRDDs().size() == stored
    assert frame.storageLevel.useMemory


def test_only_tallies_come_back_to_the_driver(spark, monkeypatch):
    frame, sizes = spark.range(1000).selectExpr("id / 1000 AS score", "id % 2 AS label", "id"), []
    for method in ("collect", "toLocalIterator"):
        own = getattr(type(frame), method)

        def counting(self, original=own):
            rows = list(original(self))
            sizes.append(len(rows))
            return rows

        monkeypatch.setattr(type(frame), method, counting)
    spec = one_table({"correlated_by": "id"}, criterion="auc >= 0.9", collapse="any")
    assert acceptance.check(spec, {"t": frame}).data[0].rows_read == 1000
    assert max(sizes) <= 25  # the first failing rows, and the few values that an audit lists


def test_a_catalog_table_is_read_by_name_without_ansi_mode_too(spark):
    spark.sql(FRAMES).write.saveAsTable("frames")
    spark.conf.set("spark.sql.ansi.enabled", "false")
    try:
        result = acceptance.check(one_table({"table": "default.frames"}), engine="spark")
    finally:
        spark.conf.unset("spark.sql.ansi.enabled")
    assert tallies(result) == {"": (2, 1000)}
    assert result.data[0].identified_by == "the table default.frames, of 1,000 rows, which is not hashed"


def test_the_example_in_the_docs_runs_and_its_result_can_be_verified(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fleet.yaml").write_text(examples()["fleet.yaml"])
    columns = "id AS track_id, 'pedestrian' AS truth, 0.9 AS score, IF(id < 300, 'day', 'night') AS lighting"
    spark.sql("CREATE DATABASE fleet")
    spark.sql(f"CREATE VIEW fleet.frames AS SELECT {columns}, '2.4' AS release FROM range(600)")
    exec(examples()["py"], names := {"spark": spark})
    assert names["result"].verdict == "pass"
    names["result"].to_json("result.json")
    assert acceptance.verify("result.json", data={"frames": names["frames"]}).agrees


def test_files_at_an_address_are_listed_but_not_hashed(spark, tmp_path):
    save(tmp_path / "t/run=1d/a b.parquet", {"label": [1, 1], "score": [0.9, 0.1]})
    save(tmp_path / "t/run=010/a.parquet", {"score": [0.9, 0.2], "label": [1, 1]})
    (tmp_path / "t/_SUCCESS").touch()
    spec, address = one_table({"conditions": {"run": "seen"}}, per="run"), (tmp_path / "t").as_uri()
    result = acceptance.check(spec, {"t": address}, engine="spark")
    (data,) = result.data
    assert tallies(result) == {"010": (1, 2), "1d": (1, 2)}
    assert (data.files, data.given) == ([], [address])
    assert data.identified_by.startswith(f"{address}, with 4 rows in 2 Parquet files. The content is not")
    assert [(row.file.removeprefix(address), row.line) for row in result.requirements[0].failing_rows] == [
        ("/run=010/a.parquet", 2)  # they come from one slice, the worst
    ]


def test_parquets_types_are_read_as_duckdb_reads_them(spark, tmp_path):
    moments = np.array(["2025-03-09T02:30", "2025-03-09T02:30:00.5", "2025-03-08T23:59"], "datetime64[ns]")
    kinds = {
        "exact": [decimal.Decimal(text) for text in ("0.50", "0.49", "12.00")],
        "day": [datetime.date(2025, 3, day) for day in (8, 9, 10)],
        "zoned": pa.array(moments, pa.timestamp("us", "UTC")),
        "nanos": moments,
        "big": pa.array([1, 2**63, 2**64 - 1], pa.uint64()),
        "a.`b` ${c}": pa.array(["x", "Y", "y"]).dictionary_encode(),
        "label": [True, True, True],
    }
    unused = {"box": [[1], [], None], "none": pa.nulls(3)}
    save(tmp_path / "a.parquet", kinds | unused | {"score": pa.array([1, 0, 1], pa.int32())})
    save(tmp_path / "b.parquet", kinds | unused | {"score": pa.array([1, 1, 0], pa.int64())})
    conditions = dict.fromkeys(("exact", "day", "nanos", "big"), "seen") | {
        "odd": {"column": "a.`b` ${c}", "values": "seen"},
        "late": {"value": "zoned >= '2025-03-09' and exact >= 0.5", "values": "seen"},
    }
    spec = one_table({"path": str(tmp_path), "conditions": conditions}, per=list(conditions))
    assert_same(*(acceptance.check(spec, engine=name).requirements[0] for name in ("spark", "duckdb")))


def test_a_deeply_nested_expression_is_translated(spark):
    nested = "abs(" * 20 + "score" + " + 0)" * 20
    result = acceptance.check(one_table({"predicted": f"{nested} >= 0.5"}), {"t": spark.sql(FRAMES)})
    assert tallies(result) == {"": (2, 1000)}


def test_nothing_to_count_is_inconclusive(spark, tmp_path):
    save(tmp_path / "t.parquet", {name: pa.array([], pa.float64()) for name in ("label", "score", "id")})
    spec = one_table({"path": str(tmp_path / "t.parquet"), "correlated_by": "id"})
    result = acceptance.check(spec, engine="spark")
    assert (result.verdict, result.data[0].rows_read) == ("inconclusive", 0)
