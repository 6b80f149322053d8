"""A value means the same in every container."""

import sys
import zipfile
from datetime import timedelta, timezone
from decimal import Decimal
from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow.dataset import dataset

CONTAINERS = ["csv", "parquet", "pandas", "arrow-backed", "arrow", "polars"]


@pytest.fixture(params=CONTAINERS)
def held(request, write):
    """A DataFrame in one container, as the table and the data set's keys that `check` takes."""

    def held(frame, **data):
        table = pa.Table.from_pandas(frame)
        if request.param == "parquet":
            write("t.parquet", frame.to_parquet())
            return None, data | {"path": "t.parquet"}
        makers = {
            "csv": lambda: frame.to_csv(index=False),
            "pandas": lambda: frame,
            "arrow-backed": lambda: table.to_pandas(types_mapper=pd.ArrowDtype),
            "arrow": lambda: table,
            "polars": lambda: pytest.importorskip("polars").from_arrow(table),
        }
        return makers[request.param](), data

    return held


@pytest.mark.parametrize("width", [np.float16, np.float32])
def test_a_narrow_float_at_the_threshold_equals_it(counts, held, width):
    frame = pd.DataFrame({"label": 1, "score": np.array([0.3, 0.7, 0.9, -np.inf], width)})
    assert counts(*held(frame, predicted="score > 0.3")) == (2, 4)
    assert counts(*held(frame, predicted="score >= 0.9")) == (3, 4)


@pytest.mark.parametrize("zone", ["America/Los_Angeles", timezone(timedelta(hours=9))])
def test_a_time_of_day_is_that_of_the_columns_own_zone(counts, held, zone):
    at = pd.to_datetime(["2026-03-01 22:00", "2026-07-01 20:00", "2026-03-01 13:00"]).tz_localize(zone)
    frame = pd.DataFrame({"label": 1, "score": [0.1, 0.9, 0.1], "at": at})
    assert counts(*held(frame), where="`at` >= '20:00'") == (1, 2)


def test_a_duration_is_a_number_only_in_a_stated_unit(counts, refusal, held):
    frame = pd.DataFrame({"label": 1, "ttc": pd.to_timedelta([70, 200, 90_000_000, -500], unit="ms")})
    assert "durations: s" in refusal(*held(frame, predicted="ttc > 1.5"))
    assert counts(*held(frame, predicted="ttc > 1.5", read={"durations": "s"})) == (3, 4)
    assert counts(*held(frame, predicted="ttc > 70", read={"durations": "ms"})) == (2, 4)


@pytest.mark.parametrize("held", CONTAINERS[1:], indirect=True)
def test_a_row_of_nulls_is_a_row_whose_outcome_is_unknown(refusal, held):
    frame = pd.DataFrame({"label": [1, None], "score": [0.9, None]})
    assert "is empty or NaN in row 2" in refusal(*held(frame))


@pytest.mark.parametrize("row", ['{"label": null, "score": null}', "{}", "null"])
def test_so_is_a_row_of_nulls_in_json(refusal, write, row):
    write("t.jsonl", f'{{"label": 1, "score": 0.9}}\n{row}\n')
    assert "is empty or NaN in line 2" in refusal(None, {"path": "t.jsonl"})


def test_two_columns_that_differ_in_letter_case_are_refused(refusal, held):
    assert "two columns" in refusal(*held(pd.DataFrame({"label": [1], "score": 0.9, "Score": 0.1})))


def test_a_column_that_is_not_read_may_have_any_type(counts, held):
    unused = {"list": [[1], [2, 3]], "decimal": [Decimal(1), None], "half": np.float16([1, 2])}
    assert counts(*held(pd.DataFrame(unused | {"label": 1, "score": [0.9, 0.1]}))) == (1, 2)


def test_arrows_streams_and_data_sets_are_read_like_its_tables(counts, refusal):
    table = pa.table({"label": [1, 1], "score": [0.9, 0.1]})
    assert counts(table.to_reader()) == counts(dataset(table)) == (1, 2)
    assert "two columns" in refusal(dataset(table.append_column("Score", table["score"])))


def test_big_endian_columns_are_read(counts):
    columns = {"other": [1, 2], "label": [1, 1], "score": [0.9, 0.1]}
    assert counts(pd.DataFrame({name: np.array(cells, ">f8") for name, cells in columns.items()})) == (1, 2)


def workbook(*changes):
    """A sheet whose B2 is a formula with the stored value 0, after some changes to its XML."""
    book, saved, changed = openpyxl.Workbook(), BytesIO(), BytesIO()
    book.active.append(["label", "missed"])
    book.active.append([1, "=A2"])
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            xml = old.read(name).decode().replace("<v></v>", "<v>0</v>").replace("<v />", "<v>0</v>")
            for before, after in changes:
                xml = xml.replace(before, after)
            new.writestr(name, xml)
    return changed.getvalue()


def test_a_workbook_without_formulas_is_parsed_once_in_a_run_and_again_in_the_next(
    counts, write, monkeypatch
):
    loads, load = [], openpyxl.load_workbook
    monkeypatch.setattr(
        openpyxl, "load_workbook", lambda *args, **more: loads.append(1) or load(*args, **more)
    )
    for misses in (1, 2):
        scores = [0.1] * misses + [0.5 + n / 100 for n in range(20)]
        pd.DataFrame({"label": 1, "note": None, "score": scores}).to_excel("t.xlsx", index=False)
        assert counts(None, {"path": "t.xlsx"}) == (misses, misses + 20)
    assert len(loads) == 2


@pytest.mark.parametrize("cell", ["nan", "NAN", "NaN", "nAn", "Nan ", " nan", "-nan", "-NaN", " ", "\u00a0"])
def test_every_spelling_of_a_blank_takes_the_fill(counts, cell):
    assert counts(f"label,score\n1,0.9\n1,{cell}\n1,-0.5\n1,-.5\n", {"fill": {"score": 1}}) == (2, 4)


def test_a_formulas_stored_value_counts_only_if_it_was_calculated(counts, refusal, write):
    data, calculated = {"path": "t.xlsx", "predicted": "not missed"}, ('fullCalcOnLoad="1"', "")
    write("t.xlsx", workbook())
    assert "without being calculated" in refusal(None, data)
    write("t.xlsx", workbook(calculated))
    assert counts(None, data) == (0, 1)
    write("t.xlsx", workbook(calculated, ('r="B2"', 'r="B2" t="e"'), ("<v>0</v>", "<v>#BUSY!</v>")))
    assert "cannot be read" in refusal(None, data | {"predicted": "missed != 'yes'"})


@pytest.mark.parametrize("month", ["NOV-2025", "November 2025", "2025-11", "11/2025", "2025-Nov"])
def test_a_month_is_its_first_day(counts, month):
    assert counts(f"label,score,m\n1,0.1,{month}\n1,0.1,2025-11-02\n", where="m == '2025-11-01'") == (1, 1)


@pytest.mark.parametrize("typed", ["top score", "top\nscore"])
def test_a_heading_with_a_line_break_is_typed_with_a_space(counts, typed):
    assert counts('label,"Top \r\nscore"\n1,0.1\n', {"predicted": f"`{typed}` > 0.5"}) == (1, 1)


def test_coalesce_may_be_nested_as_deep_as_any_bracket(counts):
    score = "coalesce(" * 24 + "score" + ", other)" * 24
    assert counts("label,score,other\n1,0.9,\n1,,0.1\n", {"predicted": f"{score} >= 0.5"}) == (1, 2)


def test_a_polars_table_without_pyarrow_is_refused_with_what_to_install(refusal, monkeypatch):
    table = pytest.importorskip("polars").DataFrame({"label": [1], "score": [0.9]})
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install pyarrow" in refusal(table)


@pytest.mark.parametrize("fraction", ["", ".25", ".000001", ".1234567"])
@pytest.mark.parametrize("zone", ["", "Z", "+00:00", "+05:30", "-00:30", "-11:00", "+0530", " UTC"])
def test_a_time_with_a_fraction_or_a_zone_is_the_instant_that_pandas_reads(counts, fraction, zone):
    times = [f"2024-02-29{mark}{hour:02}:29:59{fraction}{zone}" for hour in range(24) for mark in " T"]
    instants = pd.to_datetime([time.replace(" UTC", "Z") for time in times], format="ISO8601", utc=True)
    table = "label,score,at\n" + "".join(f"1,0.9,{time}\n" for time in times)
    assert counts(table, where="at > '2024-02-29 12:29:59'") == (0, (instants > "2024-02-29 12:29:59Z").sum())


def test_a_cell_loses_every_kind_of_space_that_python_strips_and_nothing_else(counts):
    padded = [chr(n) for n in range(1, 0x3100) if chr(n).isspace() or n in (8, 14, 27, 0x84, 0x200B, 0x3001)]
    frame = pd.DataFrame({"label": 1, "score": 0.9, "side": [f"{pad}Left{pad}" for pad in padded]})
    kept = counts(frame, where="starts_with(side, 'left') and length(side) == 4")
    assert kept == (0, sum(map(str.isspace, padded)))
