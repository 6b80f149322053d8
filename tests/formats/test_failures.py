import csv
import io

import pytest

from acceptance.formats.check.failures import failures_csv
from acceptance.results.records import FailingRow


def written(*cells):
    rows = [
        ("R1", FailingRow(file="t.csv", line=n, slice={"sky": "fog"}, cells=c))
        for n, c in enumerate(cells, 2)
    ]
    return list(csv.reader(io.StringIO("".join(failures_csv(rows)))))


def test_each_cell_that_any_requirement_reads_gets_a_column():
    assert written({"score": "0.1"}, {"line": "A7"}) == [
        ["requirement", "file", "line", "slice", "score", "line (cell)"],
        ["R1", "t.csv", "2", "sky=fog", "0.1", ""],
        ["R1", "t.csv", "3", "sky=fog", "", "A7"],
    ]


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-1+A1", "@SUM(A1)", " =A1", "\t=A1"])
def test_a_formula_stays_text_in_a_spreadsheet(formula):
    header, row = written({formula: formula})
    assert header[-1] == row[-1] == "'" + formula


@pytest.mark.parametrize("cell", ["-0.5", "+3", "-1e-3", 'a,"b"\nc'])
def test_numbers_and_plain_text_are_unchanged(cell):
    assert written({"x": cell})[1][-1] == cell


def test_no_row_is_lost_among_many():
    assert [row[-1] for row in written(*({"n": str(n)} for n in range(12_000)))[1:]] == [
        *map(str, range(12_000))
    ]


def test_no_failure_gives_just_the_header():
    assert written() == [["requirement", "file", "line", "slice"]]
