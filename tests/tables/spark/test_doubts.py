"""Spark raises the same doubts as DuckDB, in the same words."""

import numpy as np
import pandas as pd
import pytest
from containers import DRIVES, LOSS, RATE, detections, events_of, saved

import acceptance

ROWS = detections(200).assign(sky="clear", result=["fail", "error"] + ["pass"] * 198)
TRACKS = ROWS.assign(track=[f"{n // 4:0{1 + n % 2 * 3}}" for n in range(200)], frame=np.arange(200) ** 2)
KILOMETRES = pd.DataFrame({"km": [400.5] * 50 + [20025.0], "fa": 0})
LARGE = detections(60_000).assign(score=np.linspace(0.6, 1, 60_000))
CASES = {
    "repeated-rows": ([ROWS, ROWS[::-1].astype({"label": float})], {}, {}),
    "repeated-rows missing-results": ([pd.concat([LARGE, LARGE[:9000]]), LARGE[:0]], {}, {}),
    "total-row": ([KILOMETRES], DRIVES, {"criterion": RATE}),
    "undeclared-outcome untested-value": (
        [ROWS],
        events_of("result == 'fail'") | {"conditions": {"sky": ["clear", "fog"]}},
        {"criterion": LOSS},
    ),
    "shared-ids similar-ids frame-gaps": (
        [TRACKS[:101], TRACKS[101:]],
        {"correlated_by": "track", "order": "frame"},
        {"window": "2 of 2", "collapse": "any"},
    ),
}


@pytest.mark.parametrize("ids", CASES)
def test_the_doubts_equal_duckdbs(spark, write, ids):
    tables, data, asked = CASES[ids]
    paths = [saved(table, f"t{n}", "parquet") for n, table in enumerate(tables)]
    detector = {"path": paths, "correlated_by": "none", "actual": "label == 1", "predicted": "score >= 0.5"}
    spec = {
        "data": {"t": detector | data},
        "requirements": [{"id": "R", "criterion": "miss_rate <= 1%"} | asked],
    }
    ours, theirs = (
        acceptance.check(spec, engine=e, curves=False).requirements[0] for e in ("spark", "duckdb")
    )
    assert ours.doubts == theirs.doubts and {doubt.id for doubt in ours.doubts} == set(ids.split())
