"""One check of every kind of requirement, on each engine."""

import re

import pytest
from fleet import REQUIREMENTS, assert_same, write_release

import acceptance

IDS = re.findall(r"id: (\w+)", REQUIREMENTS)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return write_release(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="module")
def on_duckdb(release):
    return acceptance.check(release, curves=False)


@pytest.fixture(scope="module")
def on_spark(spark, release, on_duckdb):
    return acceptance.check(release, engine="spark", curves=False)


@pytest.mark.parametrize("n", range(len(IDS)), ids=IDS)
def test_tallies_bounds_verdicts_and_failing_rows_equal_duckdbs(on_spark, on_duckdb, n):
    assert_same(on_spark.requirements[n], on_duckdb.requirements[n])


def test_hashes_mended_cells_and_confusion_matrices_equal_duckdbs(on_spark, on_duckdb):
    for found, expected in zip(on_spark.data, on_duckdb.data, strict=True):
        assert_same(found, expected)


def test_the_release_has_every_verdict(on_duckdb):
    assert {each.verdict.value for each in on_duckdb.requirements} == {"pass", "fail", "inconclusive"}


def test_the_result_names_spark_and_its_version(on_spark, spark):
    assert on_spark.provenance.engine == "spark"
    assert on_spark.provenance.versions["pyspark"] == spark.version
