"""The SQL that reads a cell gives the same value on both engines, on the cells where they tend to differ."""

import math
from contextlib import closing

import pytest

from acceptance.tables import cells, sql
from acceptance.tables.parts import Field
from acceptance.tables.run import Run
from acceptance.tables.session import start_engine

NUMBERS = [
    *("1", " 1.50\u00a0", "−2", "+.5", "1.", "1e-3", "1E+999", "-Infinity", "inf", "NaN", "", None, "1,5"),
    *("1d", "1f", "0x1p3", "\x011", "1_000", "1__0", "1,234.5", "1.234,5", "1 000", "1,000\u2028", "١"),
]
WORDS = [
    *("Yes", " N ", "TRUE", "1.0", "2.00", "2.0\u0085", "007", "İSTANBUL", "ΟΔΟΣ", "Straße", "😀", "#N/A"),
    *("a\\b", "a\\", "it's", '"', "${env:HOME}", "${spark.master}", "%_", "a\nb", "/* -- ", "-nan", None),
]
TIMES = [
    *("2025-03-09", "2025-03-09 02:30:00", "2025-11-02T01:30:15.25-07:00", "2025-02-30", "1500-03-01"),
    *("9.3.2025 2:30 pm", "Mar 9, 2025", "20250309", "03/09/2025", "12:05 AM", "25:00", "soon", None),
]
DOUBLES = [0.1, -0.0, 2.5, -2.5, 1e7, 12345678.9, 1e-4, 1.5e-5, 1e15, 1e16, 1e300, math.inf, math.nan, None]
X, DOUBLE = Field("x"), Field("x", "double")
CASES = {
    "numbers": ("VARCHAR", NUMBERS, [cells.as_number(Field("x", decimal=mark)) for mark in (".", ",", None)]),
    "words": ("VARCHAR", WORDS, [cells.as_text(X), cells.as_id("x"), cells.is_blank(X), cells.as_truth(X)]),
    "literals": ("VARCHAR", WORDS, [sql.text(word) for word in WORDS if word]),
    "times": ("VARCHAR", TIMES, [cells.as_instant(Field("x", dates="month-first")), cells.as_clock(X)]),
    "doubles": (
        "DOUBLE",
        DOUBLES,
        [cells.raw(DOUBLE), "floor(x)", "sign(x)", "x / NULLIF(x, 0)", f"NULLIF(x, {sql.NAN})", "x > 1e308"],
    ),
    "orders": ("DOUBLE", DOUBLES, [f"row_number() OVER (ORDER BY x {way})" for way in ("ASC", "DESC")]),
}


def computed(engine_name, scratch, kind, values, expressions):
    with closing(start_engine(Run(engine=engine_name), scratch)) as engine:
        table = engine.constant({"n": ("INTEGER", range(len(values))), "x": (kind, values)})
        rows = engine.rows(f"SELECT {', '.join(expressions)} FROM {table} ORDER BY n")
    return {value: ["NaN" if v != v else v for v in row] for value, row in zip(values, rows, strict=True)}


@pytest.mark.parametrize("case", CASES)
def test_cells_are_read_as_duckdb_reads_them(spark, tmp_path, case):
    assert computed("spark", tmp_path, *CASES[case]) == computed("duckdb", tmp_path, *CASES[case])
