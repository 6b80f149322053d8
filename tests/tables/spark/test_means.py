"""Means and normal bounds, on each engine."""

import numpy as np
import pandas as pd
from fleet import assert_same

import acceptance

ROWS = {"path": "new.parquet", "correlated_by": "none", "conditions": {"light": ["day", "night"]}}
DATA = {
    "rows": ROWS | {"key": "id"},
    "old": ROWS | {"key": "id", "path": "old.parquet"},
    "tracks": ROWS | {"correlated_by": "track", "weigh": "up to 3"},
}
RANGE = {"range": [-2, 2]}
REQUIREMENTS = [
    {"data": "rows", "criterion": "-0.1 <= mean(x) <= 0.1", "per": "light", **RANGE},
    {"data": "tracks", "criterion": "rms(x) <= 0.5", **RANGE},
    {"data": "rows", "baseline": "old", "criterion": "mean(x) <= baseline + 0.1", **RANGE},
    {"data": "rows", "criterion": "p99(x) <= 1", "method": "normal"},
    {"data": "tracks", "criterion": "mean(x) <= 0.1", "method": "observed"},
]


def test_means_equal_duckdbs(spark, tmp_path, monkeypatch):
    ids, generator = np.arange(300), np.random.default_rng(1)
    for name in ("new", "old"):
        columns = {"id": ids, "track": ids // 4, "light": ["day", "night"] * 150}
        pd.DataFrame(columns | {"x": generator.normal(0, 0.2, 300)}).to_parquet(tmp_path / f"{name}.parquet")
    monkeypatch.chdir(tmp_path)
    spec = {"data": DATA, "requirements": [{"id": f"R{n}", **each} for n, each in enumerate(REQUIREMENTS)]}
    on_spark, on_duckdb = (acceptance.check(spec, engine=name).requirements for name in ("spark", "duckdb"))
    for ours, theirs in zip(on_spark, on_duckdb, strict=True):
        assert_same(ours, theirs)
